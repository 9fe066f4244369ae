use serde::{Deserialize, Serialize};

/// Beyond this many sentences, length says no more about whether a text answers.
const LONG: usize = 200;

/// What validation tuned for one set of weights. It is kept in their file's header, so that a
/// better checkpoint replaces both in one rename.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Calibration {
    /// The score that a sentence needs to lengthen a summary of free length.
    pub(crate) threshold: f32,
    /// The weights of [`Calibration::signs`] in the log-odds that a text answers its question.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) answered: Option<[f32; 3]>,
}

impl Calibration {
    /// The weights that leave the chance of an answer as the scores give it.
    pub(crate) const UNFITTED: [f32; 3] = [1.0, 0.0, 0.0];

    pub(crate) fn of_length(threshold: f32) -> Self {
        Self { threshold, answered: None }
    }

    /// The log-odds that any sentence answers, the log of the number of sentences, and 1.
    pub(crate) fn signs(scores: &[f32]) -> [f32; 3] {
        let none = scores.iter().map(|score| 1.0 - score).product::<f32>().clamp(1e-6, 1.0 - 1e-6);
        [((1.0 - none) / none).ln(), (scores.len().clamp(1, LONG) as f32).ln(), 1.0]
    }

    /// The probability that a text whose sentences have these `scores` answers its question.
    pub(crate) fn answered(&self, scores: &[f32]) -> f32 {
        let fitted =
            Self::probability(self.answered.unwrap_or(Self::UNFITTED), Self::signs(scores));
        // A text answers at least as surely as any of its sentences does.
        scores.iter().copied().fold(fitted, f32::max)
    }

    pub(crate) fn probability(weights: [f32; 3], signs: [f32; 3]) -> f32 {
        let odds: f32 = weights.iter().zip(signs).map(|(weight, sign)| weight * sign).sum();
        1.0 / (1.0 + (-odds).exp())
    }
}
