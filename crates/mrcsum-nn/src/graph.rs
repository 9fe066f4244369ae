//! The seam between slices of floats and candle's autograd graph.

use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, PoisonError};

use candle_core::{
    CpuStorage, CudaStorage, CustomOp3, DType, Device, Layout, MetalStorage, Result, Shape,
    Storage, StorageRef, Tensor, bail,
};
use mrcsum_core::{Error, ErrorKind, Remedy};

/// How CUDA's driver, cuBLAS and Metal say it.
const OUT_OF_MEMORY: [&str; 3] =
    ["OUT_OF_MEMORY", "ALLOC_FAILED", "Failed to create metal resource"];
const MEMORY_ADVICE: &str = "the GPU ran out of memory (in training, encoder.gradient_checkpointing \
    or a lower encoder.window takes less)";

/// Converts candle's errors to mrcsum's.
pub trait OrCompute<T> {
    /// The value, or an error of kind [`ErrorKind::Compute`]. One of mrcsum's own that was wrapped in
    /// an I/O error, to pass through candle, comes out as it was.
    fn or_compute(self) -> mrcsum_core::Result<T>;
}

impl<T> OrCompute<T> for Result<T> {
    fn or_compute(self) -> mrcsum_core::Result<T> {
        self.map_err(|error| {
            if let candle_core::Error::Io(cause) = &error
                && let Some(own) = cause.get_ref().and_then(|inner| inner.downcast_ref::<Error>())
            {
                return own.clone();
            }
            let cause = error.to_string();
            match OUT_OF_MEMORY.iter().any(|sign| cause.contains(sign)) {
                true => Error::new(ErrorKind::Compute, MEMORY_ADVICE)
                    .with_remedy(Remedy::SmallerBatches),
                false => Error::new(ErrorKind::Compute, cause),
            }
            .with_source(error)
        })
    }
}

/// The values of a tensor, borrowed where it is contiguous.
pub(crate) enum Floats<'a> {
    Borrowed(StorageRef<'a>, Range<usize>),
    Copied(Vec<f32>),
}

pub(crate) fn floats(tensor: &Tensor) -> Result<Floats<'_>> {
    if !is_floats(tensor) {
        bail!("expected f32 on the CPU, got {:?} on {:?}", tensor.dtype(), tensor.device());
    }
    match tensor.layout().contiguous_offsets() {
        Some((start, end)) => Ok(Floats::Borrowed(tensor.storage_and_layout().0, start..end)),
        None => Ok(Floats::Copied(tensor.flatten_all()?.to_vec1()?)),
    }
}

impl Deref for Floats<'_> {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        match self {
            Self::Copied(values) => values,
            Self::Borrowed(storage, range) => match &**storage {
                Storage::Cpu(CpuStorage::F32(values)) => &values[range.clone()],
                _ => unreachable!("`floats` checked the type and the device"),
            },
        }
    }
}

/// The gradient of each input of a node. One that is not tracked may be `None`.
pub(crate) type Gradients = Vec<Option<Vec<f32>>>;

type Backward = dyn Fn(&[Tensor], &Tensor, &Tensor) -> Result<Vec<Option<Tensor>>> + Send + Sync;

pub(crate) fn is_tracked(inputs: &[&Tensor]) -> bool {
    inputs.iter().any(|input| input.track_op())
}

/// Whether the CPU's kernels can read `tensor`.
pub(crate) fn is_floats(tensor: &Tensor) -> bool {
    tensor.dtype() == DType::F32 && tensor.device().is_cpu()
}

/// Makes `values`, already computed from `inputs`, a node of the graph.
///
/// `backward` is given the inputs, the values and their gradient.
pub(crate) fn node(
    inputs: &[&Tensor],
    values: Vec<f32>,
    shape: impl Into<Shape>,
    backward: impl Fn(&[Tensor], &[f32], &[f32]) -> Result<Gradients> + Send + Sync + 'static,
) -> Result<Tensor> {
    if !is_tracked(inputs) {
        return Tensor::from_vec(values, shape.into(), &Device::Cpu);
    }
    let backward = move |inputs: &[Tensor], output: &Tensor, gradient: &Tensor| {
        let gradients = backward(inputs, &floats(output)?, &floats(gradient)?)?;
        let shaped = |(input, values): (&Tensor, Option<Vec<f32>>)| {
            values.map(|values| Tensor::from_vec(values, input.shape(), &Device::Cpu)).transpose()
        };
        inputs.iter().zip(gradients).map(shaped).collect()
    };
    link(inputs, (Storage::Cpu(CpuStorage::F32(values)), shape.into()), Box::new(backward))
}

/// [`node`] for an `output` on any device.
pub(crate) fn tensor_node(
    inputs: &[&Tensor],
    output: Tensor,
    backward: impl Fn(&[Tensor], &Tensor, &Tensor) -> Result<Vec<Option<Tensor>>>
    + Send
    + Sync
    + 'static,
) -> Result<Tensor> {
    if !is_tracked(inputs) {
        return Ok(output);
    }
    link(inputs, copy_storage(&output)?, Box::new(backward))
}

/// An op must give storage of its own, which a tensor cannot be made to part with.
fn copy_storage(tensor: &Tensor) -> Result<(Storage, Shape)> {
    let tensor = match tensor.layout().contiguous_offsets() {
        Some((0, _)) => tensor.clone(),
        _ => tensor.detach().force_contiguous()?,
    };
    let (storage, layout) = tensor.storage_and_layout();
    Ok((storage.try_clone(layout)?, tensor.shape().clone()))
}

/// A candle op takes three tensors at most, so further inputs hang on a chain of scalar nodes that
/// hand out their gradients.
fn link(inputs: &[&Tensor], output: (Storage, Shape), backward: Box<Backward>) -> Result<Tensor> {
    let shared = Arc::new(Shared {
        inputs: inputs.iter().map(|&input| input.clone()).collect(),
        backward,
        gradients: Mutex::default(),
    });
    let nothing = Tensor::zeros((), DType::F32, inputs[0].device())?;
    let (mut output, mut chain) = (Some(output), nothing.clone());
    for (index, pair) in inputs.chunks(2).enumerate().rev() {
        let own = output.take_if(|_| index == 0).map_or_else(|| copy_storage(&nothing), Ok)?;
        let link = Link { shared: shared.clone(), first: 2 * index, output: Mutex::new(Some(own)) };
        chain = pair[0].apply_op3(pair.get(1).unwrap_or(&&nothing), &chain, link)?;
    }
    Ok(chain)
}

struct Shared {
    inputs: Vec<Tensor>,
    backward: Box<Backward>,
    gradients: Mutex<Vec<Option<Tensor>>>,
}

/// The op for inputs `first` and `first + 1`. The one with `first == 0` holds the real output.
struct Link {
    shared: Arc<Shared>,
    first: usize,
    output: Mutex<Option<(Storage, Shape)>>,
}

/// The forward pass on one kind of device, which only hands over the output.
macro_rules! hand_over {
    ($method:ident, $kind:ident, $storage:ty) => {
        fn $method(
            &self,
            _: &$storage,
            _: &Layout,
            _: &$storage,
            _: &Layout,
            _: &$storage,
            _: &Layout,
        ) -> Result<($storage, Shape)> {
            match self.output.lock().unwrap_or_else(PoisonError::into_inner).take() {
                Some((Storage::$kind(storage), shape)) => Ok((storage, shape)),
                _ => bail!("a fused op's output is not on the device of its inputs"),
            }
        }
    };
}

impl CustomOp3 for Link {
    fn name(&self) -> &'static str {
        "mrcsum-fused"
    }

    hand_over!(cpu_fwd, Cpu, CpuStorage);
    hand_over!(cuda_fwd, Cuda, CudaStorage);
    hand_over!(metal_fwd, Metal, MetalStorage);

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        chain: &Tensor,
        output: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let Shared { inputs, backward, gradients } = &*self.shared;
        let lock = || gradients.lock().unwrap_or_else(PoisonError::into_inner);
        if self.first == 0 {
            let computed = backward(inputs, output, gradient)?;
            *lock() = computed;
        }
        let take = |index: usize, input: &Tensor| match lock().get_mut(index).and_then(Option::take)
        {
            _ if !input.track_op() => Ok(None),
            Some(gradient) => Ok(Some(gradient.detach())),
            None => bail!("a fused op gave no gradient for its input {index}"),
        };
        let onward = chain.track_op().then(|| chain.zeros_like()).transpose()?;
        Ok((take(self.first, a)?, take(self.first + 1, b)?, onward))
    }
}
