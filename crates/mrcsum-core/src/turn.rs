use std::sync::Arc;

use crate::Document;

/// A stretch of a transcript. See [`Document::with_turns`].
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub(crate) start: usize,
    speaker: Option<Arc<str>>,
    time: Option<f64>,
}

impl Turn {
    /// One that begins at the byte `start` of the text, `time` seconds into the recording.
    pub fn new(start: usize, speaker: Option<&str>, time: Option<f64>) -> Self {
        Self { start, speaker: speaker.map(Arc::from), time }
    }

    /// Who speaks.
    pub fn speaker(&self) -> Option<&str> {
        self.speaker.as_deref()
    }

    /// The seconds from the start of the recording.
    pub fn time(&self) -> Option<f64> {
        self.time
    }
}

impl Document {
    /// Says who speaks when. The `turns` are in the order of the text.
    #[must_use]
    pub fn with_turns(mut self, turns: Vec<Turn>) -> Self {
        self.turns = turns;
        self
    }

    /// The turn that a sentence starts in, if the document is a transcript.
    pub fn turn_of(&self, sentence: usize) -> Option<&Turn> {
        let start = self.sentences.get(sentence)?.range.start();
        self.turns[..self.turns.partition_point(|turn| turn.start <= start)].last()
    }
}
