use std::ops::Range;

use candle_core::{DType, Result, Tensor};

use super::launch::{Arguments, THREADS, blank};
use crate::graph::tensor_node;

/// Whether the kernel can pool these: there is a group, and no token is in two.
pub(crate) fn takes(groups: &[Range<usize>]) -> bool {
    !groups.is_empty() && groups.windows(2).all(|pair| pair[0].end <= pair[1].start)
}

/// `groups` must lie within `tokens`, and be such as the kernel [`takes`].
pub(crate) fn attentive_pool(
    tokens: &Tensor,
    query: &Tensor,
    groups: &[Range<usize>],
) -> Result<Tensor> {
    let ((count, width), device) = (tokens.dims2()?, tokens.device());
    let tokens = tokens.to_dtype(DType::F32)?.contiguous()?;
    let query = query.to_dtype(DType::F32)?.reshape(width)?.contiguous()?;
    let bounds = groups.iter().flat_map(|group| [group.start as u32, group.end as u32]);
    let (bounds, grid) = (Tensor::from_iter(bounds, device)?, [groups.len(), 1]);
    let (weights, out) =
        (blank(count, DType::F32, device)?, blank((grid[0], width), DType::F32, device)?);
    let arguments =
        Arguments::default().tensors([&bounds, &tokens, &query, &weights, &out]).sizes([width]);
    // SAFETY: these are the fields of `Pool`, contiguous and of its shapes.
    unsafe { arguments.launch("pool", &out, grid, THREADS) }?;
    tensor_node(&[&tokens, &query], out, move |inputs, out, gradient| {
        let (of_scores, of_tokens) =
            (blank(count, DType::F32, out.device())?, inputs[0].zeros_like()?);
        let of_query = blank(out.shape(), DType::F32, out.device())?;
        let arguments =
            arguments.clone().tensors([&gradient.contiguous()?, &of_scores, &of_tokens, &of_query]);
        // SAFETY: as above. A gradient has the shape and the type of its output.
        unsafe { arguments.launch("pool_backward", out, grid, THREADS) }?;
        Ok(vec![Some(of_tokens), Some(of_query.sum(0)?)])
    })
}
