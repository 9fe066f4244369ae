//! Attention on the CPU's kernels: each head is a task.

use std::ops::Range;

use candle_core::{Result, Tensor};
use rayon::prelude::*;

use super::Member;
use crate::graph::{Gradients, floats, is_tracked, node};
use crate::kernels::attention::{Head, HeadGradients};
use crate::kernels::matmul::Matrix;
use crate::{Attention, Pass};

impl Attention {
    pub(super) fn attend_on_cpu(
        &self,
        inputs: &[&Tensor],
        width: usize,
        pass: Pass,
    ) -> Result<Tensor> {
        let (count, head_width) = (inputs[0].dim(0)?, width / self.heads);
        let mut by_head = vec![0.0; count * width];
        let mut log_sums = vec![0.0; count * self.heads];
        let rounds = self.backend.rounds(width) && !is_tracked(inputs);
        with_parts(inputs, width, |parts| {
            let tasks =
                by_head.par_chunks_mut(count * head_width).zip(log_sums.par_chunks_mut(count));
            tasks.enumerate().for_each(|(head, (out, log_sums))| {
                for (index, Member { queries, .. }) in self.members.iter().enumerate() {
                    let out = &mut out[queries.start * head_width..queries.end * head_width];
                    match self.head(parts, head, index, pass) {
                        head if rounds && head.can_round() => head.forward_rounded(out),
                        head => head.forward(out, &mut log_sums[queries.clone()]),
                    }
                }
            });
        })?;
        let layer = self.clone();
        node(
            inputs,
            interleave(&by_head, count, head_width),
            (count, width),
            move |inputs, out, gradient| {
                let results = [out, gradient].map(|values| Matrix::new(values, width));
                let inputs: Vec<&Tensor> = inputs.iter().collect();
                with_parts(&inputs, width, |parts| {
                    layer.backward(parts, results, &log_sums, pass, inputs.len() == 1)
                })
            },
        )
    }

    fn head<'a>(
        &'a self,
        [queries, keys, values]: [Matrix<'a>; 3],
        head: usize,
        index: usize,
        pass: Pass,
    ) -> Head<'a> {
        let member = &self.members[index];
        Head {
            queries: self.share(queries, &member.queries, head),
            keys: self.share(keys, &member.keys, head),
            values: self.share(values, &member.keys, head),
            reach: self.reach.unwrap_or(usize::MAX),
            globals: self.globals_of(member),
            mask: pass.at(index).at(head).mask(self.dropout),
        }
    }

    /// One head's columns of some rows.
    fn share<'a>(&self, matrix: Matrix<'a>, rows: &Range<usize>, head: usize) -> Matrix<'a> {
        let head_width = matrix.columns / self.heads;
        matrix.with_rows(rows.clone()).with_columns(head * head_width..(head + 1) * head_width)
    }

    fn backward(
        &self,
        parts: [Matrix<'_>; 3],
        results: [Matrix<'_>; 2],
        log_sums: &[f32],
        pass: Pass,
        is_fused: bool,
    ) -> Gradients {
        let (count, keys, width) = (parts[0].rows, parts[1].rows, parts[0].columns);
        let head_width = width / self.heads;
        let mut by_head = vec![0.0; (count + 2 * keys) * width];
        let (of_queries, rest) = by_head.split_at_mut(count * width);
        let (of_keys, of_values) = rest.split_at_mut(keys * width);
        let [of_queries, of_keys, of_values] =
            [of_queries, of_keys, of_values].map(|all| all.par_chunks_mut(all.len() / self.heads));
        (of_queries, of_keys, of_values).into_par_iter().enumerate().for_each(
            |(head, (queries, keys, values))| {
                for (index, member) in self.members.iter().enumerate() {
                    let [out, gradient] = results.map(|all| self.share(all, &member.queries, head));
                    let at = |rows: &Range<usize>| rows.start * head_width..rows.end * head_width;
                    let to = HeadGradients {
                        queries: &mut queries[at(&member.queries)],
                        keys: &mut keys[at(&member.keys)],
                        values: &mut values[at(&member.keys)],
                    };
                    self.head(parts, head, index, pass).backward(
                        out,
                        gradient,
                        &log_sums[head * count..][member.queries.clone()],
                        to,
                    );
                }
            },
        );
        if is_fused {
            return vec![Some(interleave(&by_head, count, head_width))];
        }
        let (of_queries, rest) = by_head.split_at(count * width);
        vec![
            Some(interleave(of_queries, count, head_width)),
            Some(interleave(rest, keys, head_width)),
        ]
    }
}

/// Calls `apply` with the queries, the keys and the values in `inputs`.
fn with_parts<T>(
    inputs: &[&Tensor],
    width: usize,
    apply: impl FnOnce([Matrix<'_>; 3]) -> T,
) -> Result<T> {
    let (first, last) = (inputs[0], inputs[inputs.len() - 1]);
    let (first_values, last_values) = (floats(first)?, floats(last)?);
    let (first, last) =
        (Matrix::new(&first_values, first.dim(1)?), Matrix::new(&last_values, last.dim(1)?));
    let (keys, values) = (last.columns - 2 * width, last.columns - width);
    Ok(apply([
        first.with_columns(0..width),
        last.with_columns(keys..values),
        last.with_columns(values..last.columns),
    ]))
}

/// `[heads, count, head_width]` to `[count, heads * head_width]`.
fn interleave(by_head: &[f32], count: usize, head_width: usize) -> Vec<f32> {
    let mut by_row = Vec::with_capacity(by_head.len());
    for row in 0..count {
        for head in by_head.chunks(count * head_width) {
            by_row.extend_from_slice(&head[row * head_width..][..head_width]);
        }
    }
    by_row
}
