use candle_core::{Device, Module, Result, Tensor};
use mrcsum_core::{Error, ErrorKind, Remedy};

use super::linear_cpu::CpuLinear;
use super::low_rank::LowRank;
use crate::kernels::keep_freed_memory;
use crate::{Init, Kernels, OrCompute, Params, add, composed, cuda, gelu};

/// `x Wᵀ + b`, with PyTorch's tensor names and shapes.
#[derive(Clone)]
pub struct Linear {
    inputs: usize,
    weights: Weights,
    /// The LoRA update of each fused layer, while any trains.
    updates: Vec<Option<LowRank>>,
}

mrcsum_core::opaque_debug!(Linear);

#[derive(Clone)]
enum Weights {
    Cpu(CpuLinear),
    /// A weight and a bias for each of the fused layers, or for all of them at once.
    Tensors(Vec<[Tensor; 2]>, Kernels),
}

const ZERO: Init = Init::Constant(0.0);

impl Linear {
    /// A layer whose fresh weights keep the scale of its input.
    pub fn new(params: &Params, inputs: usize, outputs: usize) -> mrcsum_core::Result<Self> {
        Self::fused(
            std::slice::from_ref(params),
            inputs,
            outputs,
            Init::Normal((inputs as f32).sqrt().recip()),
        )
    }

    /// Layers of one shape that read the same input, as one product. Their outputs stand side by
    /// side. Fresh weights are drawn by `init`.
    pub fn fused(
        parts: &[Params],
        inputs: usize,
        outputs: usize,
        init: Init,
    ) -> mrcsum_core::Result<Self> {
        Self::build(parts, parts, [outputs, inputs], init)
    }

    /// A layer with no bias. Fresh weights are drawn by `init`.
    pub fn unbiased(
        params: &Params,
        inputs: usize,
        outputs: usize,
        init: Init,
    ) -> mrcsum_core::Result<Self> {
        let zeros = Params::new().with_seed(Some(0)).with_backend(params.backend());
        Self::build(std::slice::from_ref(params), &[zeros], [outputs, inputs], init)
    }

    fn build(
        parts: &[Params],
        biases: &[Params],
        shape: [usize; 2],
        init: Init,
    ) -> mrcsum_core::Result<Self> {
        keep_freed_memory();
        let Some(first) = parts.first() else {
            return Err(Error::new(ErrorKind::Setting, "a linear layer needs weights"));
        };
        let ([outputs, inputs], kernels) = (shape, first.backend().kernels);
        let mut updates = Vec::new();
        for part in parts {
            let training = part.adapter().filter(|adapter| adapter.source.is_trainable());
            updates.push(training.map(|adapter| adapter.layers(shape)).transpose()?);
        }
        if updates.iter().all(Option::is_none) {
            updates.clear();
        }
        if !parts.iter().any(Params::is_trainable) {
            return Ok(Self {
                inputs,
                weights: Weights::frozen(parts, biases, shape, init)?,
                updates,
            });
        }
        let part = |(part, bias): (&Params, &Params)| {
            Ok([part.tensor("weight", &shape, init)?, bias.tensor("bias", &[outputs], ZERO)?])
        };
        let tensors = parts.iter().zip(biases).map(part).collect::<mrcsum_core::Result<_>>()?;
        let weights = match kernels {
            Kernels::Cpu => {
                Weights::Cpu(CpuLinear::trainable(tensors, inputs, outputs * parts.len()))
            }
            _ => Weights::Tensors(tensors, kernels),
        };
        Ok(Self { inputs, weights, updates })
    }

    /// `[rows, inputs]` to `[rows, outputs]`.
    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        self.apply(x, false)
    }

    /// [`Linear::forward`] and then GELU, in one step.
    pub fn forward_gelu(&self, x: &Tensor) -> Result<Tensor> {
        self.apply(x, true)
    }

    /// [`Linear::forward_gelu`] and then `next`, in one step where that is faster.
    #[doc(hidden)]
    pub fn feed_forward(&self, x: &Tensor, next: &Self) -> Result<Tensor> {
        if let (Weights::Cpu(first), Weights::Cpu(second)) = (&self.weights, &next.weights)
            && self.updates.is_empty()
            && next.updates.is_empty()
            && let Some(out) = first.chained(x, second)?
        {
            return Ok(out);
        }
        next.forward(&self.forward_gelu(x)?)
    }

    fn apply(&self, x: &Tensor, activates: bool) -> Result<Tensor> {
        super::rows_of(x, self.inputs, "a linear layer")?;
        if self.updates.is_empty() {
            return self.weights.apply(x, activates);
        }
        let sums = self.weights.apply(x, false)?;
        let shape = (sums.dim(0)?, sums.dim(1)? / self.updates.len());
        let update = |update: &Option<LowRank>| match update {
            Some(update) => update.forward(x),
            None => Tensor::zeros(shape, sums.dtype(), sums.device()),
        };
        let updates = self.updates.iter().map(update).collect::<Result<Vec<_>>>()?;
        let sums = add(&sums, &Tensor::cat(&updates, 1)?)?;
        if activates { gelu(&sums) } else { Ok(sums) }
    }
}

impl Module for Linear {
    /// `[.., inputs]` to `[.., outputs]`.
    fn forward(&self, x: &Tensor) -> Result<Tensor> {
        super::by_rows(x, |rows| self.apply(rows, false))
    }
}

impl Weights {
    /// With any LoRA update that does not train merged in.
    fn frozen(
        parts: &[Params],
        biases: &[Params],
        shape: [usize; 2],
        init: Init,
    ) -> mrcsum_core::Result<Self> {
        let (mut weights, mut bias) = (Vec::new(), Vec::new());
        for (part, biases) in parts.iter().zip(biases) {
            let mut weight = part.values("weight", &shape, init)?;
            if let Some(adapter) = part.adapter().filter(|adapter| !adapter.source.is_trainable()) {
                adapter.merge(&mut weight, shape)?;
            }
            weights.push(weight);
            bias.extend(biases.values("bias", &shape[..1], ZERO)?);
        }
        let (backend, int8) = (parts[0].backend(), parts.iter().any(Params::is_int8));
        if backend.kernels == Kernels::Cpu {
            return Ok(Self::Cpu(CpuLinear::frozen(&weights, bias, shape[1], int8, backend)));
        }
        if int8 {
            let error =
                Error::new(ErrorKind::Setting, "int8 needs the CPU's kernels; a GPU has bf16");
            return Err(error.with_remedy(Remedy::Cpu));
        }
        let weight = Tensor::from_vec(weights.concat(), (bias.len(), shape[1]), &Device::Cpu);
        let weight = weight.and_then(|weight| backend.adopt(&weight)).or_compute()?;
        Ok(Self::Tensors(
            vec![[weight, Tensor::new(bias, &backend.device).or_compute()?]],
            backend.kernels,
        ))
    }

    fn apply(&self, x: &Tensor, activates: bool) -> Result<Tensor> {
        let ((weight, bias), kernels) = match self {
            Self::Cpu(layer) => return layer.apply(x, activates),
            Self::Tensors(parts, kernels) => (composed::fuse(parts)?, *kernels),
        };
        if activates && kernels == Kernels::Cuda {
            return cuda::rows::bias_gelu(&composed::linear(x, &weight, None)?, &bias);
        }
        let sums = composed::linear(x, &weight, Some(&bias))?;
        if activates { sums.gelu_erf() } else { Ok(sums) }
    }
}
