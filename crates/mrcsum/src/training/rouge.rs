//! Validating a model that summarizes.

use mrcsum_core::{Length, Result};
use mrcsum_rouge::{Rouge, Scores};

use super::validation::{Merit, Scored};
use crate::folder::Calibration;
use crate::recipe::{Metric, ValidationConfig};

/// The thresholds tried for the free length are the multiples of one over this.
const THRESHOLDS: u8 = 40;

pub(super) fn merit(corpus: &Scored<'_>, config: &ValidationConfig) -> Result<Merit> {
    measure(corpus, config.metric, Length::Sentences(config.sentences), Calibration::default())
}

/// The best threshold. Of several that tie, the middle one leaves most room on both sides.
pub(super) fn calibrate(corpus: &Scored<'_>, config: &ValidationConfig) -> Result<Calibration> {
    let mut tried = Vec::new();
    for step in 0..=THRESHOLDS {
        let calibration = Calibration::of_length(f32::from(step) / f32::from(THRESHOLDS));
        tried.push((measure(corpus, config.metric, Length::Auto, calibration)?.0, calibration));
    }
    let best = tried.iter().map(|&(merit, _)| merit).fold(0.0, f64::max);
    tried.retain(|&(merit, _)| merit == best);
    Ok(tried[tried.len() / 2].1)
}

/// By the mean F1 of ROUGE-1 and ROUGE-2, from 0 to 100.
fn measure(
    corpus: &Scored<'_>,
    metric: Metric,
    length: Length,
    calibration: Calibration,
) -> Result<Merit> {
    let rows = corpus.measure(length, calibration, |sample, summary| {
        Rouge::new().score(&sample.reference, &summary.to_string()).all()
    })?;
    let [rouge1, rouge2] = [0, 1].map(|metric| {
        100.0 * rows.iter().map(|row| row[metric].f1).sum::<f64>() / rows.len() as f64
    });
    let merit = match metric {
        Metric::Rouge1 => rouge1,
        Metric::Rouge2 => rouge2,
        Metric::Sum => rouge1 + rouge2,
    };
    Ok((merit, Scores::NAMES.into_iter().zip([rouge1, rouge2]).collect()))
}
