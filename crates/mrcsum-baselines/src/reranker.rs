use mrcsum_core::{Document, Error, ErrorKind, Result, Summary};
use mrcsum_encoder::Tuning;
use mrcsum_head::{Context, Encoded, Head, Labels, Needs, Parts, Plan, States, Tables, Windows};
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{OrCompute, Pass};
use mrcsum_rouge::Rouge;
use mrcsum_text::SentenceVectors;
use mrcsum_tstr::{Architecture, Pooling, Tstr, TstrConfig};

use crate::{MatchSum, MatchSumConfig};

/// The sentences of the best candidate score at least this, and all others less.
const CHOSEN_SCORE: f32 = 0.5;
/// That of all the weights that train.
const SCOPE: &str = "matcher";

/// All of MatchSum: a trained BertSumExt, and a [`MatchSum`] that reranks its candidates.
#[derive(Debug)]
pub struct Reranker {
    extractor: Tstr,
    pooling: Pooling,
    head: MatchSum,
}

/// What a [`Reranker`] prepares for a block.
#[derive(Debug)]
pub struct Input {
    document: Windows,
    /// The candidates. In training: the reference, and then the candidates by falling ROUGE.
    texts: Windows,
    /// As sentences counted from the block's first.
    candidates: Vec<Vec<usize>>,
    first_scores: Vec<f32>,
}

impl Reranker {
    /// The document's similarity to each of the texts.
    fn similarities(&self, input: &Input, pass: Pass, states: &States<'_>) -> Result<Tensor> {
        let pool = |encoded: &Encoded<'_>| self.pooling.pool(encoded);
        let sentences = states.vectors(&input.document, pass.at(0), pool)?;
        let mut vectors = states.pool(&input.texts, |index| pass.at(1 + index), pool)?;
        vectors.insert(0, sentences.mean_keepdim(0).or_compute()?);
        Tensor::cat(&vectors, 0).and_then(|all| self.head.similarities(&all)).or_compute()
    }
}

/// The texts in the order that the loss takes them.
fn ranked(reference: &str, candidates: Vec<String>) -> Vec<String> {
    let with_merit = |text: String| {
        let scores = Rouge::new().score(reference, &text);
        (scores.rouge1.f1 + scores.rouge2.f1 + scores.rouge_l.f1, text)
    };
    let mut ranked: Vec<_> = candidates.into_iter().map(with_merit).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    [reference.into()].into_iter().chain(ranked.into_iter().map(|(_, text)| text)).collect()
}

impl Head for Reranker {
    const NAME: &'static str = "matchsum";
    type Settings = (TstrConfig, MatchSumConfig);
    type Input = Input;

    fn read(tables: &Tables) -> Result<Self::Settings> {
        Ok((Tstr::read(tables)?, tables.get(Self::NAME)?))
    }

    fn write((extractor, config): &Self::Settings, tables: &mut Tables) -> Result<()> {
        Tstr::write(extractor, tables)?;
        tables.set(Self::NAME, config)
    }

    fn needs((extractor, config): &Self::Settings, context: &Context) -> Result<Needs> {
        let refuse = |cause| Err(Error::new(ErrorKind::Setting, cause));
        if context.encoder == Some(Tuning::Frozen) && config.adapter.is_none() {
            return refuse(
                "over a frozen encoder, `matchsum` has nothing to train but an `adapter`",
            );
        } else if context.encoder.is_none() || extractor.architecture != Architecture::Bertsumext {
            return refuse("`matchsum` needs an encoder, and tstr.architecture = \"bertsumext\"");
        }
        let mut needs = Tstr::needs(extractor, context)?;
        (needs.second_encoder, needs.reranks) = (Some(SCOPE), Some(CHOSEN_SCORE));
        config.validate().map(|()| needs)
    }

    fn new((extractor, config): &Self::Settings, parts: &Parts) -> Result<Self> {
        let (mut trained, width) = (parts.clone(), parts.encoder_width().unwrap_or_default());
        trained.params = trained.params.with_trainable(false).with_seed(None);
        Ok(Self {
            head: MatchSum::new(&parts.params.scope(SCOPE), config, width)?,
            extractor: Tstr::new(extractor, &trained)?,
            pooling: extractor.pooling,
        })
    }

    fn plan(&self, plan: &mut Plan<'_>) -> Result<Input> {
        let first_scores = plan.scores_of(&self.extractor)?;
        let candidates = self.head.candidates(&first_scores);
        let sentences = &plan.document().sentences()[plan.sentences()];
        let text = |candidate: &Vec<usize>| {
            Vec::from_iter(candidate.iter().map(|&index| sentences[index].text())).join(" ")
        };
        let mut texts: Vec<String> = candidates.iter().map(text).collect();
        if let Some(reference) = plan.reference() {
            texts = ranked(reference, texts);
        }
        let (document, texts) = (plan.read()?, plan.read_texts(&texts)?);
        plan.give_to_second(&document);
        plan.give_to_second(&texts);
        Ok(Input { document, texts, candidates, first_scores })
    }

    fn scores(&self, input: &Input, states: &States<'_>) -> Result<Vec<f32>> {
        let similarities: Vec<f32> =
            self.similarities(input, Pass::INFERENCE, states)?.to_vec1().or_compute()?;
        let best = input.candidates.iter().zip(similarities).max_by(|a, b| a.1.total_cmp(&b.1));
        let mut scores: Vec<f32> =
            input.first_scores.iter().map(|score| score * CHOSEN_SCORE.next_down()).collect();
        for &index in best.into_iter().flat_map(|(candidate, _)| candidate) {
            scores[index] += CHOSEN_SCORE;
        }
        Ok(scores)
    }

    fn loss(&self, input: &Input, _: &Labels, pass: Pass, states: &States<'_>) -> Result<Tensor> {
        self.head.loss(&self.similarities(input, pass, states)?).or_compute()
    }

    fn annotate(
        &self,
        summary: Summary,
        document: &Document,
        vectors: &SentenceVectors,
    ) -> Summary {
        self.extractor.annotate(summary, document, vectors)
    }
}
