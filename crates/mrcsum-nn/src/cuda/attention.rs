use candle_core::{DType, Device, Result, Tensor};

use super::launch::{Arguments, blank};
use crate::graph::tensor_node;
use crate::layers::split_parts;
use crate::{Attention, Pass};

/// The widest head that has a kernel.
pub(crate) const WIDEST_HEAD: usize = 64;
/// Past any sequence, and safe to add to a position.
const ENDLESS: usize = 1 << 30;
/// The fields of the kernels' `Task`.
const TASK: usize = 9;

/// The rows that a block owns: `RUN` in the kernels' source.
fn run_length(dtype: DType) -> usize {
    if dtype == DType::F32 { 32 } else { 64 }
}

/// A `Task` for each run of queries, or else of keys, where the global keys are runs of their own.
fn tasks(layer: &Attention, run: usize, of_keys: bool, device: &Device) -> Result<Tensor> {
    let (mut tasks, mut global_start) = (Vec::new(), 0);
    for (index, member) in layer.members.iter().enumerate() {
        let (queries, keys, globals) =
            (&member.queries, &member.keys, layer.globals_of(member).len());
        let sequence =
            [index, queries.start, queries.len(), keys.start, keys.len(), global_start, globals];
        let counts = if of_keys { [keys.len(), globals] } else { [queries.len(), 0] };
        for (is_global, count) in counts.into_iter().enumerate() {
            for first in (0..count).step_by(run) {
                tasks.extend(
                    sequence.into_iter().chain([first, is_global]).map(|field| field as u32),
                );
            }
        }
        global_start += globals;
    }
    Tensor::from_vec(tasks, ((), TASK), device)
}

/// `[queries, width]`. The layer must have checked the shapes of `inputs`.
pub(crate) fn attend(
    layer: &Attention,
    inputs: &[&Tensor],
    width: usize,
    pass: Pass,
) -> Result<Tensor> {
    let (dtype, device) = (inputs[0].dtype(), inputs[0].device());
    let inputs: Vec<Tensor> =
        inputs.iter().map(|input| input.to_dtype(dtype)?.contiguous()).collect::<Result<_>>()?;
    let inputs: Vec<&Tensor> = inputs.iter().collect();
    let (rows, heads, run) = (inputs[0].dim(0)?, layer.heads, run_length(dtype));
    let globals = layer.members.iter().flat_map(|member| layer.globals_of(member));
    let mut globals: Vec<u32> = globals.map(|&position| position as u32).collect();
    // The kernels pass over the rows of global tokens.
    let has_globals = !globals.is_empty();
    let fresh = move |shape: &[usize], device: &Device| match has_globals {
        true => Tensor::zeros(shape, dtype, device),
        false => blank(shape, dtype, device),
    };
    // A GPU cannot allocate nothing.
    globals.push(0);

    let (globals, parts) = (Tensor::new(globals, device)?, split_parts(&inputs, width)?);
    let (out, log_sums) =
        (fresh(&[rows, width], device)?, blank((heads, rows), DType::F32, device)?);
    let [query_stride, key_stride] = [inputs[0].dim(1)?, inputs[inputs.len() - 1].dim(1)?];
    let reach = layer.reach.unwrap_or(ENDLESS).min(ENDLESS);
    let (written, mask) = (out.clone(), pass.mask(layer.dropout));
    let arguments = move |tasks: &Tensor| {
        Arguments::default()
            .tensors([tasks, &globals].into_iter().chain(&parts).chain([&written, &log_sums]))
            .sizes([rows, width / heads, query_stride, key_stride, width, reach])
            .dropout(mask)
    };
    let padded = if width / heads <= 32 { 32 } else { WIDEST_HEAD };
    let (by_query, layer) = (tasks(layer, run, false, device)?, layer.clone());
    // SAFETY: these are the fields of `Attention`, and every task lies within the inputs.
    unsafe {
        let grid = [by_query.dim(0)?, heads];
        arguments(&by_query).launch(&format!("attention_{padded}"), &out, grid, 2 * run)?;
    }
    tensor_node(&inputs, out, move |inputs, out, gradient| {
        let gradients: Vec<Tensor> =
            inputs.iter().map(|input| fresh(input.dims(), out.device())).collect::<Result<_>>()?;
        let of_parts = split_parts(&gradients.iter().collect::<Vec<_>>(), width)?;
        let (gradient, means) =
            (gradient.contiguous()?, blank((heads, rows), DType::F32, out.device())?);
        for (name, tasks) in
            [("queries", &by_query), ("keys", &tasks(&layer, run, true, out.device())?)]
        {
            let arguments =
                arguments(tasks).tensors([&gradient]).tensors(&of_parts).tensors([&means]);
            let (name, grid) = (format!("attention_{name}_{padded}"), [tasks.dim(0)?, heads]);
            // SAFETY: as above. Each gradient has the shape and the type of what it is of.
            unsafe { arguments.launch(&name, out, grid, 2 * run) }?;
        }
        Ok(gradients.into_iter().map(Some).collect())
    })
}
