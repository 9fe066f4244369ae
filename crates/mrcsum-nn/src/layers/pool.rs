use std::ops::Range;

use candle_core::{Result, Tensor, bail};

use crate::graph::{floats, node};
use crate::kernels::rows;
use crate::{Backend, Kernels, composed, cuda};

/// For each group of rows of `tokens`, `[tokens, width]`, their mean weighted by a softmax of
/// their products with `query`, `[1, width]`. The result is `[groups, width]`.
pub fn attentive_pool(
    backend: &Backend,
    tokens: &Tensor,
    query: &Tensor,
    groups: &[Range<usize>],
) -> Result<Tensor> {
    let width = query.elem_count();
    let count = super::rows_of(tokens, width, "attentive pooling")?;
    if let Some(group) = groups.iter().find(|group| group.is_empty() || group.end > count) {
        bail!("cannot pool rows {group:?} of {count}");
    }
    match backend.kernels {
        Kernels::Cpu => {}
        Kernels::Cuda if cuda::pool::takes(groups) => {
            return cuda::pool::attentive_pool(tokens, query, groups);
        }
        _ => return composed::attentive_pool(tokens, query, groups),
    }
    let mut pooled = vec![0.0; groups.len() * width];
    let mut weighted = Vec::with_capacity(groups.len());
    {
        let (tokens, query) = (floats(tokens)?, floats(query)?);
        for (group, out) in groups.iter().zip(pooled.chunks_mut(width)) {
            let members = tokens[group.start * width..group.end * width].chunks(width);
            let mut weights: Vec<f32> =
                members.clone().map(|token| rows::dot(token, &query)).collect();
            let (_, sum) = rows::exponentiate(&mut weights);
            weights.iter_mut().for_each(|weight| *weight /= sum);
            members.zip(&weights).for_each(|(token, &weight)| rows::add_scaled(out, weight, token));
            weighted.push((group.clone(), weights));
        }
    }
    node(&[tokens, query], pooled, (groups.len(), width), move |inputs, pooled, gradient| {
        let (tokens, query) = (floats(&inputs[0])?, floats(&inputs[1])?);
        let mut of_tokens = inputs[0].track_op().then(|| vec![0.0; tokens.len()]);
        let mut of_query = vec![0.0; width];
        for (((group, weights), pooled), gradient) in
            weighted.iter().zip(pooled.chunks(width)).zip(gradient.chunks(width))
        {
            let mean = rows::dot(gradient, pooled);
            for (index, &weight) in group.clone().zip(weights) {
                let at = index * width..(index + 1) * width;
                let slope = weight * (rows::dot(gradient, &tokens[at.clone()]) - mean);
                rows::add_scaled(&mut of_query, slope, &tokens[at.clone()]);
                if let Some(of_tokens) = &mut of_tokens {
                    rows::add_scaled(&mut of_tokens[at.clone()], weight, gradient);
                    rows::add_scaled(&mut of_tokens[at], slope, &query);
                }
            }
        }
        Ok(vec![of_tokens, Some(of_query)])
    })
}

/// The mean of the `rows` of each owner. `owners` has an entry for each row, ascending from 0.
pub fn mean_by_owner(rows: &Tensor, owners: &[usize]) -> Result<Tensor> {
    let runs: Vec<&[usize]> = owners.chunk_by(|a, b| a == b).collect();
    if runs.len() == owners.len() {
        return Ok(rows.clone());
    }
    let shares = runs.iter().flat_map(|run| run.iter().map(|_| 1.0 / run.len() as f32));
    let shares = Tensor::from_iter(shares, rows.device())?.unsqueeze(1)?;
    let owners = Tensor::from_iter(owners.iter().map(|&owner| owner as u32), rows.device())?;
    let sums = Tensor::zeros((runs.len(), rows.dim(1)?), rows.dtype(), rows.device())?;
    sums.index_add(&owners, &rows.broadcast_mul(&shares)?, 0)
}
