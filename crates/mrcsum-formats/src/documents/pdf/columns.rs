//! A page's segments as lines in reading order, whatever order they were drawn in.

use super::segments::Segment;

/// A column has at least this many lines of this many ems.
const COLUMN: (usize, f32) = (3, 9.0);
const MAX_DEPTH: usize = 4;

pub(super) struct Line {
    pub(super) segment: Segment,
    /// The widest gap within it, in ems. A table's rows have wide ones.
    pub(super) gap: f32,
    /// The edges of its column.
    pub(super) margins: (f32, f32),
}

pub(super) fn lines(segments: Vec<Segment>) -> Vec<Line> {
    let mut lines = Vec::new();
    order(segments, 0, &mut lines);
    lines
}

fn is_long(segment: &Segment) -> bool {
    segment.right - segment.left > COLUMN.1 * segment.size
}

/// What crosses the gutter cuts the page into bands, and each band is read left column first.
fn order(mut segments: Vec<Segment>, depth: usize, lines: &mut Vec<Line>) {
    segments.sort_by(|a, b| a.y.total_cmp(&b.y));
    let Some(gutter) = gutter(&segments).filter(|_| depth < MAX_DEPTH) else {
        return column(segments, lines);
    };
    let crosses = |segment: &Segment| segment.left < gutter && segment.right > gutter;
    let mut spanning: Vec<bool> = segments.iter().map(crosses).collect();
    for index in 1..segments.len() {
        // The rest of a spanning line, and the short last line of a spanning paragraph.
        let (above, own) = (&segments[index - 1], &segments[index]);
        let is_alone = segments.get(index + 1).is_none_or(|next| next.y - own.y > 0.9 * own.size);
        let is_tail = is_alone
            && own.y - above.y < 1.4 * own.size
            && (own.left - above.left).abs() < 2.0 * own.size;
        spanning[index] |=
            spanning[index - 1] && (own.y - above.y < 0.3 * own.size || is_tail && crosses(above));
    }
    let mut rest = segments.into_iter();
    for band in spanning.chunk_by(|a, b| a == b) {
        let (left, right): (Vec<_>, Vec<_>) =
            rest.by_ref().take(band.len()).partition(|segment| band[0] || segment.left < gutter);
        order(left, depth + 1, lines);
        order(right, depth + 1, lines);
    }
}

/// The place between columns that fewest lines cross, if long lines stand side by side there.
fn gutter(segments: &[Segment]) -> Option<f32> {
    let long: Vec<&Segment> = segments.iter().filter(|segment| is_long(segment)).collect();
    let sorted = |edge: fn(&Segment) -> f32| {
        let mut edges: Vec<f32> = long.iter().map(|segment| edge(segment)).collect();
        edges.sort_by(f32::total_cmp);
        edges
    };
    let (lefts, rights) = (sorted(|segment| segment.left), sorted(|segment| segment.right));
    let sides = |x: f32| {
        (
            rights.partition_point(|&right| right <= x),
            long.len() - lefts.partition_point(|&left| left < x),
        )
    };
    let places =
        lefts.iter().map(|left| left - 3.0).filter(|&x| sides(x).0.min(sides(x).1) >= COLUMN.0);
    places.max_by_key(|&x| sides(x).0 + sides(x).1)
}

/// Joins the segments of each line of one column. They come from the top down.
fn column(mut segments: Vec<Segment>, lines: &mut Vec<Line>) {
    let edge = |side: fn(&Segment) -> f32, tenths: usize| {
        let mut edges: Vec<f32> =
            segments.iter().filter(|segment| is_long(segment)).map(side).collect();
        edges.sort_by(f32::total_cmp);
        edges.get(edges.len() * tenths / 10).copied()
    };
    let margins = edge(|segment| segment.left, 2).zip(edge(|segment| segment.right, 7));
    for row in segments.chunk_by_mut(|a, b| b.y - a.y < 0.45 * a.size.max(b.size)) {
        row.sort_by(|a, b| a.left.total_cmp(&b.left));
        let main = row
            .iter()
            .max_by_key(|segment| segment.text.len())
            .map_or((0.0, 1.0), |main| (main.y, main.size));
        let (mut segment, mut gap) = (std::mem::take(&mut row[0]), 0.0_f32);
        for (index, next) in row[1..].iter().enumerate() {
            let own = (next.left - segment.right) / main.1;
            let is_label =
                index == 0 && segment.text.len() < 8 && !segment.text.contains(char::is_alphabetic);
            gap = if is_label { gap } else { gap.max(own) };
            let is_bold = is_label || segment.bold == segment.text.len();
            segment.text.extend((own > 0.15).then_some(' '));
            if is_bold && next.bold > 0 {
                segment.bold = segment.text.len() + next.bold;
            }
            segment.text += &next.text;
            (segment.right, segment.is_spaced) = (segment.right.max(next.right), next.is_spaced);
        }
        (segment.y, segment.size) = main;
        lines.push(Line { gap, margins: margins.unwrap_or((segment.left, f32::MAX)), segment });
    }
}
