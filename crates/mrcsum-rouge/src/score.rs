/// One ROUGE measure of one pair, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The share of the candidate that the reference has.
    pub precision: f64,
    /// The share of the reference that the candidate has.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
}

impl Score {
    /// The score of `matches` among the units of a reference and of a candidate.
    pub fn from_counts(matches: usize, reference: usize, candidate: usize) -> Self {
        if matches == 0 {
            return Self::default();
        }
        let (precision, recall) =
            (matches as f64 / candidate as f64, matches as f64 / reference as f64);
        Self { precision, recall, f1: 2.0 * precision * recall / (precision + recall) }
    }
}

/// The four usual measures of one pair.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// Shared words.
    pub rouge1: Score,
    /// Shared pairs of adjacent words.
    pub rouge2: Score,
    /// The longest common subsequence of the whole texts.
    pub rouge_l: Score,
    /// The union of such subsequences between their lines. Most papers call this ROUGE-L.
    pub rouge_lsum: Score,
}

impl Scores {
    /// The names of these four in `rouge-score`, in the order of [`Scores::all`]. A measure that
    /// is added later will not be among them.
    pub const NAMES: [&str; 4] = ["rouge1", "rouge2", "rougeL", "rougeLsum"];

    /// The measures, in the order of [`Scores::NAMES`].
    pub fn all(&self) -> [Score; 4] {
        [self.rouge1, self.rouge2, self.rouge_l, self.rouge_lsum]
    }
}
