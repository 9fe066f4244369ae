use std::ops::Range;

use candle_core::{DType, Result, Tensor};
use rayon::prelude::*;

use super::{keep, matmul, softmax};
use crate::kernels::rows;
use crate::layers::Member;
use crate::{Attention, Pass};

/// The fewest queries that are scored together under a sliding window.
const SHORTEST_RUN: usize = 64;

/// `[queries, width]`, given the batch's queries, keys and values.
pub(crate) fn attend(layer: &Attention, parts: &[Tensor; 3], pass: Pass) -> Result<Tensor> {
    let mut runs = Vec::new();
    for (index, member) in layer.members.iter().enumerate() {
        if member.queries.is_empty() {
            continue;
        }
        let by_head = |part: usize, rows: &Range<usize>| {
            let own = parts[part].narrow(0, rows.start, rows.len())?;
            own.reshape((rows.len(), layer.heads, ()))?.transpose(0, 1)?.contiguous()
        };
        let sequence = Sequence {
            layer,
            member,
            queries: by_head(0, &member.queries)?,
            keys_and_values: [by_head(1, &member.keys)?, by_head(2, &member.keys)?],
            pass: pass.at(index),
        };
        let count = member.queries.len();
        let size = layer.reach.map_or(count, |reach| reach.saturating_mul(2).max(SHORTEST_RUN));
        for first in (0..count).step_by(size) {
            runs.push(sequence.attend(first..count.min(first.saturating_add(size)))?);
        }
    }
    Tensor::cat(&runs, 0)
}

/// One member's inputs, each `[heads, rows, head width]`.
struct Sequence<'a> {
    layer: &'a Attention,
    member: &'a Member,
    queries: Tensor,
    keys_and_values: [Tensor; 2],
    pass: Pass,
}

impl Sequence<'_> {
    /// The rows of a `run` of queries. Its scores have the near keys first, then the global ones.
    fn attend(&self, run: Range<usize>) -> Result<Tensor> {
        let (globals, device) = (self.layer.globals_of(self.member), self.queries.device());
        let reach = self.layer.reach.unwrap_or(usize::MAX);
        let end = run.end.saturating_add(reach).min(self.member.keys.len());
        let near = run.start.saturating_sub(reach)..end;
        let seen = |all: &Tensor| {
            let near = all.narrow(1, near.start, near.len())?.contiguous()?;
            if globals.is_empty() {
                return Ok(near);
            }
            let positions = Tensor::from_iter(globals.iter().map(|&at| at as u32), device)?;
            Tensor::cat(&[near, all.index_select(&positions, 1)?], 1)
        };
        let [keys, values] = &self.keys_and_values;
        let scale = (keys.dim(2)? as f64).sqrt().recip();
        let queries = (self.queries.narrow(1, run.start, run.len())? * scale)?;
        let mut scores = matmul(&queries, &seen(keys)?.t()?)?.to_dtype(DType::F32)?;
        if self.layer.reach.is_some() {
            let mut offsets = vec![0.0; run.len() * (near.len() + globals.len())];
            for (query, row) in run.clone().zip(offsets.chunks_mut(near.len() + globals.len())) {
                rows::hide(row, &near, query, reach, globals);
            }
            scores = scores.broadcast_add(&Tensor::from_vec(offsets, (run.len(), ()), device)?)?;
        }
        let weights = self.drop_out(softmax(&scores)?, &run, &near)?.to_dtype(values.dtype())?;
        let out = matmul(&weights, &seen(values)?)?.transpose(0, 1)?.reshape((run.len(), ()))?;
        if globals.is_empty() {
            return Ok(out);
        }
        let is_local = run.map(|query| u8::from(globals.binary_search(&query).is_err()));
        out.broadcast_mul(
            &Tensor::from_iter(is_local, device)?.to_dtype(out.dtype())?.unsqueeze(1)?,
        )
    }

    fn drop_out(&self, weights: Tensor, run: &Range<usize>, near: &Range<usize>) -> Result<Tensor> {
        let masks = (0..self.layer.heads).map(|head| self.pass.at(head).mask(self.layer.dropout));
        let Some(masks) = masks.collect::<Option<Vec<_>>>() else { return Ok(weights) };
        let (mut flags, keys) = (vec![0; weights.elem_count()], self.member.keys.len());
        flags.par_chunks_mut(weights.dim(2)?).enumerate().for_each(|(row, flags)| {
            let (mask, query) = (masks[row / run.len()], run.start + row % run.len());
            let (near_flags, global_flags) = flags.split_at_mut(near.len());
            rows::flag(near_flags, mask.at_column(near.start), query);
            rows::flag(global_flags, mask.at_column(keys), query);
        });
        keep(&weights, flags, masks[0].scale)
    }
}
