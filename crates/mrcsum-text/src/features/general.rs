//! The features for any kind of document: its structure, what it keeps returning to, and its kind.

use mrcsum_core::{SectionKind, Turn};
use ndarray::{Array2, Axis, concatenate};

use super::{FeatureContext, any_language, fill_row, flag, log, shape, share};

const PLACE: usize = 14;
const THEMES: usize = 12;
const CUES: usize = 8;
/// Capitals, numbers, punctuation, and the telltale words of an article.
const SHAPE: [usize; 20] =
    [3, 4, 5, 6, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 30, 31];
const KIND: usize = 3;
const OWN: usize = PLACE + THEMES + CUES + SHAPE.len() + KIND;
pub(super) const COUNT: usize = any_language::COUNT + OWN;

/// A term's spread is counted over this many equal stretches of the document.
const STRETCHES: usize = 12;

/// What a sentence that has this stem tends to do: define, state an aim, speak of its document,
/// decide, oblige, conclude, report a change, or hedge.
#[rustfmt::skip]
fn cue(stem: &str) -> Option<usize> {
    Some(match stem {
        "known" | "call" | "defin" | "consist" | "refer" | "locat" | "born" => 0,
        "aim" | "goal" | "purpos" | "intend" | "enabl" | "allow" | "provid" | "design" => 1,
        "propos" | "introduc" | "present" | "paper" | "document" | "report" | "describ" => 2,
        "decid" | "decis" | "agre" | "approv" | "recommend" | "held" | "resolv" => 3,
        "must" | "shall" | "should" | "need" | "requir" => 4,
        "conclud" | "conclus" | "found" | "overal" | "summari" | "main" | "key" => 5,
        "increas" | "decreas" | "rose" | "fell" | "grew" | "expect" | "total" => 6,
        "mayb" | "perhap" | "probabl" | "guess" | "think" | "know" | "mean" | "exampl" => 7,
        _ => return None,
    })
}

pub(super) fn of_document(context: FeatureContext<'_>) -> Array2<f32> {
    let FeatureContext { document, terms, .. } = context;
    let count = document.sentences().len();
    let (places, themes, mut shape) =
        (places(context), Themes::new(context), shape::Shape::new(context));
    let cues = Vec::from_iter(terms.terms().iter().map(|term| cue(term.stem())));
    let headings = document.sections().iter().filter(|section| section.level() > 0).count();
    let kind =
        [log(count.min(2000)), flag(headings > 1), flag(document.turn_of(count / 2).is_some())];
    let mut own = Array2::zeros((count, OWN));
    for (index, place) in places.iter().enumerate() {
        let (shape, mut found) = (shape.of_next_sentence(index), [0.0; CUES]);
        terms
            .sentence(index)
            .iter()
            .filter_map(|word| cues[word.term()])
            .for_each(|cue| found[cue] = 1.0);
        let shape = SHAPE.map(|column| shape[column]);
        fill_row(&mut own, index, &[place, &themes.of_sentence(index), &found, &shape, &kind]);
    }
    let measures = PLACE..PLACE + THEMES;
    any_language::standardize(own.view_mut(), measures.start..OWN - KIND, measures);
    let common = any_language::of_document(context);
    concatenate(Axis(1), &[common.view(), own.view()])
        .expect("both have a row for each sentence")
        .as_standard_layout()
        .into_owned()
}

fn places(context: FeatureContext<'_>) -> Vec<[f32; PLACE]> {
    let FeatureContext { document, terms, vectors, .. } = context;
    let mut rows = Vec::with_capacity(document.sentences().len());
    let mut tops = 0;
    for section in document.sections() {
        let (all, kind) = (section.sentences(), section.kind());
        tops += usize::from(section.level() == 1);
        let heading = section.heading().filter(|_| section.level() > 0).unwrap_or("");
        let mut heading = Vec::from_iter(terms.find(heading).into_iter().flatten().take(32));
        heading.retain(|&term| !terms.terms()[term].is_stop());
        let speaker = |&index: &usize| document.turn_of(index).map(Turn::speaker);
        for turn in Vec::from_iter(all.clone()).chunk_by(|a, b| speaker(a) == speaker(b)) {
            let words: usize = turn.iter().map(|&index| terms.sentence(index).len()).sum();
            let spoken = flag(speaker(&turn[0]).is_some());
            rows.extend(turn.iter().map(|&index| {
                let holds = |term: &&usize| vectors.row(index).iter().any(|(own, _)| own == *term);
                let in_section = index - all.start;
                [
                    spoken * flag(index == turn[0]),
                    spoken * log(turn.len().min(12)),
                    spoken * log(words.min(300) / 10),
                    flag(in_section == 0),
                    log(in_section.min(60)),
                    in_section as f32 / all.len() as f32,
                    log(all.len().min(100)),
                    flag(all.start == 0),
                    1.0 / tops.max(1) as f32,
                    section.level().clamp(1, 3) as f32,
                    share(heading.iter().filter(holds).count() as f32, heading.len() as f32),
                    flag(kind == SectionKind::Introduction),
                    flag(kind == SectionKind::Conclusion),
                    flag(kind == SectionKind::Appendix),
                ]
            }));
        }
    }
    rows
}

/// How much each term is a theme of the whole document, by several measures.
struct Themes<'a> {
    context: FeatureContext<'a>,
    /// By term: the measures, and the first sentence that has it.
    weights: Vec<([f32; 4], usize)>,
}

impl<'a> Themes<'a> {
    fn new(context: FeatureContext<'a>) -> Self {
        let FeatureContext { document, terms, vectors, priors, .. } = context;
        let count = document.sentences().len();
        let mut seen = vec![(0_u16, usize::MAX); terms.terms().len()];
        for index in 0..count {
            for &(term, _) in vectors.row(index) {
                let (stretches, first) = seen[term];
                seen[term] = (stretches | 1 << (STRETCHES * index / count), first.min(index));
            }
        }
        let weights = terms.terms().iter().zip(priors).zip(seen).map(
            |((term, prior), (stretches, first))| {
                let often = (term.count() as f32).ln();
                let spread = stretches.count_ones() as f32 / STRETCHES as f32;
                ([often, spread, often * prior.idf, prior.salience * (1.0 + often)], first)
            },
        );
        Self { context, weights: weights.collect() }
    }

    /// Each measure by the word, in all, and by the word for the terms that it introduces.
    fn of_sentence(&self, index: usize) -> [f32; THEMES] {
        let words = self.context.terms.sentence(index).len().max(10) as f32;
        let mut sums = [[0.0_f32; 2]; 4];
        for &(term, _) in self.context.vectors.row(index) {
            let (weights, first) = self.weights[term];
            for ([all, new], weight) in sums.iter_mut().zip(weights) {
                *all += weight;
                *new += weight * flag(first == index);
            }
        }
        let measures = sums.map(|[all, new]| [all / words, all.ln_1p(), (new / words).sqrt()]);
        std::array::from_fn(|column| measures[column / 3][column % 3])
    }
}
