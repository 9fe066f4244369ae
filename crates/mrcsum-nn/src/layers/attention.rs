use std::ops::Range;

use candle_core::{Result, Tensor, bail};
use rayon::prelude::*;

use crate::Pass;
use crate::graph::{floats, node};
use crate::kernels::attention::{Head, HeadGradients};
use crate::kernels::matmul::Matrix;

/// Multi-head self-attention over an unpadded batch. It has no weights of its own.
#[derive(Clone, Debug)]
pub struct Attention {
    heads: usize,
    dropout: f32,
    /// The rows of each sequence.
    sequences: Vec<Range<usize>>,
}

impl Attention {
    /// Attention within each of the consecutive sequences of these `lengths`.
    pub fn new(heads: usize, dropout: f32, lengths: &[usize]) -> Self {
        let sequences = lengths.iter().scan(0, |end, length| {
            *end += length;
            Some(*end - length..*end)
        });
        Self { heads, dropout, sequences: sequences.collect() }
    }

    /// Queries, keys and values side by side, `[tokens, 3 * width]`, to `[tokens, width]`.
    pub fn forward(&self, qkv: &Tensor, pass: Pass) -> Result<Tensor> {
        let (count, columns) = qkv.dims2()?;
        let expected = self.sequences.last().map_or(0, |last| last.end);
        if count != expected || count * columns == 0 || !columns.is_multiple_of(3 * self.heads) {
            bail!(
                "attention expected [{expected}, 3 * {} * head width], got {:?}",
                self.heads,
                qkv.dims()
            );
        }
        let (width, head_width) = (columns / 3, columns / 3 / self.heads);
        let mut by_head = vec![0.0; count * width];
        let mut log_sums = vec![0.0; count * self.heads];
        {
            let qkv = &*floats(qkv)?;
            let tasks =
                by_head.par_chunks_mut(count * head_width).zip(log_sums.par_chunks_mut(count));
            tasks.enumerate().for_each(|(head, (out, log_sums))| {
                for (sequence, rows) in self.sequences.iter().enumerate() {
                    let out = &mut out[rows.start * head_width..rows.end * head_width];
                    self.head(Matrix::new(qkv, columns), head, sequence, pass)
                        .forward(out, &mut log_sums[rows.clone()]);
                }
            });
        }
        let layer = self.clone();
        node(
            &[qkv],
            interleave(&by_head, count, head_width),
            (count, width),
            move |inputs, out, gradient| {
                let qkv = floats(&inputs[0])?;
                let (out, gradient) = (Matrix::new(out, width), Matrix::new(gradient, width));
                Ok(vec![Some(layer.backward(
                    Matrix::new(&qkv, columns),
                    out,
                    gradient,
                    &log_sums,
                    pass,
                ))])
            },
        )
    }

    fn head<'a>(&self, qkv: Matrix<'a>, head: usize, sequence: usize, pass: Pass) -> Head<'a> {
        let head_width = qkv.columns / 3 / self.heads;
        let [queries, keys, values] = [0, 1, 2].map(|part| {
            let first = (part * self.heads + head) * head_width;
            qkv.with_rows(self.sequences[sequence].clone()).with_columns(first..first + head_width)
        });
        Head { queries, keys, values, mask: pass.at(sequence).at(head).mask(self.dropout) }
    }

    fn backward(
        &self,
        qkv: Matrix<'_>,
        out: Matrix<'_>,
        gradient: Matrix<'_>,
        log_sums: &[f32],
        pass: Pass,
    ) -> Vec<f32> {
        let (count, head_width) = (qkv.rows, out.columns / self.heads);
        let mut by_head = vec![0.0; count * qkv.columns];
        let (queries, rest) = by_head.split_at_mut(count * out.columns);
        let (keys, values) = rest.split_at_mut(count * out.columns);
        let [queries, keys, values] =
            [queries, keys, values].map(|part| part.par_chunks_mut(count * head_width));
        (queries, keys, values).into_par_iter().enumerate().for_each(
            |(head, (queries, keys, values))| {
                for (sequence, rows) in self.sequences.iter().enumerate() {
                    let columns = head * head_width..(head + 1) * head_width;
                    let [out, gradient] = [out, gradient]
                        .map(|all| all.with_rows(rows.clone()).with_columns(columns.clone()));
                    let at = rows.start * head_width..rows.end * head_width;
                    let to = HeadGradients {
                        queries: &mut queries[at.clone()],
                        keys: &mut keys[at.clone()],
                        values: &mut values[at],
                    };
                    self.head(qkv, head, sequence, pass).backward(
                        out,
                        gradient,
                        &log_sums[head * count..][rows.clone()],
                        to,
                    );
                }
            },
        );
        interleave(&by_head, count, head_width)
    }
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
