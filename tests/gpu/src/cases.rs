//! Each layer on seeded inputs. Sizes are uneven, to leave part of a tile and of a warp over.

use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{
    Attention, BiGru, Encoder, Init, LayerNorm, Linear, Params, Pass, Sequence, attentive_pool,
    binary_cross_entropy,
};

use crate::Result;
use crate::random_encoder::{RandomEncoder, TINY, batch};

/// Computes an output from the weights of its argument.
pub(crate) type Case = fn(&Params) -> Result<Tensor>;

/// What an encoder is made of, which runs in every precision.
pub(crate) const ENCODER: [(&str, Case); 10] = [
    ("full attention", |params| attention(params, &batch(&[70, 1, 33], 9), [2, 64], None, 0.0)),
    ("full attention, narrow heads, dropout", |params| {
        attention(params, &batch(&[67, 5], 9), [3, 12], None, 0.2)
    }),
    ("sliding window, no globals", |params| {
        attention(params, &[Sequence::new(vec![0; 150])], [1, 32], Some(7), 0.0)
    }),
    ("sliding window, dropout", |params| {
        attention(params, &batch(&[150, 20], 41), [2, 40], Some(16), 0.2)
    }),
    ("sliding window, many globals", |params| {
        attention(params, &batch(&[140], 2), [1, 8], Some(3), 0.1)
    }),
    ("global tokens' attention", global_attention),
    ("residual with LayerNorm, dropout", layer_norm),
    ("bias with GELU", |params| {
        Ok(Linear::new(params, 9, 131)?.forward_gelu(&input(params, "x", [37, 9])?)?)
    }),
    ("BERT", |params| encoder(params, false, &[40, 3, 17])),
    ("Longformer", |params| encoder(params, true, &[100, 9])),
];

/// What only heads use, always in f32.
pub(crate) const HEAD: [(&str, Case); 3] = [
    ("pooling over sentences", |params| {
        let (tokens, query) =
            (input(params, "x", [90, 133])?, (input(params, "query", [1, 133])? * 0.1)?);
        Ok(attentive_pool(params.backend(), &tokens, &query, &[2..3, 3..80, 83..89])?)
    }),
    ("GRU", |params| Ok(BiGru::new(params, 5, 6)?.states(&input(params, "x", [9, 5])?)?)),
    ("cross-entropy", |params| {
        Ok(binary_cross_entropy(&input(params, "x", [3, 1])?, &[0.0, 0.3, 1.0])?)
    }),
];

/// A seeded input, which has a gradient if `params` is trainable.
pub(crate) fn input(params: &Params, name: &str, shape: [usize; 2]) -> Result<Tensor> {
    Ok(params.backend().adopt(&params.tensor(name, &shape, Init::Normal(1.0))?)?)
}

fn attention(
    params: &Params,
    batch: &[Sequence],
    [heads, head_width]: [usize; 2],
    reach: Option<usize>,
    dropout: f32,
) -> Result<Tensor> {
    let layer = Attention::new(params.backend(), heads, dropout, batch);
    let layer = reach.map_or(layer.clone(), |reach| layer.windowed(reach));
    let rows = batch.iter().map(|sequence| sequence.tokens().len()).sum();
    Ok(layer.forward(&input(params, "qkv", [rows, 3 * heads * head_width])?, Pass::training(3))?)
}

fn global_attention(params: &Params) -> Result<Tensor> {
    let layer = Attention::new(params.backend(), 2, 0.2, &batch(&[100, 10], 30));
    let (queries, rest) = (input(params, "queries", [5, 48])?, input(params, "rest", [110, 96])?);
    Ok(layer.global(&queries, &rest, Pass::training(4))?)
}

fn layer_norm(params: &Params) -> Result<Tensor> {
    // A fresh layer would take ones and zeros, which hide a mistake with either.
    for name in ["weight", "bias"] {
        params.tensor(name, &[133], Init::Normal(1.0))?;
    }
    let (x, residual) = (input(params, "x", [37, 133])?, input(params, "residual", [37, 133])?);
    Ok(LayerNorm::new(params, 133, 1e-5)?.forward(&x, &residual, 0.2, Pass::training(5))?)
}

fn encoder(params: &Params, is_long: bool, lengths: &[usize]) -> Result<Tensor> {
    let encoder = RandomEncoder::new(TINY)?.load(is_long, params)?;
    Ok(encoder.encode(&batch(lengths, 25), Pass::training(6))?)
}
