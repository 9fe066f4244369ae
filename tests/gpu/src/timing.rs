use std::time::Instant;

use mrcsum_nn::candle::{DType, Tensor};
use mrcsum_nn::{
    AdamW, Attention, Backend, Encoder, LayerNorm, Linear, Params, Pass, attentive_pool,
};

use crate::Result;
use crate::cases::input;
use crate::random_encoder::{BASE, RandomEncoder, Shape, TINY, batch};

/// `benches/peers/gpu_speed.py` has the same shapes.
const SEQUENCES: usize = 16;
const GLOBAL_SPACING: usize = 32;
const RUNS: usize = 9;

/// The median milliseconds of one piece of work.
#[derive(Debug)]
pub struct Timing {
    /// What was computed.
    pub name: &'static str,
    /// A forward pass.
    pub inference: f64,
    /// A forward and a backward pass with dropout and, for an encoder, a step of AdamW.
    pub training: f64,
}

type Forward = Box<dyn Fn(Pass) -> Result<Tensor>>;

const WORK: [&str; 7] = [
    "full attention",
    "sliding window",
    "residual with LayerNorm",
    "linear, bias and GELU",
    "pooling over sentences",
    "BERT",
    "Longformer",
];

/// Times each layer and both encoders at BERT-base's size, on 8,192 tokens. `small` is for a dry run.
pub fn time(backend: &Backend, small: bool) -> Result<Vec<Timing>> {
    let shape = if small { TINY } else { BASE };
    let encoder = RandomEncoder::new(shape)?;
    let time = |(index, name)| {
        let params = Params::new().with_seed(Some(1)).with_backend(backend);
        let forward = work(index, shape, &encoder, &params)?;
        let inference = median(|| forward(Pass::INFERENCE))?;
        let forward = work(index, shape, &encoder, &params.clone().with_trainable(true))?;
        let mut optimizer = AdamW::new(&params.variables(), 0.01)?;
        let training = median(|| {
            let loss = forward(Pass::training(1))?.to_dtype(DType::F32)?.sqr()?.mean(1)?.mean(0)?;
            let gradients = loss.backward()?;
            if index >= 5 {
                optimizer.accumulate(&gradients, 1.0)?;
                optimizer.step(optimizer.gradient_norm()?.recip().min(1.0), |_| 1e-5)?;
            }
            Ok(loss)
        })?;
        Ok(Timing { name, inference, training })
    };
    WORK.into_iter().enumerate().map(time).collect()
}

/// The forward pass of the work at `index` in [`WORK`].
fn work(index: usize, shape: Shape, encoder: &RandomEncoder, params: &Params) -> Result<Forward> {
    let (Shape { width, heads, tokens, .. }, backend) = (shape, params.backend().clone());
    let (rows, is_long) = (SEQUENCES * tokens, matches!(index, 1 | 6));
    let lengths = if is_long { vec![8 * tokens; SEQUENCES / 8] } else { vec![tokens; SEQUENCES] };
    let (batch, x) = (batch(&lengths, GLOBAL_SPACING), || input(params, "x", [rows, width]));
    Ok(match index {
        0 | 1 => {
            let (layer, qkv) = (
                Attention::new(&backend, heads, 0.1, &batch),
                input(params, "x", [rows, 3 * width])?,
            );
            let layer = if is_long { layer.windowed(tokens / 2) } else { layer };
            Box::new(move |pass| Ok(layer.forward(&qkv, pass)?))
        }
        2 => {
            let (layer, x) = (LayerNorm::new(params, width, 1e-5)?, x()?);
            Box::new(move |pass| Ok(layer.forward(&x, &x, 0.1, pass)?))
        }
        3 => {
            let (layer, x) = (Linear::new(params, width, 4 * width)?, x()?);
            Box::new(move |_| Ok(layer.forward_gelu(&x)?))
        }
        4 => {
            let (x, query) = (
                x()?.to_dtype(DType::F32)?,
                input(params, "query", [1, width])?.to_dtype(DType::F32)?,
            );
            let groups: Vec<_> = (0..rows).step_by(32).map(|first| first..first + 32).collect();
            Box::new(move |_| Ok(attentive_pool(&backend, &x, &query, &groups)?))
        }
        _ => {
            let encoder = encoder.load(is_long, params)?;
            Box::new(move |pass| Ok(encoder.encode(&batch, pass)?))
        }
    })
}

/// The first runs load the kernels and fill the allocator's pool, and do not count.
fn median(mut work: impl FnMut() -> Result<Tensor>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..2 + RUNS {
        let started = Instant::now();
        work()?.device().synchronize()?;
        times.push(1e3 * started.elapsed().as_secs_f64());
    }
    times[2..].sort_by(f64::total_cmp);
    Ok(times[2 + RUNS / 2])
}
