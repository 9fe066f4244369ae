use candle_core::{Module, Result, Tensor};

use crate::graph::{Gradients, floats, node};
use crate::kernels::matmul::{Matrix, Onto, Packed, product};
use crate::kernels::rows;
use crate::{Init, Kernels, Linear, Params, composed};

/// A bidirectional gated recurrent unit, with PyTorch's equations and order of gates.
#[derive(Clone)]
pub struct BiGru {
    directions: [Direction; 2],
}

mrcsum_core::opaque_debug!(BiGru);

#[derive(Clone)]
struct Direction {
    input: Linear,
    weight: Tensor,
    bias: Tensor,
    reversed: bool,
    kernels: Kernels,
}

impl BiGru {
    /// A unit whose two directions each have a state of `hidden`.
    pub fn new(params: &Params, inputs: usize, hidden: usize) -> mrcsum_core::Result<Self> {
        let direction = |name: &str, reversed: bool| -> mrcsum_core::Result<_> {
            let params = params.scope(name);
            let init = Init::Normal((3.0 * hidden as f32).sqrt().recip());
            Ok(Direction {
                input: Linear::new(&params.scope("input"), inputs, 3 * hidden)?,
                weight: params.tensor("state.weight", &[3 * hidden, hidden], init)?,
                bias: params.tensor("state.bias", &[3 * hidden], Init::Constant(0.0))?,
                reversed,
                kernels: params.backend().kernels,
            })
        };
        Ok(Self { directions: [direction("forward", false)?, direction("backward", true)?] })
    }

    /// Both directions' states at each row of `x`: `[rows, 2 * hidden]`.
    pub fn states(&self, x: &Tensor) -> Result<Tensor> {
        let [forward, backward] = &self.directions;
        Tensor::cat(&[forward.run(x)?, backward.run(x)?], 1)
    }

    /// Each direction's state once it has read all of `x`: `[1, 2 * hidden]`.
    pub fn last(&self, x: &Tensor) -> Result<Tensor> {
        let [forward, backward] = &self.directions;
        let (forward, backward) = (forward.run(x)?, backward.run(x)?);
        Tensor::cat(&[forward.narrow(0, x.dim(0)? - 1, 1)?, backward.narrow(0, 0, 1)?], 1)
    }
}

impl Module for BiGru {
    /// [`BiGru::states`].
    fn forward(&self, x: &Tensor) -> Result<Tensor> {
        self.states(x)
    }
}

impl Direction {
    fn run(&self, x: &Tensor) -> Result<Tensor> {
        let projected = self.input.forward(x)?;
        let (count, hidden) = (x.dim(0)?, self.bias.elem_count() / 3);
        let mut order: Vec<usize> = (0..count).collect();
        if self.reversed {
            order.reverse();
        }
        if self.kernels != Kernels::Cpu {
            return composed::gru::run([&projected, &self.weight, &self.bias], order);
        }
        let mut trace = Trace {
            hidden,
            order,
            gates: floats(&projected)?.to_vec(),
            recurrent: floats(&self.bias)?.repeat(count),
            previous: vec![0.0; count * hidden],
        };
        let states = trace.forward(&floats(&self.weight)?);
        node(
            &[&projected, &self.weight, &self.bias],
            states,
            (count, hidden),
            move |inputs, _, gradient| Ok(trace.backward(&floats(&inputs[1])?, gradient)),
        )
    }
}

/// What each step computed, by row of the input.
struct Trace {
    hidden: usize,
    order: Vec<usize>,
    /// The reset gate, the update gate and the candidate state. They start as the projected input.
    gates: Vec<f32>,
    /// The previous state's share of each. It starts as the bias.
    recurrent: Vec<f32>,
    previous: Vec<f32>,
}

impl Trace {
    fn forward(&mut self, weight: &[f32]) -> Vec<f32> {
        let h = self.hidden;
        let mut states = vec![0.0; self.previous.len()];
        let mut state = vec![0.0; h];
        for &step in &self.order {
            self.previous[step * h..][..h].copy_from_slice(&state);
            let recurrent = &mut self.recurrent[step * 3 * h..][..3 * h];
            rows::add_products(recurrent, weight, &state);
            let (gates, candidate) = self.gates[step * 3 * h..][..3 * h].split_at_mut(2 * h);
            rows::add_scaled(gates, 1.0, recurrent);
            rows::sigmoid(gates);
            for unit in 0..h {
                candidate[unit] += gates[unit] * recurrent[2 * h + unit];
            }
            rows::tanh(candidate);
            for unit in 0..h {
                state[unit] = candidate[unit] + gates[h + unit] * (state[unit] - candidate[unit]);
            }
            states[step * h..][..h].copy_from_slice(&state);
        }
        states
    }

    fn backward(&self, weight: &[f32], gradient: &[f32]) -> Gradients {
        let h = self.hidden;
        let mut of_projected = vec![0.0; self.gates.len()];
        let mut of_recurrent = of_projected.clone();
        let mut of_state = vec![0.0; h];
        for &step in self.order.iter().rev() {
            let (one, three) = (step * h, step * 3 * h);
            for (unit, of_state) in of_state.iter_mut().enumerate() {
                let [r, z, n] = [0, h, 2 * h].map(|gate| three + gate + unit);
                let (reset, update, candidate) = (self.gates[r], self.gates[z], self.gates[n]);
                let slope = *of_state + gradient[one + unit];
                of_projected[n] = slope * (1.0 - update) * (1.0 - candidate * candidate);
                of_projected[z] =
                    slope * (self.previous[one + unit] - candidate) * update * (1.0 - update);
                of_projected[r] = of_projected[n] * self.recurrent[n] * reset * (1.0 - reset);
                of_recurrent[r] = of_projected[r];
                of_recurrent[z] = of_projected[z];
                of_recurrent[n] = of_projected[n] * reset;
                *of_state = slope * update;
            }
            for (row, &slope) in weight.chunks(h).zip(&of_recurrent[three..]) {
                rows::add_scaled(&mut of_state, slope, row);
            }
        }
        let previous = Packed::of(Matrix::new(&self.previous, h));
        let of_weight = product(
            Matrix::new(&of_recurrent, 3 * h).transposed(),
            previous.all(),
            Onto::Zero,
            |_| (),
        );
        [of_projected, of_weight, rows::column_sums(&of_recurrent, 3 * h)].map(Some).into()
    }
}
