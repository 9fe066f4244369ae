use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The bootstrap samples behind an [`Estimate`].
pub const RESAMPLES: usize = 1000;
/// The random permutations behind a [`p_value`], which is therefore never below 0.0001.
pub const PERMUTATIONS: usize = 9999;

/// A mean over documents, with its 95% bootstrap interval.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The plain mean, which no resampling touches.
    pub mean: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Estimate {
    /// The mean of `values`, or 0 of none. The same `seed` gives the same interval.
    pub fn of(values: &[f64], seed: u64) -> Self {
        if values.is_empty() {
            return Self::default();
        }
        let count = values.len() as f64;
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut draw = || values[random.random_range(0..values.len())];
        let mut means: Vec<f64> =
            (0..RESAMPLES).map(|_| values.iter().map(|_| draw()).sum::<f64>() / count).collect();
        means.sort_by(f64::total_cmp);
        let tail = RESAMPLES / 40;
        Self {
            mean: values.iter().sum::<f64>() / count,
            low: means[tail],
            high: means[RESAMPLES - 1 - tail],
        }
    }

    /// The mean of `ours - theirs` over the same documents.
    ///
    /// # Panics
    ///
    /// If the two differ in length.
    pub fn of_difference(ours: &[f64], theirs: &[f64], seed: u64) -> Self {
        assert_eq!(ours.len(), theirs.len(), "a paired test needs the same documents");
        Self::of(&ours.iter().zip(theirs).map(|(a, b)| a - b).collect::<Vec<_>>(), seed)
    }
}

/// A two-sided paired permutation test: the chance of a mean difference at least this large, if on
/// each document the two systems could as well have had each other's score.
///
/// # Panics
///
/// If the two differ in length.
pub fn p_value(ours: &[f64], theirs: &[f64], seed: u64) -> f64 {
    assert_eq!(ours.len(), theirs.len(), "a paired test needs the same documents");
    let gaps: Vec<f64> = ours.iter().zip(theirs).map(|(a, b)| a - b).collect();
    // The margin keeps rounding from breaking a tie.
    let observed = gaps.iter().sum::<f64>().abs() - 1e-9;
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut swapped = |gaps: &[f64]| {
        let signs: u64 = random.random();
        let flip = |(bit, gap): (usize, &f64)| f64::from_bits(gap.to_bits() ^ (signs >> bit << 63));
        gaps.iter().enumerate().map(flip).sum::<f64>()
    };
    let as_large = (0..PERMUTATIONS)
        .filter(|_| gaps.chunks(64).map(&mut swapped).sum::<f64>().abs() >= observed)
        .count();
    (as_large + 1) as f64 / (PERMUTATIONS + 1) as f64
}
