/// The question that guides a summary: a title, or topics and keywords in its place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    text: String,
    topics: Vec<usize>,
}

impl Query {
    /// A query of these words and no topic.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), topics: Vec::new() }
    }

    /// Adds topics, as indices into the model's own topic model.
    #[must_use]
    pub fn with_topics(self, topics: Vec<usize>) -> Self {
        Self { topics, ..self }
    }

    /// The title or the keywords.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The topics, likeliest first.
    pub fn topics(&self) -> &[usize] {
        &self.topics
    }
}

/// A word that characterizes a document.
#[derive(Clone, Debug, PartialEq)]
pub struct Keyword {
    text: String,
    score: f32,
}

impl Keyword {
    /// A keyword. Scores are comparable within one document only.
    pub fn new(text: impl Into<String>, score: f32) -> Self {
        Self { text: text.into(), score }
    }

    /// The keyword, in a form that the document contains.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Higher is more characteristic.
    pub fn score(&self) -> f32 {
        self.score
    }
}
