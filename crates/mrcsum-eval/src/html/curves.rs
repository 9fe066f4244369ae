use std::collections::BTreeMap;

use html_escape::encode_text;

use super::chart;

/// A longer run's losses are averaged in as many stretches.
const LOSS_POINTS: usize = 150;

/// The curves of the training run `name`: its `losses` and its named `validations`, each by step.
/// Those whose names differ only after a `/` share a chart.
pub fn curves(
    name: &str,
    losses: &[(usize, f64)],
    validations: &BTreeMap<String, Vec<(usize, f64)>>,
) -> String {
    let stretch = losses.len().div_ceil(LOSS_POINTS).max(1);
    let mean = |steps: &[(usize, f64)]| {
        (
            steps[steps.len() - 1].0,
            steps.iter().map(|step| step.1).sum::<f64>() / steps.len() as f64,
        )
    };
    let means: Vec<_> = losses.chunks(stretch).map(mean).collect();
    let caption = match stretch {
        1 => "Training loss".into(),
        _ => format!("Training loss, as means of {stretch} steps"),
    };
    let mut html = format!("<h1>Training of {}</h1>\n", encode_text(name));
    html += &chart::lines(&caption, &[("loss", &means)]);
    let series: Vec<_> = validations.iter().map(|(name, points)| (&**name, &**points)).collect();
    for shared in series.chunk_by(|a, b| measure(a.0) == measure(b.0)) {
        html += &chart::lines(&format!("Validation {}", measure(shared[0].0)), shared);
    }
    html
}

fn measure(name: &str) -> &str {
    name.split_once('/').map_or(name, |(measure, _)| measure)
}
