use serde::{Deserialize, Serialize};

/// What guides MRCSum's summary of a document. See [`Loader::with_query`](crate::Loader::with_query).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum QueryKind {
    /// The document's title, and without one the query that the model was trained with.
    #[serde(skip)]
    Title,
    /// The paper's title-like query: the document's topic and its TextRank keywords.
    #[default]
    TextRank,
    /// The same with KeyBERT's best combination of keywords. It needs an encoder.
    KeyBert,
    /// "What is the summary?", which the paper asks to show what the others add.
    Question,
}
