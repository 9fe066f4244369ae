use std::ops::Range;

use mrcsum_core::{Document, Error, ErrorKind, Result, SectionKind, Summary};
use mrcsum_head::{Context, Head, Labels, Needs, Parts, Plan, States, Windows};
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{OrCompute, Pass};
use mrcsum_text::{FeatureSet, SentenceVectors};

use crate::{
    Architecture, Pooling, Sentences, TstrConfig, TstrHead, TstrInputs, TstrLogits, TstrTargets,
};

/// TSTR or one of its baselines, from a paper to scores.
#[derive(Debug)]
pub struct Tstr {
    head: TstrHead,
    config: TstrConfig,
    has_encoder: bool,
}

/// What [`Tstr`] prepares for a block.
#[derive(Debug)]
pub struct Input {
    source: Run,
    /// It has no windows where its vectors can be taken from the source's.
    introduction: Option<Run>,
    sections: Vec<SectionKind>,
}

#[derive(Debug)]
struct Run {
    sentences: Range<usize>,
    windows: Option<Windows>,
    features: Option<Tensor>,
}

impl Run {
    fn new(plan: &Plan<'_>, sentences: Range<usize>, windows: Option<Windows>) -> Result<Self> {
        Ok(Self { features: plan.features(sentences.clone())?, sentences, windows })
    }
}

impl Tstr {
    /// `BertSum(x)` of equations 1 and 2, if the run has windows.
    fn vectors(&self, run: &Run, pass: Pass, states: &States<'_>) -> Result<Option<Tensor>> {
        let pool =
            |windows| states.vectors(windows, pass, |encoded| self.config.pooling.pool(encoded));
        run.windows.as_ref().map(pool).transpose()
    }

    fn forward(&self, input: &Input, pass: Pass, states: &States<'_>) -> Result<TstrLogits> {
        let vectors = self.vectors(&input.source, pass.at(1), states)?;
        let introduce = |run: &Run| {
            let vectors = match (self.vectors(run, pass.at(2), states)?, &vectors) {
                (None, Some(all)) => {
                    let first = run.sentences.start - input.source.sentences.start;
                    Some(all.narrow(0, first, run.sentences.len()).or_compute()?)
                }
                (own, _) => own,
            };
            Ok(Sentences { vectors, features: run.features.clone() })
        };
        let introduction = input.introduction.as_ref().map(introduce).transpose()?;
        let source = Sentences { vectors, features: input.source.features.clone() };
        self.head.forward(&source, introduction.as_ref(), pass.at(0)).or_compute()
    }

    fn plan_introduction(&self, plan: &mut Plan<'_>, sentences: Range<usize>) -> Result<Run> {
        let is_within =
            plan.sentences().start <= sentences.start && sentences.end <= plan.sentences().end;
        let mut windows = None;
        if self.has_encoder && !(self.config.shared_encoder && is_within) {
            let own = windows.insert(plan.read_sentences(sentences.clone())?);
            plan.give_to_second(own);
        }
        Run::new(plan, sentences, windows)
    }
}

impl Head for Tstr {
    const NAME: &'static str = "tstr";
    type Settings = TstrConfig;
    type Input = Input;

    fn needs(config: &TstrConfig, context: &Context) -> Result<Needs> {
        config.validate(context.encoder.is_some())?;
        if context.limits_windows && config.architecture != Architecture::Bertsumext {
            let cause = "max_windows is a setting of MRCSum, SideNet and BertSumExt, not of TSTR";
            return Err(Error::new(ErrorKind::Setting, cause));
        }
        if context.running_text && config.pooling == Pooling::Marker {
            let cause = "encoder.running_text has no markers to pool: set tstr.pooling = \"mean\"";
            return Err(Error::new(ErrorKind::Setting, cause));
        }
        let mut needs = Needs::default();
        needs.features = config.surface_features.then_some(FeatureSet::Paper);
        let is_apart = config.architecture == Architecture::Tstr && !config.shared_encoder;
        needs.second_encoder = is_apart.then_some("introduction");
        Ok(needs)
    }

    fn new(config: &TstrConfig, parts: &Parts) -> Result<Self> {
        let inputs =
            TstrInputs { encoder: parts.encoder_width(), features: FeatureSet::Paper.count() };
        let head = TstrHead::new(&parts.params, config, inputs)?;
        Ok(Self { head, config: config.clone(), has_encoder: inputs.encoder.is_some() })
    }

    fn blocks(&self, document: &Document) -> Vec<Range<usize>> {
        match self.config.architecture {
            Architecture::BertsumextIntro => vec![document.introduction().sentences],
            _ => document.blocks().collect(),
        }
    }

    fn plan(&self, plan: &mut Plan<'_>) -> Result<Input> {
        let windows = self.has_encoder.then(|| plan.read()).transpose()?;
        let source = Run::new(plan, plan.sentences(), windows)?;
        let (document, architecture) = (plan.document(), self.config.architecture);
        let sections =
            plan.sentences().filter_map(|index| Some(document.section_of(index)?.kind())).collect();
        let found = document.introduction();
        if let (Architecture::Tstr | Architecture::BertsumextIntro, Some(warning)) =
            (architecture, found.warning)
        {
            plan.warn(warning);
        }
        let introduction = (architecture == Architecture::Tstr)
            .then(|| self.plan_introduction(plan, found.sentences));
        Ok(Input { source, introduction: introduction.transpose()?, sections })
    }

    fn scores(&self, input: &Input, states: &States<'_>) -> Result<Vec<f32>> {
        self.forward(input, Pass::INFERENCE, states)?.sentence_scores().or_compute()
    }

    fn loss(
        &self,
        input: &Input,
        labels: &Labels,
        pass: Pass,
        states: &States<'_>,
    ) -> Result<Tensor> {
        let introduction = input.introduction.as_ref().map_or(0..0, |run| run.sentences.clone());
        let targets = TstrTargets {
            source: labels.targets(states.sentences()),
            introduction: labels.targets(introduction),
            sections: &input.sections,
        };
        self.forward(input, pass, states)?.loss(targets).or_compute()
    }

    /// Gives each selected detail the introductory sentence that it is most like, by TF-IDF cosine.
    fn annotate(
        &self,
        summary: Summary,
        document: &Document,
        vectors: &SentenceVectors,
    ) -> Summary {
        let introduction = document.introduction().sentences;
        summary.with_supports(|detail| {
            let cosines =
                introduction.clone().rev().map(|index| (index, vectors.cosine(detail, index)));
            let closest = cosines.max_by(|a, b| a.1.total_cmp(&b.1));
            closest
                .filter(|&(_, cosine)| cosine > 0.0 && !introduction.contains(&detail))
                .map(|(index, _)| index)
        })
    }
}
