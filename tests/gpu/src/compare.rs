use mrcsum_nn::candle::{DType, Tensor};
use mrcsum_nn::{AdamW, Backend, Init, Params};

use crate::Result;
use crate::cases::{Case, ENCODER, HEAD, input};

/// How far one layer is from the CPU's. An error is the norm of the difference over that of the
/// CPU's result.
#[derive(Debug)]
pub struct Check {
    /// What was computed.
    pub name: &'static str,
    /// The error of the output.
    pub values: f64,
    /// The largest error of a gradient.
    pub gradients: f64,
    /// The most that either may be in this precision.
    pub limit: f64,
}

impl Check {
    /// Whether both errors are numbers within the limit.
    pub fn passes(&self) -> bool {
        self.values <= self.limit && self.gradients <= self.limit
    }
}

/// Checks every layer that runs in the precision of `backend`.
pub fn check(backend: &Backend) -> Result<Vec<Check>> {
    let (limit, rest): (_, &[(&str, Case)]) = match backend.dtype() {
        DType::F32 => (1e-4, &[HEAD[0], HEAD[1], HEAD[2], ("AdamW", adamw)]),
        DType::F16 => (1e-2, &[]),
        _ => (8e-2, &[]),
    };
    let compare = |&(name, case): &(&'static str, Case)| {
        let (found, expected) = (results(case, backend)?, results(case, &Backend::default())?);
        // A key's bias has no gradient but rounding, so a small one is measured by the largest.
        let floor =
            1e-2 * expected[1..].iter().map(|all| norm(all.iter().copied())).fold(0.0, f64::max);
        let error = |index: usize, floor: f64| {
            let gaps = found[index].iter().zip(&expected[index]).map(|(a, b)| a - b);
            let error = norm(gaps) / norm(expected[index].iter().copied()).max(floor);
            if error.is_nan() || found[index].len() != expected[index].len() {
                f64::INFINITY
            } else {
                error
            }
        };
        let gradients = (1..expected.len()).map(|index| error(index, floor)).fold(0.0, f64::max);
        Ok(Check { name, values: error(0, 0.0), gradients, limit })
    };
    ENCODER.iter().chain(rest).map(compare).collect()
}

fn norm(values: impl Iterator<Item = f32>) -> f64 {
    values.map(|value| f64::from(value).powi(2)).sum::<f64>().sqrt()
}

/// The output, then the gradient of a random sum of it by each weight.
fn results(case: Case, backend: &Backend) -> Result<Vec<Vec<f32>>> {
    let params = Params::new().with_seed(Some(1)).with_backend(backend);
    let output = case(&params.clone().with_trainable(true))?.to_dtype(DType::F32)?;
    let gradients = (&output * params.tensor("slopes", output.dims(), Init::Normal(1.0))?)?
        .sum_all()?
        .backward()?;
    let mut results = vec![output.flatten_all()?.to_vec1()?];
    for (name, weight) in params.variables().iter() {
        let gradient = gradients.get(weight).ok_or_else(|| format!("{name} has no gradient"))?;
        results.push(gradient.flatten_all()?.to_vec1()?);
    }
    Ok(results)
}

/// How far three clipped steps move a matrix.
fn adamw(params: &Params) -> Result<Tensor> {
    let weight = input(params, "weight", [19, 21])?;
    let (start, mut optimizer) = (weight.copy()?.detach(), AdamW::new(&params.variables(), 0.1)?);
    for _ in 0..3 {
        for loss in [weight.sqr()?, weight.sin()?] {
            optimizer.accumulate(&loss.sum_all()?.backward()?, 0.5)?;
        }
        optimizer.step(optimizer.gradient_norm()?.recip(), |_| 0.1)?;
    }
    Ok((weight - start)?)
}
