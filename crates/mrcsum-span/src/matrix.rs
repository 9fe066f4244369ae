use mrcsum_nn::candle::{Result, Tensor};
use mrcsum_nn::{Embedding, Init, Linear, Params, gelu};

/// Equation 9: how well a start sentence and an end sentence make one span.
///
/// As printed, the equation is linear in the two and could not tell which start goes with which
/// end. Its `p` has d/2 entries, so a hidden layer of that width is put before it.
pub(crate) struct SpanMatrix {
    start: Linear,
    end: Linear,
    /// By `end - start`. Nothing else tells the hidden layer that both are the same sentence.
    distance: Embedding,
    p: Linear,
}

impl SpanMatrix {
    pub(crate) fn new(params: &Params, width: usize, max_span: usize) -> mrcsum_core::Result<Self> {
        let hidden = width / 2;
        Ok(Self {
            start: Linear::new(&params.scope("start"), width, hidden)?,
            end: Linear::new(&params.scope("end"), width, hidden)?,
            distance: Embedding::new(
                &params.scope("distance"),
                max_span,
                hidden,
                Init::Normal(0.1),
            )?,
            p: Linear::new(&params.scope("p"), hidden, 1)?,
        })
    }

    /// The logits of `cells` of the matrix over `sentences`: `[cells, 1]`.
    pub(crate) fn forward(&self, sentences: &Tensor, cells: &[(usize, usize)]) -> Result<Tensor> {
        let column = |pick: fn(&(usize, usize)) -> usize| -> Vec<u32> {
            cells.iter().map(|cell| pick(cell) as u32).collect()
        };
        let rows = |layer: &Linear, ids: Vec<u32>| {
            layer.forward(sentences)?.index_select(&Tensor::new(ids, sentences.device())?, 0)
        };
        let pair =
            (rows(&self.start, column(|cell| cell.0))? + rows(&self.end, column(|cell| cell.1))?)?;
        let hidden = (pair + self.distance.forward(&column(|cell| cell.1 - cell.0))?)?;
        self.p.forward(&gelu(&hidden)?)
    }
}

/// The cells that the mask of the paper's figure 3 leaves, up to `max_span` sentences long.
pub(crate) fn cells(sentences: usize, max_span: usize) -> Vec<(usize, usize)> {
    (0..sentences)
        .flat_map(|start| (start..sentences.min(start + max_span)).map(move |end| (start, end)))
        .collect()
}
