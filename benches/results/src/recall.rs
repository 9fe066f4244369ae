//! The MRCSum paper's figure 4: ROUGE by how many of the title-like query's keywords the title has.

use std::path::Path;

use mrcsum::Document;
use mrcsum::formats::Reader;
use mrcsum::rouge::Estimate;
use mrcsum::text::Terms;
use plotters::prelude::*;

use crate::Result;
use crate::articles::{MRCSUM, SETTINGS};
use crate::study::{MINILM, SEEDS, Study};
use crate::table::{ROUGE_1, ROUGE_2};

const KEYWORDS: usize = 5;
/// A smaller group is in the table, but its interval would swamp the figure.
const FEWEST_DRAWN: usize = 10;

pub fn figure(data: &Path, output: &Path) -> Result<String> {
    let study = Study::new(&data.join("headlines"), output, [1000, 100], 2, MINILM, SETTINGS)?;
    let runs = study.train("mrcsum", MRCSUM, SEEDS, None)?;
    let mut groups = vec![Vec::new(); KEYWORDS + 1];
    let summaries = runs[0].summarize_all(Reader::new().open(&study.test), study.length);
    for (index, result) in summaries.enumerate() {
        let (document, summary) = result?;
        groups[in_title(&document, summary.query().unwrap_or("")).min(KEYWORDS)].push(index);
    }
    let (ours, lead) = (study.score("MRCSum", runs)?, study.baseline("Lead")?);
    let columns = [ours.documents(ROUGE_1), ours.documents(ROUGE_2), lead.documents(ROUGE_1)];

    let mut table =
        String::from("| recall | articles | R-1 | R-2 | Lead's R-1 |\n|---|---|---|---|---|\n");
    let mut points = Vec::new();
    for (count, group) in groups.iter().enumerate().filter(|(_, group)| !group.is_empty()) {
        let of = |all: &Vec<f64>| Estimate::of(&Vec::from_iter(group.iter().map(|&at| all[at])), 0);
        let (recall, estimates) = (count as f64 / KEYWORDS as f64, columns.each_ref().map(of));
        let cells =
            estimates.map(|one| format!("{:.1} ± {:.1}", one.mean, (one.high - one.low) / 2.0));
        table += &format!("| {recall:.1} | {} | {} |\n", group.len(), cells.join(" | "));
        points.extend((group.len() >= FEWEST_DRAWN).then_some((recall, estimates)));
    }
    draw(&output.join("recall.svg"), &points)?;
    Ok(table)
}

/// How many of `keywords` the title has, in any inflection.
fn in_title(document: &Document, keywords: &str) -> usize {
    let terms = Terms::new(document);
    let title = terms.find(document.title().unwrap_or(""));
    terms.find(keywords).iter().filter(|term| term.is_some() && title.contains(term)).count()
}

fn draw(path: &Path, points: &[(f64, [Estimate; 3])]) -> Result {
    let font = ("sans-serif", 16);
    let area = SVGBackend::new(path, (640, 360)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(12)
        .x_label_area_size(44)
        .y_label_area_size(56)
        .build_cartesian_2d(-0.05..1.05, 10.0..70.0)?;
    (chart.configure_mesh().disable_mesh().x_labels(6).label_style(font))
        .x_desc("share of the five keywords that the title has")
        .y_desc("F1")
        .draw()?;
    let series = [
        ("MRCSum, ROUGE-1", RGBColor(0, 114, 178), 0.0),
        ("MRCSum, ROUGE-2", RGBColor(213, 94, 0), -0.01),
        ("Lead, ROUGE-1", RGBColor(130, 130, 130), 0.01),
    ];
    for (column, (name, colour, shift)) in series.into_iter().enumerate() {
        let own = || points.iter().map(|(recall, all)| (recall + shift, all[column]));
        let line =
            LineSeries::new(own().map(|(x, y)| (x, y.mean)), colour.filled().stroke_width(2));
        (chart.draw_series(line.point_size(4))?.label(name))
            .legend(move |(x, y)| Circle::new((x + 10, y), 4, colour.filled()));
        chart
            .draw_series(own().map(|(x, y)| PathElement::new([(x, y.low), (x, y.high)], colour)))?;
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::LowerRight)
        .label_font(font)
        .draw()?;
    Ok(area.present()?)
}
