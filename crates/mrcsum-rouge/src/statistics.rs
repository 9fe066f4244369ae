use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const RESAMPLES: usize = 1000;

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

    /// The mean of `ours - theirs` over the same documents. It is a paired test at the 5% level:
    /// the systems differ if the interval leaves out 0.
    ///
    /// # Panics
    ///
    /// If the two differ in length.
    pub fn of_difference(ours: &[f64], theirs: &[f64], seed: u64) -> Self {
        assert_eq!(ours.len(), theirs.len(), "a paired test needs the same documents");
        Self::of(&ours.iter().zip(theirs).map(|(a, b)| a - b).collect::<Vec<_>>(), seed)
    }
}
