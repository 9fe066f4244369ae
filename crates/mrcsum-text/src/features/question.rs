//! How a sentence matches a question: by itself, through its neighbours, and through the sentences
//! that match best, which a question of two hops needs.

use ndarray::Array2;
use rustc_hash::FxHashSet;

use super::{FeatureContext, fill_row, flag, log, share};
use crate::{Matches, Word};

pub(super) const COUNT: usize = 23;
/// The best matches that may lead on to another sentence.
const LEADS: usize = 4;
/// A sentence's subject is taken to be the content words among this many first ones.
const OPENING: usize = 4;

pub(super) fn of_document(context: FeatureContext<'_>) -> Array2<f32> {
    let question = context.title.unwrap_or("");
    let matches = Matches::new(context.terms, question);
    let (scores, count) = (matches.bm25(), context.document.sentences().len());
    let mut order: Vec<usize> = (0..count).filter(|&index| scores[index] > 0.0).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let mut ranks = vec![0.0; count];
    order.iter().zip(1..).for_each(|(&index, rank)| ranks[index] = 1.0 / rank as f32);
    let best = order.first().copied();
    let relative = |index: usize| {
        share(scores.get(index).copied().unwrap_or(0.0), best.map_or(0.0, |best| scores[best]))
    };
    let asked = Asked::new(context, question);

    let mut features = Array2::zeros((count, COUNT));
    for index in 0..count {
        let around = |reach: usize| index.saturating_sub(reach)..count.min(index + reach + 1);
        let leads = || order.iter().copied().take(LEADS).filter(|&lead| lead != index);
        let through = |link: &dyn Fn(usize) -> f32| {
            leads().map(|lead| relative(lead) * link(lead)).fold(0.0, f32::max)
        };
        let own = [
            scores[index],
            relative(index),
            ranks[index],
            matches.coverage(index),
            asked.pairs_in(index),
            asked.share_of(asked.content(index)),
            asked.share_of(asked.subject(index)),
            log(context.terms.sentence(index).len().min(100)),
        ];
        let near = [
            relative(index.wrapping_sub(1)),
            relative(index.wrapping_sub(2)),
            relative(index + 1),
            relative(index + 2),
            matches.coverage_of(around(1), None),
            matches.coverage_of(around(3), None),
            best.map_or(0.0, |best| 1.0 / (1 + best.abs_diff(index)) as f32),
            flag(index == 0),
        ];
        let hops = [
            matches.coverage_of(index..index + 1, best),
            through(&|lead| matches.coverage_of(index..index + 1, Some(lead))),
            through(&|lead| asked.new_weight(index, lead)),
            through(&|lead| asked.share_in(asked.subject(index), lead)),
            through(&|lead| asked.share_in(asked.subject(lead), index)),
            through(&|lead| flag(lead.abs_diff(index) > 2) * asked.new_weight(index, lead)),
            log(count.min(200)),
        ];
        fill_row(&mut features, index, &[&own, &near, &hops]);
    }
    features
}

/// A question's terms, beside its document.
struct Asked<'a> {
    context: FeatureContext<'a>,
    terms: FxHashSet<usize>,
    pairs: FxHashSet<[usize; 2]>,
    words: usize,
}

impl<'a> Asked<'a> {
    fn new(context: FeatureContext<'a>, question: &str) -> Self {
        let found = context.terms.find(question);
        Self {
            context,
            terms: found.iter().flatten().copied().collect(),
            pairs: found.windows(2).filter_map(|pair| Some([pair[0]?, pair[1]?])).collect(),
            words: found.len(),
        }
    }

    /// The share of the question's pairs of words that a sentence has.
    fn pairs_in(&self, sentence: usize) -> f32 {
        let pairs = self.context.terms.sentence(sentence).windows(2);
        let pairs = pairs.map(|pair| [pair[0].term(), pair[1].term()]);
        let found: FxHashSet<_> = pairs.filter(|pair| self.pairs.contains(pair)).collect();
        share(found.len() as f32, self.words.saturating_sub(1) as f32)
    }

    /// A sentence's content terms and their TF-IDF weights.
    fn content(&self, sentence: usize) -> impl Iterator<Item = (usize, f32)> {
        self.context.vectors.row(sentence).iter().copied()
    }

    fn subject(&self, sentence: usize) -> impl Iterator<Item = (usize, f32)> {
        let words: &[Word] = self.context.terms.sentence(sentence);
        let opens = move |term| words.iter().take(OPENING).any(|word| word.term() == term);
        self.content(sentence).filter(move |&(term, _)| opens(term))
    }

    fn share_of(&self, terms: impl Iterator<Item = (usize, f32)>) -> f32 {
        weighted_share(terms, |term| self.terms.contains(&term))
    }

    /// The share of `terms` that `sentence` has and the question does not.
    fn share_in(&self, terms: impl Iterator<Item = (usize, f32)>, sentence: usize) -> f32 {
        weighted_share(terms, |term| self.new_in(sentence, term).is_some())
    }

    /// The cosine of two sentences, without the question's terms.
    fn new_weight(&self, a: usize, b: usize) -> f32 {
        self.content(a).filter_map(|(term, weight)| Some(weight * self.new_in(b, term)?)).sum()
    }

    fn new_in(&self, sentence: usize, term: usize) -> Option<f32> {
        let row = self.context.vectors.row(sentence);
        let at = row.binary_search_by_key(&term, |&(term, _)| term).ok()?;
        (!self.terms.contains(&term)).then(|| row[at].1)
    }
}

fn weighted_share(
    terms: impl Iterator<Item = (usize, f32)>,
    counts: impl Fn(usize) -> bool,
) -> f32 {
    let add = |(part, whole), (term, weight)| (part + flag(counts(term)) * weight, whole + weight);
    let (part, whole) = terms.fold((0.0, 0.0), add);
    share(part, whole)
}
