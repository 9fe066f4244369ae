use std::ops::Range;
use std::sync::Arc;

use mrcsum_baselines::{MatchSum, MatchSumConfig};
use mrcsum_core::{Document, Result};
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{Encoder, OrCompute, Params, Pass};
use mrcsum_rouge::Rouge;
use mrcsum_tstr::TstrConfig;
use rayon::prelude::*;

use super::marked::Marked;
use super::tstr::TstrNetwork;
use super::{Block, Encoders, Input, Labels, Network, Prepared, Preprocessor, States};
use crate::folder::ModelConfig;

/// The sentences of the best candidate score at least this, and all others less.
pub(crate) const CHOSEN_SCORE: f32 = 0.5;

/// MatchSum: a trained BertSumExt, and a reranker of its candidates.
pub(super) struct MatchSumNetwork {
    extractor: TstrNetwork,
    encoder: Arc<dyn Encoder>,
    marked: Marked,
    head: MatchSum,
}

impl MatchSumNetwork {
    pub(super) fn new(
        model: &ModelConfig,
        extractor: &TstrConfig,
        config: &MatchSumConfig,
        encoders: Encoders,
        params: &Params,
    ) -> Result<Self> {
        let encoder = encoders.second.clone().unwrap_or_else(|| encoders.source.clone());
        let trained = params.clone().with_trainable(false).with_seed(None);
        Ok(Self {
            head: MatchSum::new(&params.scope("matcher"), config, encoder.width())?,
            marked: Marked::new(model, extractor.pooling, params),
            extractor: TstrNetwork::new(model, extractor, Some(encoders), &trained)?,
            encoder,
        })
    }

    /// The document's similarity to each text that the block has apart.
    fn similarities(&self, block: &Block, pass: Pass, states: States<'_>) -> Result<Tensor> {
        let sentences = self.marked.vectors(block, 0, pass.at(0), states)?;
        let vector = |(index, window)| {
            let states = states(block.windows.len() + index, pass.at(1 + index))?;
            self.marked.pool(window, &states).or_compute()
        };
        let mut vectors: Vec<_> =
            block.apart.par_iter().enumerate().map(vector).collect::<Result<_>>()?;
        vectors.insert(0, sentences.mean_keepdim(0).or_compute()?);
        Tensor::cat(&vectors, 0).and_then(|all| self.head.similarities(&all)).or_compute()
    }
}

fn text_of(candidate: &[usize], block: &Block, document: &Document) -> String {
    let sentences = &document.sentences()[block.sentences.clone()];
    candidate.iter().map(|&index| sentences[index].text()).collect::<Vec<_>>().join(" ")
}

impl Network for MatchSumNetwork {
    fn block(
        &self,
        preprocessor: &Preprocessor,
        document: &Document,
        prepared: &Prepared,
        sentences: Range<usize>,
    ) -> Result<Block> {
        let block = self.extractor.block(preprocessor, document, prepared, sentences)?;
        let inputs = self.extractor.inputs(&block)?;
        let first_scores =
            self.extractor.scores(&block, &|index, pass| inputs[index].encode(pass))?;
        let candidates = self.head.candidates(&first_scores);
        let window = |candidate: &Vec<usize>| {
            self.marked.single(&*self.encoder, &text_of(candidate, &block, document))
        };
        let apart = candidates.iter().map(window).collect::<Result<_>>()?;
        Ok(Block { apart, candidates, first_scores, ..block })
    }

    /// Orders the texts as the loss takes them: the reference, then the candidates by ROUGE.
    fn teach(&self, block: &mut Block, document: &Document, reference: &str) -> Result<()> {
        let merit = |candidate: &Vec<usize>| {
            let scores = Rouge::new().score(reference, &text_of(candidate, block, document));
            scores.rouge1.f1 + scores.rouge2.f1 + scores.rouge_l.f1
        };
        let mut ranked: Vec<_> = block.candidates.iter().map(merit).zip(&block.apart).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let reference = self.marked.single(&*self.encoder, reference)?;
        let candidates = ranked.into_iter().map(|(_, window)| window.clone());
        block.apart = [reference].into_iter().chain(candidates).collect();
        Ok(())
    }

    fn inputs(&self, block: &Block) -> Result<Vec<Input<'_>>> {
        Ok(block.inputs(&*self.encoder))
    }

    fn scores(&self, block: &Block, states: States<'_>) -> Result<Vec<f32>> {
        let similarities: Vec<f32> =
            self.similarities(block, Pass::INFERENCE, states)?.to_vec1().or_compute()?;
        let best = block.candidates.iter().zip(similarities).max_by(|a, b| a.1.total_cmp(&b.1));
        let mut scores: Vec<f32> =
            block.first_scores.iter().map(|score| score * CHOSEN_SCORE.next_down()).collect();
        for &index in best.into_iter().flat_map(|(candidate, _)| candidate) {
            scores[index] += CHOSEN_SCORE;
        }
        Ok(scores)
    }

    fn loss(&self, block: &Block, _: &Labels, pass: Pass, states: States<'_>) -> Result<Tensor> {
        self.head.loss(&self.similarities(block, pass, states)?).or_compute()
    }
}
