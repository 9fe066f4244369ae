use mrcsum_core::SectionKind;
use mrcsum_nn::binary_cross_entropy;
use mrcsum_nn::candle::{Result, Tensor};

pub(crate) const SECTION_CLASSES: usize = 5;

fn section_class(kind: SectionKind) -> usize {
    match kind {
        SectionKind::Introduction => 0,
        SectionKind::Methods => 1,
        SectionKind::Results => 2,
        SectionKind::Discussion | SectionKind::Conclusion => 3,
        _ => 4,
    }
}

/// The head's output for a run of sentences.
pub struct TstrLogits {
    /// `[sentences, 1]`.
    pub(crate) source: Tensor,
    pub(crate) second: Option<SecondTask>,
    pub(crate) alpha: f64,
}

mrcsum_core::opaque_debug!(TstrLogits);

pub(crate) enum SecondTask {
    /// `[introductory sentences, 1]`.
    Introduction(Tensor),
    /// `[sentences, SECTION_CLASSES]`.
    Sections(Tensor),
}

/// What a head should have said. Targets lie from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct TstrTargets<'a> {
    /// One for each source sentence.
    pub source: &'a [f32],
    /// One for each introductory sentence. Only TSTR reads them.
    pub introduction: &'a [f32],
    /// The kind of each source sentence's section. Only BertSumExtMulti reads them.
    pub sections: &'a [SectionKind],
}

impl TstrLogits {
    /// Equation 5: `alpha` of the source's mean cross-entropy, and the rest of the second task's.
    pub fn loss(&self, targets: TstrTargets<'_>) -> Result<Tensor> {
        let mean = |logits: &Tensor, targets: &[f32]| {
            binary_cross_entropy(logits, targets)? / targets.len() as f64
        };
        let source = mean(&self.source, targets.source)?;
        let second = match &self.second {
            None => return Ok(source),
            Some(SecondTask::Introduction(logits)) => mean(logits, targets.introduction)?,
            Some(SecondTask::Sections(logits)) => {
                let one_hot = |&kind: &SectionKind| {
                    (0..SECTION_CLASSES).map(move |class| f32::from(class == section_class(kind)))
                };
                mean(logits, &targets.sections.iter().flat_map(one_hot).collect::<Vec<_>>())?
            }
        };
        (source * self.alpha)? + (second * (1.0 - self.alpha))?
    }

    /// `p`: each source sentence's probability.
    pub fn sentence_scores(&self) -> Result<Vec<f32>> {
        (self.source.flatten_all()?.neg()?.exp()? + 1.0)?.recip()?.to_vec1()
    }
}
