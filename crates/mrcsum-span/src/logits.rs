use mrcsum_core::SpanLabels;
use mrcsum_nn::binary_cross_entropy;
use mrcsum_nn::candle::{Result, Tensor, bail};

/// The head's output for a run of sentences.
pub struct SpanLogits {
    /// `[sentences, 1]`.
    pub(crate) start: Tensor,
    pub(crate) end: Tensor,
    /// `[cells, 1]`, if the head has a span matrix.
    pub(crate) spans: Option<Tensor>,
    /// The first and last sentence of each span.
    pub(crate) cells: Vec<(usize, usize)>,
}

mrcsum_core::opaque_debug!(SpanLogits);

impl SpanLogits {
    /// Equations 10 to 12: the start, end and span cross-entropies, summed over the sentences.
    pub fn loss(&self, labels: &SpanLabels) -> Result<Tensor> {
        let sentences = 0..self.start.elem_count();
        let starts: Vec<f32> =
            sentences.clone().map(|index| labels.is_start(index).into()).collect();
        let ends: Vec<f32> = sentences.map(|index| labels.is_end(index).into()).collect();
        let spans: Vec<f32> =
            self.cells.iter().map(|&(start, end)| labels.is_span(start, end).into()).collect();
        self.cross_entropy(&starts, &ends, &spans)
    }

    /// The loss to expect if each sentence is in the extract by the chance that `targets` gives it.
    pub fn soft_loss(&self, targets: &[f32]) -> Result<Tensor> {
        if targets.len() != self.start.elem_count() {
            bail!("expected {} targets, got {}", self.start.elem_count(), targets.len());
        }
        let is_out = |index: usize| 1.0 - targets.get(index).unwrap_or(&0.0);
        let opens = |index: usize| is_out(index.wrapping_sub(1));
        let sentences = || targets.iter().enumerate();
        let starts: Vec<f32> = sentences().map(|(index, own)| opens(index) * own).collect();
        let ends: Vec<f32> = sentences().map(|(index, own)| own * is_out(index + 1)).collect();
        let span = |&(start, end): &(usize, usize)| {
            opens(start) * targets[start..=end].iter().product::<f32>() * is_out(end + 1)
        };
        self.cross_entropy(&starts, &ends, &self.cells.iter().map(span).collect::<Vec<_>>())
    }

    fn cross_entropy(&self, starts: &[f32], ends: &[f32], spans: &[f32]) -> Result<Tensor> {
        let bounds =
            (binary_cross_entropy(&self.start, starts)? + binary_cross_entropy(&self.end, ends)?)?;
        match &self.spans {
            Some(logits) => bounds + binary_cross_entropy(logits, spans)?,
            None => Ok(bounds),
        }
    }

    /// The probability that each sentence is in the summary.
    ///
    /// Equation 8 keeps the starts and ends that are likelier than not, which is often none, and
    /// cannot obey a length. Here a span counts by its probability, capped by those of its start
    /// and its end. Gold spans never overlap, so a sentence's is the sum over the spans that hold it.
    /// Without a span matrix it is the mean of its start's and its end's.
    pub fn sentence_scores(&self) -> Result<Vec<f32>> {
        let values = |logits: &Tensor| logits.flatten_all()?.to_vec1::<f32>();
        let (starts, ends) = (values(&self.start)?, values(&self.end)?);
        let sigmoid = |logit: f32| 1.0 / (1.0 + (-logit).exp());
        let Some(spans) = &self.spans else {
            let mean = |(start, end)| (sigmoid(start) + sigmoid(end)) / 2.0;
            return Ok(starts.into_iter().zip(ends).map(mean).collect());
        };
        let mut scores = vec![0.0; starts.len()];
        for (&(start, end), span) in self.cells.iter().zip(values(spans)?) {
            // `min` would hide a NaN, which the caller must see.
            let logit = if span.is_nan() { span } else { span.min(starts[start]).min(ends[end]) };
            let probability = sigmoid(logit);
            scores[start..=end].iter_mut().for_each(|score| *score += probability);
        }
        Ok(scores.into_iter().map(|score: f32| score.clamp(0.0, 1.0)).collect())
    }
}
