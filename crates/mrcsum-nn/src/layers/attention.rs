use std::ops::Range;

use candle_core::{Device, Result, Tensor, bail};
use rayon::prelude::*;

use crate::graph::{Gradients, floats, node};
use crate::kernels::attention::{Head, HeadGradients};
use crate::kernels::matmul::Matrix;
use crate::{Pass, Sequence};

/// Multi-head attention within each sequence of an unpadded batch. It has no weights of its own.
#[derive(Clone, Debug)]
pub struct Attention {
    heads: usize,
    dropout: f32,
    reach: Option<usize>,
    members: Vec<Member>,
}

/// One sequence's rows among the batch's queries and keys.
#[derive(Clone, Debug)]
struct Member {
    queries: Range<usize>,
    keys: Range<usize>,
    /// Counted from the sequence's start.
    globals: Vec<usize>,
}

impl Attention {
    /// Attention of every token to every token of its own sequence.
    pub fn new(heads: usize, dropout: f32, batch: &[Sequence]) -> Self {
        let mut end = 0;
        let member = |sequence: &Sequence| {
            let rows = end..end + sequence.tokens().len();
            end = rows.end;
            Member { queries: rows.clone(), keys: rows, globals: sequence.globals().to_vec() }
        };
        Self { heads, dropout, reach: None, members: batch.iter().map(member).collect() }
    }

    /// Longformer's pattern: a token attends to those up to `reach` away, and to its sequence's
    /// [global](Sequence::with_globals) ones. Their own rows are left 0 for [`Attention::global`].
    #[must_use]
    pub fn windowed(&self, reach: usize) -> Self {
        Self { reach: Some(reach), ..self.clone() }
    }

    /// Queries, keys and values side by side, `[tokens, 3 * width]`, to `[tokens, width]`.
    pub fn forward(&self, qkv: &Tensor, pass: Pass) -> Result<Tensor> {
        self.attend(&[qkv], qkv.dim(1)? / 3, pass)
    }

    /// The batch's rows of global tokens, as a tensor of indices, if it has any.
    pub fn global_rows(&self) -> Result<Option<Tensor>> {
        let rows = self.members.iter().flat_map(|member| {
            member.globals.iter().map(|position| (member.keys.start + position) as u32)
        });
        let rows: Vec<u32> = rows.collect();
        (!rows.is_empty()).then(|| Tensor::new(rows, &Device::Cpu)).transpose()
    }

    /// The attention of the global tokens' `queries`, `[globals, width]`, to all of their sequences'
    /// `keys_and_values`, `[tokens, 2 * width]`. The result is `[globals, width]`.
    pub fn global(&self, queries: &Tensor, keys_and_values: &Tensor, pass: Pass) -> Result<Tensor> {
        let (mut layer, mut end) = (Self { reach: None, ..self.clone() }, 0);
        for member in &mut layer.members {
            member.queries = end..end + member.globals.len();
            end = member.queries.end;
        }
        layer.attend(&[queries, keys_and_values], queries.dim(1)?, pass)
    }

    /// The first of `inputs` starts with the queries, and the last ends with the keys and values.
    fn attend(&self, inputs: &[&Tensor], width: usize, pass: Pass) -> Result<Tensor> {
        let (count, keys) =
            self.members.last().map_or((0, 0), |last| (last.queries.end, last.keys.end));
        let expected = if inputs.len() == 1 {
            vec![[count, 3 * width]]
        } else {
            vec![[count, width], [keys, 2 * width]]
        };
        let found: Vec<_> = inputs.iter().map(|input| input.dims()).collect();
        if found != expected || count * width == 0 || !width.is_multiple_of(self.heads) {
            bail!(
                "attention with {} heads expected shapes {expected:?}, got {found:?}",
                self.heads
            );
        }
        if self.members.iter().any(|member| member.globals.last() >= Some(&member.keys.len())) {
            bail!("a global position is outside its sequence");
        }
        let head_width = width / self.heads;
        let mut by_head = vec![0.0; count * width];
        let mut log_sums = vec![0.0; count * self.heads];
        with_parts(inputs, width, |parts| {
            let tasks =
                by_head.par_chunks_mut(count * head_width).zip(log_sums.par_chunks_mut(count));
            tasks.enumerate().for_each(|(head, (out, log_sums))| {
                for (index, Member { queries, .. }) in self.members.iter().enumerate() {
                    let out = &mut out[queries.start * head_width..queries.end * head_width];
                    self.head(parts, head, index, pass)
                        .forward(out, &mut log_sums[queries.clone()]);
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
            globals: if self.reach.is_some() { &member.globals } else { &[] },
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
