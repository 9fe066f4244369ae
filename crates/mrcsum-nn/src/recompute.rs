use candle_core::{DType, Result, Tensor, Var};

use crate::graph::{is_tracked, tensor_node};

/// Gradient checkpointing: `part(x)`, keeping only `x` for the backward pass, which runs `part` again.
///
/// `weights` are all the trainable tensors that `part` uses. It must give the same result each time,
/// as any layer does for the same [`Pass`](crate::Pass).
pub fn recomputed(
    x: &Tensor,
    weights: &[Tensor],
    part: impl Fn(&Tensor) -> Result<Tensor> + Send + Sync + 'static,
) -> Result<Tensor> {
    let inputs: Vec<&Tensor> = [x].into_iter().chain(weights).collect();
    let output = part(&x.detach())?;
    if !is_tracked(&inputs) {
        return Ok(output);
    }
    tensor_node(&inputs, output.detach(), move |inputs, _, gradient| {
        let mut inputs = inputs.to_vec();
        if inputs[0].track_op() {
            inputs[0] = Var::from_tensor(&inputs[0].detach())?.into_inner();
        }
        let output = part(&inputs[0])?;
        // A scalar whose gradient with respect to `output` is the one that was handed down.
        let (gradient, scalar) =
            (gradient.clone(), Tensor::zeros((), DType::F32, output.device())?);
        let seed =
            tensor_node(&[&output], scalar, move |_, _, _| Ok(vec![Some(gradient.clone())]))?;
        let gradients = seed.backward()?;
        let of = |input: &Tensor| match gradients.get(input) {
            Some(gradient) => Ok(Some(gradient.clone())),
            None => input.track_op().then(|| input.zeros_like()).transpose(),
        };
        inputs.iter().map(of).collect()
    })
}
