use serde::{Deserialize, Serialize};

/// What guides MRCSum's summary of a document. See [`Loader::with_query`](crate::Loader::with_query).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum QueryKind {
    /// The document's title, and without one the query that the model was trained with.
    Title,
    /// The paper's title-like query: the document's topic and its TextRank keywords.
    TextRank,
    /// The same with KeyBERT's best combination of keywords. It needs an encoder.
    KeyBert,
    /// "What is the summary?", which the paper asks to show what the others add.
    Question,
}
