//! The seam between slices of floats and candle's autograd graph.

use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, PoisonError};

use candle_core::{
    CpuStorage, CustomOp3, DType, Device, Layout, Result, Shape, Storage, StorageRef, Tensor, bail,
};
use mrcsum_core::{Error, ErrorKind};

use crate::{Pass, Variables};

/// A model that a training loop can improve.
pub trait Trainable: Sync {
    /// One prepared training example.
    type Example: Sync;

    /// The weights to update.
    fn variables(&self) -> &Variables;

    /// The loss on one example, as a scalar tensor.
    fn loss(&self, example: &Self::Example, pass: Pass) -> mrcsum_core::Result<Tensor>;
}

/// Converts candle's errors to mrcsum's.
pub trait OrCompute<T> {
    /// The value, or an error of kind [`ErrorKind::Compute`].
    fn or_compute(self) -> mrcsum_core::Result<T>;
}

impl<T> OrCompute<T> for Result<T> {
    fn or_compute(self) -> mrcsum_core::Result<T> {
        self.map_err(|error| Error::new(ErrorKind::Compute, error))
    }
}

/// The values of a tensor, borrowed where it is contiguous.
pub(crate) enum Floats<'a> {
    Borrowed(StorageRef<'a>, Range<usize>),
    Copied(Vec<f32>),
}

pub(crate) fn floats(tensor: &Tensor) -> Result<Floats<'_>> {
    if tensor.dtype() != DType::F32 || !tensor.device().is_cpu() {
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

type Backward = dyn Fn(&[Tensor], &[f32], &[f32]) -> Result<Gradients> + Send + Sync;

pub(crate) fn is_tracked(inputs: &[&Tensor]) -> bool {
    inputs.iter().any(|input| input.track_op())
}

/// Makes `values`, already computed from `inputs`, a node of the graph.
///
/// `backward` is given the inputs, the values and their gradient. A candle op takes three tensors
/// at most, so further inputs hang on a chain of scalar nodes that hand out their gradients.
pub(crate) fn node(
    inputs: &[&Tensor],
    values: Vec<f32>,
    shape: impl Into<Shape>,
    backward: impl Fn(&[Tensor], &[f32], &[f32]) -> Result<Gradients> + Send + Sync + 'static,
) -> Result<Tensor> {
    if !is_tracked(inputs) {
        return Tensor::from_vec(values, shape.into(), &Device::Cpu);
    }
    let shared = Arc::new(Shared {
        inputs: inputs.iter().map(|&input| input.clone()).collect(),
        backward: Box::new(backward),
        gradients: Mutex::default(),
    });
    let nothing = Tensor::zeros((), DType::F32, &Device::Cpu)?;
    let mut output = Some((values, shape.into()));
    let mut chain = nothing.clone();
    for (index, pair) in inputs.chunks(2).enumerate().rev() {
        let (values, shape) = output.take_if(|_| index == 0).unwrap_or((vec![0.0], ().into()));
        let link =
            Link { shared: shared.clone(), first: 2 * index, values: Mutex::new(values), shape };
        chain = pair[0].apply_op3(pair.get(1).unwrap_or(&&nothing), &chain, link)?;
    }
    Ok(chain)
}

struct Shared {
    inputs: Vec<Tensor>,
    backward: Box<Backward>,
    gradients: Mutex<Gradients>,
}

/// The op for inputs `first` and `first + 1`. The one with `first == 0` holds the real output.
struct Link {
    shared: Arc<Shared>,
    first: usize,
    values: Mutex<Vec<f32>>,
    shape: Shape,
}

impl CustomOp3 for Link {
    fn name(&self) -> &'static str {
        "mrcsum-fused"
    }

    fn cpu_fwd(
        &self,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let mut values = self.values.lock().unwrap_or_else(PoisonError::into_inner);
        Ok((CpuStorage::F32(std::mem::take(&mut values)), self.shape.clone()))
    }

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
            let computed = backward(inputs, &floats(output)?, &floats(gradient)?)?;
            *lock() = computed;
        }
        let take = |index: usize, input: &Tensor| match lock().get_mut(index).and_then(Option::take)
        {
            _ if !input.track_op() => Ok(None),
            Some(values) => Tensor::from_vec(values, input.shape(), &Device::Cpu).map(Some),
            None => bail!("a fused op gave no gradient for its input {index}"),
        };
        let onward = chain.track_op().then(|| chain.zeros_like()).transpose()?;
        Ok((take(self.first, a)?, take(self.first + 1, b)?, onward))
    }
}
