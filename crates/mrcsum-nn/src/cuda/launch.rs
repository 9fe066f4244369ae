use candle_core::{CpuStorage, DType, Device, Result, Shape, Storage, Tensor, bail};

use crate::pass::Mask;

/// The threads of a block, in every kernel but those of attention.
pub(super) const THREADS: usize = 128;

/// Opens a GPU with one stream for all threads. candle's default gives each thread its own, and a
/// tensor could then be read on one while another was still writing it.
pub(crate) fn open(number: usize) -> Result<Device> {
    let device = Device::new_cuda_with_stream(number)?;
    #[cfg(feature = "cuda")]
    // SAFETY: events only order the work of different streams.
    unsafe {
        device.as_cuda_device()?.disable_event_tracking();
    }
    Ok(device)
}

/// A tensor for a kernel to fill. Under the emulator, what it leaves out stays NaN.
pub(super) fn blank(shape: impl Into<Shape>, dtype: DType, device: &Device) -> Result<Tensor> {
    if device.is_cpu() {
        return Tensor::full(f32::NAN, shape.into(), device)?.to_dtype(dtype)?.force_contiguous();
    }
    // SAFETY: the host never reads a GPU's memory through a reference, and any bits are a float.
    unsafe { Tensor::empty(shape, dtype, device) }
}

/// A kernel's struct: fields of 8 bytes, and zeros for those that a pass does not use.
#[repr(C)]
struct Slots([u64; 24]);

/// The arguments of a kernel, added in the order of its struct's fields.
#[derive(Clone, Default)]
pub(super) struct Arguments {
    slots: Vec<u64>,
    /// By slot. They are held so that none is freed before the launch.
    tensors: Vec<(usize, Tensor)>,
}

impl Arguments {
    /// Adds the address of each tensor's first value.
    pub(super) fn tensors<'a>(mut self, tensors: impl IntoIterator<Item = &'a Tensor>) -> Self {
        for tensor in tensors {
            self.tensors.push((self.slots.len(), tensor.detach()));
            self.slots.push(0);
        }
        self
    }

    pub(super) fn sizes(mut self, sizes: impl IntoIterator<Item = usize>) -> Self {
        self.slots.extend(sizes.into_iter().map(|size| size as u64));
        self
    }

    pub(super) fn numbers(mut self, numbers: impl IntoIterator<Item = f32>) -> Self {
        self.slots.extend(numbers.into_iter().map(|number| f64::from(number).to_bits()));
        self
    }

    pub(super) fn dropout(mut self, mask: Option<Mask>) -> Self {
        let fields = |mask: Mask| [mask.seed, mask.threshold.into(), mask.scale.to_bits().into()];
        self.slots.extend(mask.map_or([0; 3], fields));
        self
    }

    /// Runs the kernel `name` for the type of `like`, on its device.
    ///
    /// # Safety
    ///
    /// The arguments must be what the kernel expects, and nothing else may be using its outputs.
    pub(super) unsafe fn launch(
        &self,
        name: &str,
        like: &Tensor,
        grid: [usize; 2],
        threads: usize,
    ) -> Result<()> {
        let name = format!("{name}_{}", like.dtype().as_str());
        let mut slots = Slots(std::array::from_fn(|at| self.slots.get(at).copied().unwrap_or(0)));
        for (slot, tensor) in &self.tensors {
            if !tensor.device().same_device(like.device()) {
                bail!("{name} was given tensors on different devices");
            }
            slots.0[*slot] = address(tensor)?;
        }
        let [width, height, threads] = [grid[0], grid[1], threads].map(u32::try_from);
        let shape = [width?, height?, threads?];
        match like.device() {
            #[cfg(feature = "cuda")]
            // SAFETY: the caller vouches for the arguments.
            Device::Cuda(device) => unsafe { gpu::launch(device, &name, shape, &slots) },
            #[cfg(feature = "emulator")]
            // SAFETY: as above.
            Device::Cpu => unsafe { emulate(&name, shape, &slots, self.slots.len()) },
            device => bail!("cannot launch {name} with the shape {shape:?} on {device:?}"),
        }
    }
}

fn address(tensor: &Tensor) -> Result<u64> {
    let (storage, layout) = tensor.storage_and_layout();
    let start = match &*storage {
        Storage::Cpu(CpuStorage::F32(values)) => values.as_ptr() as u64,
        Storage::Cpu(CpuStorage::F16(values)) => values.as_ptr() as u64,
        Storage::Cpu(CpuStorage::BF16(values)) => values.as_ptr() as u64,
        Storage::Cpu(CpuStorage::U32(values)) => values.as_ptr() as u64,
        #[cfg(feature = "cuda")]
        Storage::Cuda(storage) => gpu::address(storage)?,
        _ => bail!("a CUDA kernel cannot take {:?} on {:?}", tensor.dtype(), tensor.device()),
    };
    Ok(start + (layout.start_offset() * tensor.dtype().size_in_bytes()) as u64)
}

#[cfg(feature = "cuda")]
mod gpu {
    use candle_core::cuda::cudarc::driver::{DevicePtr, DeviceRepr, LaunchConfig, PushKernelArg};
    use candle_core::cuda::{CudaStorageSlice, WrapErr};
    use candle_core::{CudaDevice, CudaStorage, Result, bail};

    use super::Slots;

    const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));

    // SAFETY: it is plain integers, laid out as in C.
    unsafe impl DeviceRepr for Slots {}

    pub(super) fn address(storage: &CudaStorage) -> Result<u64> {
        let stream = storage.device.cuda_stream();
        Ok(match &storage.slice {
            CudaStorageSlice::F32(values) => values.device_ptr(&stream).0,
            CudaStorageSlice::F16(values) => values.device_ptr(&stream).0,
            CudaStorageSlice::BF16(values) => values.device_ptr(&stream).0,
            CudaStorageSlice::U32(values) => values.device_ptr(&stream).0,
            _ => bail!("a CUDA kernel takes floats and u32 only"),
        })
    }

    pub(super) unsafe fn launch(
        device: &CudaDevice,
        name: &str,
        [width, height, threads]: [u32; 3],
        slots: &Slots,
    ) -> Result<()> {
        let kernel = device.get_or_load_custom_func(name, "mrcsum", PTX)?;
        let (grid_dim, block_dim) = ((width, height, 1), (threads, 1, 1));
        let config = LaunchConfig { grid_dim, block_dim, shared_mem_bytes: 0 };
        // SAFETY: the caller vouches for the slots. A tensor that is dropped while the kernel runs is
        // freed in the order of the same stream.
        unsafe { kernel.builder().arg(slots).launch(config) }.w().map(drop)
    }
}

#[cfg(feature = "emulator")]
unsafe fn emulate(name: &str, shape: [u32; 3], slots: &Slots, used: usize) -> Result<()> {
    use std::ffi::{CStr, CString, c_char};

    unsafe extern "C" {
        fn mrcsum_emulate(
            name: *const c_char,
            width: u32,
            height: u32,
            threads: u32,
            slots: &Slots,
            used: usize,
        ) -> *const c_char;
    }
    let (c_name, [width, height, threads]) =
        (CString::new(name).map_err(candle_core::Error::wrap)?, shape);
    // SAFETY: the caller vouches for the slots.
    let problem = unsafe { mrcsum_emulate(c_name.as_ptr(), width, height, threads, slots, used) };
    if !problem.is_null() {
        // SAFETY: it is a string literal of the emulator's.
        bail!("cannot run {name}: {}", unsafe { CStr::from_ptr(problem) }.to_string_lossy());
    }
    Ok(())
}
