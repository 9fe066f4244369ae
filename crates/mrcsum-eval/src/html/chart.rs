//! Charts as inline SVG. `plotters` escapes their labels.

use std::ops::Range;

use html_escape::encode_text;
use mrcsum_rouge::Estimate;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const WIDTH: u32 = 800;
const FONT: (&str, u32) = ("sans-serif", 16);
const GRID: RGBColor = RGBColor(228, 228, 228);
/// Okabe and Ito's, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

type Drawn = Result<(), Box<dyn std::error::Error>>;

fn figure(
    caption: &str,
    height: u32,
    draw: impl FnOnce(&DrawingArea<SVGBackend<'_>, Shift>) -> Drawn,
) -> String {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    let drawn = draw(&area).and_then(|()| Ok(area.present()?));
    drop(area);
    let body = drawn.map_or_else(|error| encode_text(&error.to_string()).into_owned(), |()| svg);
    format!("<figure>\n<figcaption>{}</figcaption>\n{body}</figure>\n", encode_text(caption))
}

/// A range that holds `values` with room to spare, and is never empty.
fn around(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let low = values.clone().reduce(f64::min).unwrap_or(0.0);
    let high = values.reduce(f64::max).unwrap_or(1.0);
    let margin = if high > low { (high - low) * 0.06 } else { 0.5 };
    low - margin..high + margin
}

/// A dot and its interval for each row. A line marks 0, if that is `from_zero`.
pub(super) fn intervals(caption: &str, rows: &[(&str, Estimate)], from_zero: bool) -> String {
    figure(caption, 50 + 28 * rows.len() as u32, |area| {
        let ends = rows.iter().flat_map(|(_, estimate)| [estimate.low, estimate.high]);
        let (across, top) = (around(ends.chain(from_zero.then_some(0.0))), rows.len() as f64);
        let mut chart = ChartBuilder::on(area)
            .margin(10)
            .margin_left(200)
            .margin_right(24)
            .x_label_area_size(28)
            .build_cartesian_2d(across.clone(), 0.0..top)?;
        (chart.configure_mesh().disable_y_mesh().label_style(FONT))
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .draw()?;
        if from_zero {
            chart.draw_series([PathElement::new([(0.0, 0.0), (0.0, top)], BLACK)])?;
        }
        let label = TextStyle::from(FONT).pos(Pos::new(HPos::Right, VPos::Center));
        for (index, (name, estimate)) in rows.iter().enumerate() {
            let (y, colour) = (top - 0.5 - index as f64, COLOURS[0]);
            let line = [(estimate.low, y), (estimate.high, y)];
            chart.draw_series([PathElement::new(line, colour.stroke_width(3))])?;
            chart.draw_series([Circle::new((estimate.mean, y), 5, colour.filled())])?;
            let (left, middle) = chart.backend_coord(&(across.start, y));
            area.draw_text(&shortened(name), &label, (left - 10, middle))?;
        }
        Ok(())
    })
}

/// The end of a long name, which for a path is the part that differs.
fn shortened(name: &str) -> String {
    match name.char_indices().nth_back(22) {
        Some((start @ 1.., _)) => format!("…{}", &name[start..]),
        _ => name.into(),
    }
}

/// A line over the steps for each series. A short series has dots too.
pub(super) fn lines(caption: &str, series: &[(&str, &[(usize, f64)])]) -> String {
    figure(caption, 280, |area| {
        let all = || series.iter().flat_map(|(_, points)| *points);
        let last = all().map(|point| point.0).max().unwrap_or(0);
        let mut chart = ChartBuilder::on(area)
            .margin(14)
            .x_label_area_size(44)
            .y_label_area_size(60)
            .build_cartesian_2d(0..last + last / 50 + 1, around(all().map(|point| point.1)))?;
        (chart.configure_mesh().x_desc("step").y_labels(6).label_style(FONT))
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .draw()?;
        for (&(name, points), &colour) in series.iter().zip(COLOURS.iter().cycle()) {
            let line = LineSeries::new(points.iter().copied(), colour.filled().stroke_width(2));
            (chart.draw_series(line.point_size(if points.len() < 50 { 4 } else { 0 }))?)
                .label(name)
                .legend(move |(x, y)| Circle::new((x + 10, y), 4, colour.filled()));
        }
        if series.len() > 1 {
            (chart.configure_series_labels().position(SeriesLabelPosition::MiddleLeft))
                .label_font(FONT)
                .background_style(WHITE.mix(0.8))
                .draw()?;
        }
        Ok(())
    })
}
