use std::ops::Range;

/// What a whole document should be summarized as.
#[derive(Clone, Debug)]
pub struct Labels {
    extract: Vec<usize>,
    targets: Vec<f32>,
}

impl Labels {
    /// The labels of a document of `count` sentences. Soft `targets` count if there is one for each.
    pub fn new(count: usize, extract: Vec<usize>, targets: Option<Vec<f32>>) -> Self {
        let hard = || (0..count).map(|index| extract.contains(&index).into()).collect();
        Self {
            targets: targets.filter(|targets| targets.len() == count).unwrap_or_else(hard),
            extract,
        }
    }

    /// The indices of the sentences that make the summary.
    pub fn extract(&self) -> &[usize] {
        &self.extract
    }

    /// For each of `sentences`: its soft target, or else whether it is in the extract.
    ///
    /// # Panics
    ///
    /// If the document lacks one of them.
    pub fn targets(&self, sentences: Range<usize>) -> &[f32] {
        &self.targets[sentences]
    }

    /// Whether any target lies between 0 and 1.
    pub fn are_soft(&self) -> bool {
        self.targets.iter().any(|target| target.fract() != 0.0)
    }
}
