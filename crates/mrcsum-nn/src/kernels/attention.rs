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
    /// A query sees the keys up to this far from its own position. `usize::MAX` is all of them.
    pub(crate) reach: usize,
    /// Positions, ascending, whose keys every query sees. Their own queries are left out, and get 0.
    pub(crate) globals: &'a [usize],
    pub(crate) mask: Option<Mask>,
}

/// Where the gradients of a head's inputs go. Each has rows of the head's width.
pub(crate) struct HeadGradients<'a> {
    pub(crate) queries: &'a mut [f32],
    pub(crate) keys: &'a mut [f32],
    pub(crate) values: &'a mut [f32],
}

/// Some queries, and the keys that any of them reaches. A row of its scores has those keys first,
/// then the global ones.
struct Tile {
    queries: Range<usize>,
    near: Range<usize>,
    globals: usize,
}

impl Tile {
    fn columns(&self) -> usize {
        self.near.len() + self.globals
    }

    /// The near and the global columns of `scores`.
    fn split<'a>(&self, scores: &'a [f32], stride: usize) -> [Matrix<'a>; 2] {
        let all = Matrix::new(scores, stride).with_rows(0..self.queries.len());
        [all.with_columns(0..self.near.len()), all.with_columns(self.near.len()..self.columns())]
    }
}

/// A head's keys or values, and the global ones among them, packed for a product.
struct Operand {
    all: Packed,
    global: Packed,
}

impl Operand {
    fn new(matrix: Matrix<'_>, globals: &[usize], pack: fn(&[&[f32]], usize) -> Packed) -> Self {
        let all: Vec<_> = matrix.each_row().collect();
        let global: Vec<_> = globals.iter().map(|&position| all[position]).collect();
        Self { all: pack(&all, matrix.columns), global: pack(&global, matrix.columns) }
    }

    /// The products of `rows` with the tile's keys or values, which were packed as columns.
    fn score(&self, tile: &Tile, rows: Matrix<'_>, scores: &mut [f32], stride: usize) {
        multiply(
            rows,
            self.all.part(0..rows.columns, tile.near.clone()),
            Onto::Zero,
            scores,
            stride,
        );
        multiply(rows, self.global.all(), Onto::Zero, &mut scores[tile.near.len()..], stride);
    }

    /// The sums by `weights` of the tile's keys or values, which were packed as rows.
    fn mix(&self, tile: &Tile, [near, global]: [Matrix<'_>; 2], out: &mut [f32], width: usize) {
        multiply(near, self.all.part(tile.near.clone(), 0..width), Onto::Zero, out, width);
        multiply(global, self.global.all(), Onto::Output, out, width);
    }
}

impl Head<'_> {
    fn width(&self) -> usize {
        self.queries.columns
    }

    fn scale(&self) -> f32 {
        (self.width() as f32).sqrt().recip()
    }

    /// The tiles, and a stride for their scores. It is an odd number of cache lines, so that a
    /// column spreads over the cache's sets.
    fn tiles(&self, size: usize) -> (Vec<Tile>, usize) {
        let tile = |first: usize| {
            let queries = first..self.queries.rows.min(first + size);
            let start = first.saturating_sub(self.reach) / COLUMNS * COLUMNS;
            let end = queries.end.saturating_add(self.reach).min(self.keys.rows);
            Tile { queries, near: start..end, globals: self.globals.len() }
        };
        let tiles: Vec<Tile> = (0..self.queries.rows).step_by(size).map(tile).collect();
        let widest = tiles.iter().map(Tile::columns).max().unwrap_or(0);
        (tiles, (widest.div_ceil(COLUMNS) | 1) * COLUMNS)
    }

    fn scaled_queries(&self) -> Vec<f32> {
        let scale = self.scale();
        let mut scaled = Vec::with_capacity(self.queries.rows * self.width());
        self.queries
            .each_row()
            .for_each(|row| scaled.extend(row.iter().map(|value| value * scale)));
        scaled
    }

    /// The mask goes by each key's position, so it does not depend on the size of the tile.
    fn drop_out(&self, tile: &Tile, query: usize, weights: &mut [f32]) {
        if let Some(mask) = self.mask {
            let (near, global) = weights.split_at_mut(tile.near.len());
            rows::drop_out(near, mask.at_column(tile.near.start), query);
            rows::drop_out(global, mask.at_column(self.keys.rows), query);
        }
    }

    /// Writes a row of `out` and an entry of `log_sums` for each query.
    pub(crate) fn forward(&self, out: &mut [f32], log_sums: &mut [f32]) {
        let (width, (tiles, stride)) = (self.width(), self.tiles(FORWARD_TILE));
        let queries = self.scaled_queries();
        let queries = Matrix::new(&queries, width);
        let keys = Operand::new(self.keys, self.globals, Packed::from_columns);
        let values = Operand::new(self.values, self.globals, Packed::from_rows);
        let mut scores = vec![0.0; FORWARD_TILE * stride];
        for tile in &tiles {
            keys.score(tile, queries.with_rows(tile.queries.clone()), &mut scores, stride);
            let mut sums = [0.0; FORWARD_TILE];
            for ((query, row), sum) in
                tile.queries.clone().zip(scores.chunks_mut(stride)).zip(&mut sums)
            {
                let (row, largest) = (&mut row[..tile.columns()], &mut log_sums[query]);
                rows::hide(row, &tile.near, query, self.reach, self.globals);
                (*largest, *sum) = rows::exponentiate(row);
                *largest += sum.ln();
                self.drop_out(tile, query, row);
            }
            let out = &mut out[tile.queries.start * width..tile.queries.end * width];
            values.mix(tile, tile.split(&scores, stride), out, width);
            for (row, sum) in out.chunks_mut(width).zip(sums) {
                let share = sum.recip();
                row.iter_mut().for_each(|value| *value *= share);
            }
        }
        for &position in self.globals {
            out[position * width..][..width].fill(0.0);
            // This makes all of the row's weights 0 in the backward pass.
            log_sums[position] = f32::INFINITY;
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
        let (width, (tiles, stride)) = (self.width(), self.tiles(BACKWARD_TILE));
        let queries = self.scaled_queries();
        let queries = Matrix::new(&queries, width);
        let keys = Operand::new(self.keys, self.globals, Packed::from_rows);
        let [keys_across, values_across] = [self.keys, self.values]
            .map(|matrix| Operand::new(matrix, self.globals, Packed::from_columns));
        let [mut weights, mut slopes] = [(); 2].map(|()| vec![0.0; BACKWARD_TILE * stride]);
        let mut sums = [to.keys, to.values].map(|all| (all, vec![0.0; self.globals.len() * width]));
        for tile in &tiles {
            let [tile_queries, tile_gradient] =
                [queries, gradient].map(|all| all.with_rows(tile.queries.clone()));
            keys_across.score(tile, tile_queries, &mut weights, stride);
            values_across.score(tile, tile_gradient, &mut slopes, stride);
            for ((query, weights), slopes) in
                tile.queries.clone().zip(weights.chunks_mut(stride)).zip(slopes.chunks_mut(stride))
            {
                let (weights, slopes) =
                    (&mut weights[..tile.columns()], &mut slopes[..tile.columns()]);
                rows::hide(weights, &tile.near, query, self.reach, self.globals);
                rows::probabilities(weights, log_sums[query]);
                self.drop_out(tile, query, slopes);
                rows::softmax_backward(
                    slopes,
                    weights,
                    rows::dot(gradient.row(query), out.row(query)),
                );
                self.drop_out(tile, query, weights);
            }
            keys.mix(
                tile,
                tile.split(&slopes, stride),
                &mut to.queries[tile.queries.start * width..],
                width,
            );
            for ((all, global), (shares, rows)) in
                sums.iter_mut().zip([(&slopes, tile_queries), (&weights, tile_gradient)])
            {
                let ([near_shares, global_shares], rows) =
                    (tile.split(shares, stride), Packed::of(rows));
                multiply(
                    near_shares.transposed(),
                    rows.all(),
                    Onto::Output,
                    &mut all[tile.near.start * width..],
                    width,
                );
                multiply(global_shares.transposed(), rows.all(), Onto::Output, global, width);
            }
        }
        for (all, global) in sums {
            for (&position, row) in self.globals.iter().zip(global.chunks(width)) {
                rows::add_scaled(&mut all[position * width..][..width], 1.0, row);
            }
        }
        let scale = self.scale();
        to.queries.iter_mut().for_each(|value| *value *= scale);
    }
}
