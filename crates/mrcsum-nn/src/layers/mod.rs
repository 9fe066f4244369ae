//! The layers. Each takes and gives matrices with one row for each token or sentence.

mod attention;
mod attention_cpu;
mod elementwise;
mod embedding;
mod gru;
mod linear;
mod linear_cpu;
mod low_rank;
mod norm;
mod pool;
mod sentence_input;

pub use attention::Attention;
pub(crate) use attention::{Member, split_parts};
pub use elementwise::{add, binary_cross_entropy, dropout, gelu};
pub use embedding::Embedding;
pub use gru::BiGru;
pub use linear::Linear;
pub(crate) use low_rank::Adapter;
pub use norm::LayerNorm;
pub use pool::{attentive_pool, mean_by_owner};
pub use sentence_input::SentenceInput;

use candle_core::{Result, Tensor, bail};

/// Applies a `layer` over matrices to the last dimension of `x`, as candle-nn's layers do.
fn by_rows(x: &Tensor, layer: impl FnOnce(&Tensor) -> Result<Tensor>) -> Result<Tensor> {
    let Some((&width, outer)) = x.dims().split_last() else { bail!("expected rows, got a scalar") };
    let rows = layer(&x.reshape((outer.iter().product::<usize>(), width))?)?;
    rows.reshape([outer, &[rows.dim(1)?]].concat())
}

/// The number of rows of `input`, which must be a matrix of `width` columns.
fn rows_of(input: &Tensor, width: usize, layer: &str) -> Result<usize> {
    match *input.dims() {
        [rows, columns] if columns == width && rows > 0 => Ok(rows),
        ref dims => bail!("{layer} expected an input of shape [rows, {width}], got {dims:?}"),
    }
}
