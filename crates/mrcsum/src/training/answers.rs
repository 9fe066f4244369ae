//! Validating a model that answers questions.

use mrcsum_core::{Event, Length, Progress, Result, Summary};
use mrcsum_eval::{Answer, Answers};

use super::corpus::Sample;
use super::validation::{Merit, Scored};
use crate::folder::Calibration;
use crate::recipe::ValidationConfig;

/// Gradient descent on three weights, which a penalty keeps finite where the classes do not overlap.
const STEPS: usize = 20_000;
const RATE: f32 = 0.05;
const PENALTY: f32 = 1e-3;

fn evidence(sample: &Sample) -> &[usize] {
    sample.extract.as_deref().unwrap_or_default()
}

fn measure(corpus: &Scored<'_>, calibration: Calibration) -> Result<Answers> {
    let answer = |sample: &Sample, summary: &Summary| Answer::new(summary, evidence(sample));
    Ok(Answers::of(&corpus.measure(Length::Auto, calibration, answer)?, 0))
}

pub(super) fn merit(corpus: &Scored<'_>) -> Result<Merit> {
    let map = measure(corpus, Calibration::default())?.map.mean;
    Ok((map, vec![("map", map)]))
}

/// The first corpus sets the threshold, and all of them the probability of an answer.
pub(super) fn calibrate(
    corpora: &[Scored<'_>],
    config: &ValidationConfig,
    progress: &dyn Progress,
) -> Result<Calibration> {
    let cases: Vec<_> = (corpora.iter().flat_map(Scored::iter))
        .map(|(sample, scores)| (Calibration::signs(scores), !evidence(sample).is_empty()))
        .collect();
    let answered = fit(&cases);
    if answered.is_none() {
        progress.report(Event::Warning(
            "`answered` is not calibrated: validation needs questions with an answer and without",
        ))?;
    }
    let best_evidence = |(sample, scores): (&Sample, &[f32])| {
        evidence(sample).iter().map(|&index| scores[index]).reduce(f32::max)
    };
    let best = corpora[0].iter().filter_map(best_evidence).collect();
    Ok(Calibration { threshold: reached_by(best, config.recall), answered })
}

/// The highest threshold that a `share` of `scores` reach.
fn reached_by(mut scores: Vec<f32>, share: f64) -> f32 {
    scores.sort_by(|a, b| b.total_cmp(a));
    let count = (share * scores.len() as f64).ceil() as usize;
    scores.get(count.saturating_sub(1)).copied().unwrap_or(0.5)
}

/// Logistic regression in which both classes weigh alike, so that the share of unanswerable
/// questions in the validation data does not become the model's prior.
fn fit(cases: &[([f32; 3], bool)]) -> Option<[f32; 3]> {
    let counts = [false, true].map(|class| cases.iter().filter(|case| case.1 == class).count());
    if counts.contains(&0) {
        return None;
    }
    let mut weights = Calibration::UNFITTED;
    for _ in 0..STEPS {
        let mut slopes = weights.map(|weight| PENALTY * weight);
        for &(signs, class) in cases {
            let error = Calibration::probability(weights, signs) - f32::from(class);
            let share = 0.5 / counts[usize::from(class)] as f32;
            slopes.iter_mut().zip(signs).for_each(|(slope, sign)| *slope += share * error * sign);
        }
        weights.iter_mut().zip(slopes).for_each(|(weight, slope)| *weight -= RATE * slope);
    }
    Some(weights)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fit_finds_the_odds_whatever_the_size_of_each_class() {
        // Three answerable questions in four have the sign, and one unanswerable in four.
        let case = |sign: f32, class, count| vec![([sign, 0.0, 1.0], class); count];
        let cases =
            [case(1.0, true, 30), case(-1.0, true, 10), case(1.0, false, 1), case(-1.0, false, 3)];
        let [slope, _, bias] = fit(&cases.concat()).unwrap();
        assert!((slope - 3f32.ln()).abs() < 0.01 && bias.abs() < 0.01, "{slope} {bias}");
        assert_eq!(fit(&cases[0]), None);
    }

    #[test]
    fn the_threshold_keeps_the_share_that_was_asked_for() {
        let scores = || vec![0.1, 0.9, 0.4, 0.7];
        assert_eq!([0.5, 0.6, 1.0].map(|share| reached_by(scores(), share)), [0.7, 0.4, 0.1]);
    }
}
