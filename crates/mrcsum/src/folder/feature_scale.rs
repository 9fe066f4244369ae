use mrcsum_text::FeatureSet;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

/// What standardizes each surface feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FeatureScale {
    pub(crate) version: u32,
    pub(crate) mean: Vec<f32>,
    pub(crate) deviation: Vec<f32>,
}

impl FeatureScale {
    /// Measures the features of a corpus, given as a matrix for each document.
    pub(crate) fn fit<'a>(matrices: impl Iterator<Item = &'a Array2<f32>>, columns: usize) -> Self {
        let (mut count, mut sums) = (0.0_f64, vec![(0.0_f64, 0.0_f64); columns]);
        for row in matrices.flat_map(|matrix| matrix.rows()) {
            count += 1.0;
            for ((sum, squares), &value) in sums.iter_mut().zip(row) {
                *sum += f64::from(value);
                *squares += f64::from(value * value);
            }
        }
        let moments =
            sums.into_iter().map(|(sum, squares)| (sum / count.max(1.0), squares / count.max(1.0)));
        // A feature that never varied is left at its own scale.
        let deviation = |variance: f64| if variance > 1e-6 { variance.sqrt() as f32 } else { 1.0 };
        let (mean, deviation) =
            moments.map(|(mean, square)| (mean as f32, deviation(square - mean * mean))).unzip();
        Self { version: FeatureSet::VERSION, mean, deviation }
    }

    pub(crate) fn fits(&self, columns: usize) -> bool {
        self.version == FeatureSet::VERSION
            && [self.mean.len(), self.deviation.len()] == [columns; 2]
    }

    /// Standardizes `features`, and bounds those far outside anything seen in training.
    pub(crate) fn apply(&self, mut features: Array2<f32>) -> Array2<f32> {
        for mut row in features.rows_mut() {
            for ((value, mean), deviation) in row.iter_mut().zip(&self.mean).zip(&self.deviation) {
                *value = ((*value - mean) / deviation).clamp(-5.0, 5.0);
            }
        }
        features
    }
}
