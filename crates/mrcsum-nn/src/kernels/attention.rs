//! One head of attention over one sequence, a tile of queries at a time.
//!
//! The full matrix of scores never exists. The backward pass computes each tile again from the
//! log of its rows' softmax denominators.

use std::ops::Range;

use super::matmul::{COLUMNS, Matrix, Onto, Packed, multiply};
use super::rows;
use crate::pass::Mask;

/// Queries in a tile of the forward pass, whose scores should stay in the first-level cache.
const FORWARD_TILE: usize = 12;
/// In the backward pass the tile is also the depth of two products, which wants it larger.
const BACKWARD_TILE: usize = 48;

pub(crate) struct Head<'a> {
    pub(crate) queries: Matrix<'a>,
    pub(crate) keys: Matrix<'a>,
    pub(crate) values: Matrix<'a>,
    pub(crate) mask: Option<Mask>,
}

/// Where the gradients of a head's inputs go. Each has rows of the head's width.
pub(crate) struct HeadGradients<'a> {
    pub(crate) queries: &'a mut [f32],
    pub(crate) keys: &'a mut [f32],
    pub(crate) values: &'a mut [f32],
}

impl Head<'_> {
    fn width(&self) -> usize {
        self.queries.columns
    }

    fn scale(&self) -> f32 {
        (self.width() as f32).sqrt().recip()
    }

    /// An odd number of cache lines, so that a column of a tile spreads over the cache's sets.
    fn tile_stride(&self) -> usize {
        (self.keys.rows.div_ceil(COLUMNS) | 1) * COLUMNS
    }

    fn tiles(&self, size: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let count = self.queries.rows;
        (0..count).step_by(size).map(move |first| first..count.min(first + size))
    }

    fn scaled_queries(&self) -> Vec<f32> {
        let scale = self.scale();
        let mut scaled = Vec::with_capacity(self.queries.rows * self.width());
        self.queries
            .each_row()
            .for_each(|row| scaled.extend(row.iter().map(|value| value * scale)));
        scaled
    }

    /// Writes a row of `out` and an entry of `log_sums` for each query.
    pub(crate) fn forward(&self, out: &mut [f32], log_sums: &mut [f32]) {
        let (width, stride, seen) = (self.width(), self.tile_stride(), self.keys.rows);
        let queries = self.scaled_queries();
        let queries = Matrix::new(&queries, width);
        let (keys, values) = (Packed::transpose_of(self.keys), Packed::of(self.values));
        let mut scores = vec![0.0; FORWARD_TILE * stride];
        for tile in self.tiles(FORWARD_TILE) {
            multiply(queries.with_rows(tile.clone()), keys.all(), Onto::Zero, &mut scores, stride);
            let mut sums = [0.0; FORWARD_TILE];
            for ((query, row), sum) in tile.clone().zip(scores.chunks_mut(stride)).zip(&mut sums) {
                let largest;
                (largest, *sum) = rows::exponentiate(&mut row[..seen]);
                log_sums[query] = largest + sum.ln();
                if let Some(mask) = self.mask {
                    rows::drop_out(&mut row[..seen], mask, query);
                }
            }
            let weights =
                Matrix::new(&scores, stride).with_rows(0..tile.len()).with_columns(0..seen);
            let out = &mut out[tile.start * width..tile.end * width];
            multiply(weights, values.all(), Onto::Zero, out, width);
            for (row, sum) in out.chunks_mut(width).zip(sums) {
                let share = sum.recip();
                row.iter_mut().for_each(|value| *value *= share);
            }
        }
    }

    /// Fills `to`, which starts at zero, given the `gradient` of the forward pass's `out`.
    pub(crate) fn backward(
        &self,
        out: Matrix<'_>,
        gradient: Matrix<'_>,
        log_sums: &[f32],
        to: HeadGradients<'_>,
    ) {
        let (width, stride, seen) = (self.width(), self.tile_stride(), self.keys.rows);
        let queries = self.scaled_queries();
        let queries = Matrix::new(&queries, width);
        let (keys_across, keys) = (Packed::transpose_of(self.keys), Packed::of(self.keys));
        let values_across = Packed::transpose_of(self.values);
        let mut weights = vec![0.0; BACKWARD_TILE * stride];
        let mut slopes = weights.clone();
        for tile in self.tiles(BACKWARD_TILE) {
            let (tile_queries, tile_gradient) =
                (queries.with_rows(tile.clone()), gradient.with_rows(tile.clone()));
            multiply(tile_queries, keys_across.all(), Onto::Zero, &mut weights, stride);
            multiply(tile_gradient, values_across.all(), Onto::Zero, &mut slopes, stride);
            for ((query, weights), slopes) in
                tile.clone().zip(weights.chunks_mut(stride)).zip(slopes.chunks_mut(stride))
            {
                let (weights, slopes) = (&mut weights[..seen], &mut slopes[..seen]);
                rows::probabilities(weights, log_sums[query]);
                if let Some(mask) = self.mask {
                    rows::drop_out(slopes, mask, query);
                }
                rows::softmax_backward(
                    slopes,
                    weights,
                    rows::dot(gradient.row(query), out.row(query)),
                );
                if let Some(mask) = self.mask {
                    rows::drop_out(weights, mask, query);
                }
            }
            let view =
                |values| Matrix::new(values, stride).with_rows(0..tile.len()).with_columns(0..seen);
            let (weights, slopes) = (view(&weights), view(&slopes));
            multiply(
                weights.transposed(),
                Packed::of(tile_gradient).all(),
                Onto::Output,
                to.values,
                width,
            );
            multiply(
                slopes.transposed(),
                Packed::of(tile_queries).all(),
                Onto::Output,
                to.keys,
                width,
            );
            multiply(slopes, keys.all(), Onto::Zero, &mut to.queries[tile.start * width..], width);
        }
        let scale = self.scale();
        to.queries.iter_mut().for_each(|value| *value *= scale);
    }
}
