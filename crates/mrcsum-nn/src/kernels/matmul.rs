//! The matrix product, with the right-hand side packed once and reused.
//!
//! Each result is summed from the first term to the last, whatever the shape and the blocking.

use std::ops::Range;

use rayon::prelude::*;

pub(crate) use super::tile::COLUMNS;
use super::tile::{self, Line, ROWS, Strip};

/// The terms summed in one go. A strip of this depth stays in the first-level cache.
const DEPTH: usize = 384;
/// The lines of the right-hand side that stay in the second-level cache while all rows pass by.
const CACHED_LINES: usize = 3072;

/// A strided view of a matrix. One of its strides is 1.
#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a> {
    values: &'a [f32],
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    row_stride: usize,
    column_stride: usize,
}

impl<'a> Matrix<'a> {
    /// `values` as consecutive rows of `columns`.
    pub(crate) fn new(values: &'a [f32], columns: usize) -> Self {
        Self {
            values,
            rows: values.len() / columns,
            columns,
            row_stride: columns,
            column_stride: 1,
        }
    }

    pub(crate) fn transposed(self) -> Self {
        let Self { values, rows, columns, row_stride, column_stride } = self;
        Self {
            values,
            rows: columns,
            columns: rows,
            row_stride: column_stride,
            column_stride: row_stride,
        }
    }

    pub(crate) fn with_rows(self, rows: Range<usize>) -> Self {
        let values = self.values.get(rows.start * self.row_stride..).unwrap_or(&[]);
        Self { values, rows: rows.len(), ..self }
    }

    pub(crate) fn with_columns(self, columns: Range<usize>) -> Self {
        self.transposed().with_rows(columns).transposed()
    }

    /// A row of a view that is not transposed.
    pub(crate) fn row(self, index: usize) -> &'a [f32] {
        &self.values[index * self.row_stride..][..self.columns]
    }

    pub(crate) fn each_row(self) -> impl Iterator<Item = &'a [f32]> {
        (0..self.rows).map(move |index| self.row(index))
    }
}

/// A right-hand matrix, as panels of [`COLUMNS`] columns that are each contiguous.
#[derive(Default)]
pub(crate) struct Packed {
    lines: Vec<Line>,
    depth: usize,
    columns: usize,
}

impl Packed {
    /// The matrix with these rows.
    pub(crate) fn from_rows(rows: &[&[f32]], columns: usize) -> Self {
        let mut lines = Vec::with_capacity(rows.len() * columns.div_ceil(COLUMNS));
        for first in (0..columns).step_by(COLUMNS) {
            lines.extend(rows.iter().map(|row| line_of(&row[first..])));
        }
        Self { lines, depth: rows.len(), columns }
    }

    /// The matrix with these columns, such as the transpose of a weight with these rows.
    pub(crate) fn from_columns(columns: &[&[f32]], depth: usize) -> Self {
        let mut lines = Vec::with_capacity(depth * columns.len().div_ceil(COLUMNS));
        for panel in columns.chunks(COLUMNS) {
            for first in (0..depth).step_by(COLUMNS) {
                // A square at a time, so that both sides are read and written by whole cache lines.
                let mut square = [Line::default(); COLUMNS];
                for (column, values) in panel.iter().take(COLUMNS).enumerate() {
                    let values = line_of(&values[first..]);
                    for (line, value) in square.iter_mut().zip(values.0) {
                        line.0[column] = value;
                    }
                }
                lines.extend_from_slice(&square[..COLUMNS.min(depth - first)]);
            }
        }
        Self { lines, depth, columns: columns.len() }
    }

    /// A view that is not transposed, packed as it is.
    pub(crate) fn of(matrix: Matrix<'_>) -> Self {
        Self::from_rows(&matrix.each_row().collect::<Vec<_>>(), matrix.columns)
    }

    pub(crate) fn transposed(&self) -> Self {
        let at = |k: usize, column: usize| {
            self.lines[column / COLUMNS * self.depth + k].0[column % COLUMNS]
        };
        let values: Vec<f32> =
            (0..self.columns).flat_map(|c| (0..self.depth).map(move |k| at(k, c))).collect();
        Self::of(Matrix::new(&values, self.depth))
    }

    pub(crate) fn all(&self) -> Panels<'_> {
        self.part(0..self.depth, 0..self.columns)
    }

    /// Some rows and columns. The first column is a multiple of [`COLUMNS`].
    pub(crate) fn part(&self, rows: Range<usize>, columns: Range<usize>) -> Panels<'_> {
        assert!(
            columns.start.is_multiple_of(COLUMNS)
                && columns.end <= self.columns
                && rows.end <= self.depth
        );
        let lines =
            self.lines.get(columns.start / COLUMNS * self.depth + rows.start..).unwrap_or(&[]);
        Panels { lines, stride: self.depth, depth: rows.len(), columns: columns.len() }
    }
}

/// A view of a [`Packed`] matrix.
#[derive(Clone, Copy)]
pub(crate) struct Panels<'a> {
    lines: &'a [Line],
    stride: usize,
    depth: usize,
    pub(crate) columns: usize,
}

/// What a product is added to.
#[derive(Clone, Copy)]
pub(crate) enum Onto<'a> {
    Zero,
    Bias(&'a [f32]),
    Output,
}

#[inline]
fn line_of(values: &[f32]) -> Line {
    values.first_chunk().copied().map(Line).unwrap_or_else(|| {
        let mut line = Line::default();
        line.0[..values.len()].copy_from_slice(values);
        line
    })
}

/// Sets `out`, whose rows are `stride` apart, to `onto + a * b`, on this thread.
pub(crate) fn multiply(
    a: Matrix<'_>,
    b: Panels<'_>,
    onto: Onto<'_>,
    out: &mut [f32],
    stride: usize,
) {
    assert_eq!(a.columns, b.depth, "the matrices of a product must fit");
    let panels = b.columns.div_ceil(COLUMNS);
    // A transposed strip is scattered over memory: gather it if it will be read often.
    let gathers = a.column_stride != 1 && panels > 4;
    let mut gathered = vec![0.0; if gathers { ROWS * DEPTH } else { 0 }];
    let deepest = b.depth.div_ceil(b.depth.div_ceil(DEPTH).max(1)).max(1);
    for k in (0..b.depth).step_by(deepest) {
        let depth = deepest.min(b.depth - k);
        let group = panels.div_ceil((panels * depth).div_ceil(CACHED_LINES).max(1)).max(1);
        for first_panel in (0..panels).step_by(group) {
            for row in (0..a.rows).step_by(ROWS) {
                let mut strip = Strip {
                    values: &a.values[row * a.row_stride + k * a.column_stride..],
                    rows: ROWS.min(a.rows - row),
                    row_stride: a.row_stride,
                    step: a.column_stride,
                };
                if gathers {
                    strip = gather(strip, depth, &mut gathered);
                }
                let lines = |panel: usize| &b.lines[panel * b.stride + k..][..depth];
                let start = |panel: usize| match onto {
                    Onto::Zero if k == 0 => Some(Line::default()),
                    Onto::Bias(bias) if k == 0 => Some(line_of(&bias[panel * COLUMNS..])),
                    _ => None,
                };
                let (mut panel, end) = (first_panel, panels.min(first_panel + group));
                while panel < end {
                    let column = panel * COLUMNS;
                    let out = &mut out[row * stride + column..];
                    #[cfg(target_arch = "x86_64")]
                    if let taken @ 1.. = super::wide_tile::multiply(
                        strip,
                        end.min(b.columns / COLUMNS) - panel,
                        |offset| lines(panel + offset),
                        |offset| start(panel + offset),
                        out,
                        stride,
                    ) {
                        panel += taken;
                        continue;
                    }
                    let (lines, start) = (lines(panel), start(panel));
                    panel += 1;
                    match b.columns - column {
                        COLUMNS.. => tile::multiply(strip, lines, start.as_ref(), out, stride),
                        width => multiply_edge(strip, lines, start.as_ref(), out, stride, width),
                    }
                }
            }
        }
    }
}

fn gather<'a>(strip: Strip<'_>, depth: usize, buffer: &'a mut [f32]) -> Strip<'a> {
    for (k, slot) in buffer.as_chunks_mut::<ROWS>().0[..depth].iter_mut().enumerate() {
        let column = &strip.values[k * strip.step..];
        match column.first_chunk() {
            Some(values) => *slot = *values,
            None => slot[..strip.rows].copy_from_slice(&column[..strip.rows]),
        }
    }
    Strip { values: buffer, rows: strip.rows, row_stride: 1, step: ROWS }
}

/// A tile that is narrower than a panel goes through a full-width copy.
fn multiply_edge(
    strip: Strip<'_>,
    lines: &[Line],
    start: Option<&Line>,
    out: &mut [f32],
    stride: usize,
    width: usize,
) {
    let mut tile = [[0.0; COLUMNS]; ROWS];
    for (row, values) in tile[..strip.rows].iter_mut().enumerate() {
        values[..width].copy_from_slice(&out[row * stride..][..width]);
    }
    tile::multiply(strip, lines, start, tile.as_flattened_mut(), COLUMNS);
    for (row, values) in tile[..strip.rows].iter().enumerate() {
        out[row * stride..][..width].copy_from_slice(&values[..width]);
    }
}

/// `onto + a * b` on all threads. `finish` sees each thread's rows while they are in its cache.
pub(crate) fn product(
    a: Matrix<'_>,
    b: Panels<'_>,
    onto: Onto<'_>,
    finish: impl Fn(&mut [f32]) + Sync,
) -> Vec<f32> {
    let mut out = vec![0.0; a.rows * b.columns];
    let rows = super::rows_per_task(a.rows, b.depth * b.columns);
    out.par_chunks_mut(rows * b.columns).enumerate().for_each(|(task, out)| {
        let first = task * rows;
        multiply(a.with_rows(first..first + out.len() / b.columns), b, onto, out, b.columns);
        finish(out);
    });
    out
}
