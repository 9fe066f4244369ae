//! One direction of a GRU. It is one node of the graph, which candle walks by recursion: a node for
//! each step would overflow the stack on a long document.

use candle_core::{Result, Tensor};
use candle_nn::ops::sigmoid;

use crate::graph::tensor_node;

/// The reset gate, the update gate, the candidate state, and the previous state's share of that.
fn gates(
    projected: &Tensor,
    previous: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
) -> Result<[Tensor; 4]> {
    let hidden = previous.dim(1)?;
    let recurrent = previous.matmul(&weight.t()?)?.broadcast_add(bias)?;
    let part = |all: &Tensor, index: usize| all.narrow(1, index * hidden, hidden);
    let opened = sigmoid(&(projected + &recurrent)?)?;
    let (reset, share) = (part(&opened, 0)?, part(&recurrent, 2)?);
    let candidate = (part(projected, 2)? + (&reset * &share)?)?.tanh()?;
    Ok([reset, part(&opened, 1)?, candidate, share])
}

/// The state at each row of the `projected` input, when its rows are read in `order`.
pub(crate) fn run(inputs: [&Tensor; 3], order: Vec<usize>) -> Result<Tensor> {
    let [projected, weight, bias] = inputs.map(Tensor::detach);
    let zero = Tensor::zeros((1, weight.dim(1)?), weight.dtype(), weight.device())?;
    let (mut states, mut state) = (vec![zero.clone(); order.len()], zero.clone());
    let mut previous = states.clone();
    for &step in &order {
        let [_, update, candidate, _] =
            gates(&projected.narrow(0, step, 1)?, &state, &weight, &bias)?;
        let next = (&candidate + (update * (&state - &candidate)?)?)?;
        (previous[step], states[step], state) = (state, next.clone(), next);
    }
    tensor_node(&inputs, Tensor::cat(&states, 0)?, move |_, _, gradient| {
        let previous = Tensor::cat(&previous, 0)?;
        let [reset, update, candidate, share] = gates(&projected, &previous, &weight, &bias)?;
        // What a state's gradient is multiplied by on its way to each gate's input.
        let rest = |gate: &Tensor| gate.affine(-1.0, 1.0);
        let to_candidate = (rest(&update)? * rest(&candidate.sqr()?)?)?;
        let to_update = ((&previous - &candidate)? * &update * rest(&update)?)?;
        let to_reset = (&to_candidate * share * &reset * rest(&reset)?)?;
        let to_recurrent = Tensor::stack(&[&to_reset, &to_update, &(&to_candidate * reset)?], 1)?;
        let to_projected = Tensor::stack(&[to_reset, to_update, to_candidate], 1)?;

        let (mut of_states, mut carried) = (vec![zero.clone(); order.len()], zero.clone());
        for &step in order.iter().rev() {
            let slope = (carried + gradient.narrow(0, step, 1)?)?;
            let of_recurrent = to_recurrent.get(step)?.broadcast_mul(&slope)?.reshape((1, ()))?;
            carried = ((&slope * update.narrow(0, step, 1)?)? + of_recurrent.matmul(&weight)?)?;
            of_states[step] = slope;
        }
        let of_states = Tensor::stack(&of_states, 0)?;
        let of_projected = to_projected.broadcast_mul(&of_states)?.flatten_from(1)?;
        let of_recurrent = to_recurrent.broadcast_mul(&of_states)?.flatten_from(1)?;
        let of_weight = of_recurrent.t()?.matmul(&previous)?;
        Ok([of_projected, of_weight, of_recurrent.sum(0)?].map(Some).into())
    })
}
