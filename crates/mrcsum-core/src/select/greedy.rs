//! Taking the best remaining sentence until a length is reached.

use std::collections::{BinaryHeap, HashMap, HashSet};
use std::iter::successors;

use super::{Candidate, Coverage, Selector, Tier};
use crate::budget::Budget;
use crate::{BLOCK_SENTENCES, FreeLength, Length, Result, Sentence};

/// A sentence this similar to a chosen one says the same thing, and is taken only as a last resort.
const NEAR_REPEAT: f32 = 0.85;
/// The most antecedents that one sentence brings.
const BROUGHT: usize = 2;
/// The share of its worth that a sentence keeps without its antecedent, in the last place, where it
/// can bring none: by its score, and under coverage, whose worths differ less. At 0, two-sentence
/// summaries of news lose over 0.2 ROUGE-1.
const ALONE: [f32; 2] = [0.7, 0.9];

pub(super) struct Greedy<'a> {
    selector: &'a Selector<'a>,
    /// Any length, as a free one. Its `min_words` are those that are still lacking.
    wanted: FreeLength,
    budget: Budget<'a>,
    coverage: Option<Coverage>,
    queue: BinaryHeap<Candidate>,
    chosen: Vec<usize>,
    texts: HashSet<&'a str>,
    /// Where each block ends, and its chosen sentences that others are compared with.
    blocks: Vec<(usize, Vec<usize>)>,
    /// By antecedent, the sentences that get their own score back once it is chosen.
    waiting: HashMap<usize, Vec<Candidate>>,
}

impl<'a> Greedy<'a> {
    pub(super) fn new(
        selector: &'a Selector<'a>,
        length: Length,
        coverage: Option<Coverage>,
    ) -> Result<Self> {
        let document = selector.document;
        let mut wanted = FreeLength::new(1, usize::MAX, f32::NEG_INFINITY);
        let budget = match length {
            Length::Auto => {
                let words = || document.sentences().iter().map(Sentence::word_count);
                wanted = selector.free;
                wanted.min_words = wanted.min_words.min(words().sum::<usize>() / 2);
                // A free length never comes out empty for want of room.
                let shortest = words().filter(|&words| words > 0).min().unwrap_or(0);
                Budget::words(document, wanted.max_words.max(shortest))
            }
            Length::Words(words) => Budget::words(document, words),
            Length::Tokens(tokens) => Budget::tokens(document, tokens)?,
            fixed => {
                wanted.min = fixed.sentences_of(document.sentences().len()).unwrap_or(1);
                wanted.max = wanted.min;
                Budget::words(document, usize::MAX)
            }
        };
        // Joined documents repeat each other wherever they stand.
        let blocks = match document.passages() {
            [] => document.blocks().map(|block| (block.end, Vec::new())).collect(),
            _ => vec![(usize::MAX, Vec::new())],
        };
        let (chosen, texts, waiting) = Default::default();
        let weighed = |one: Candidate| Candidate { worth: worth(coverage.as_ref(), &one), ..one };
        let queue = selector.candidates().map(weighed).collect();
        Ok(Self { selector, wanted, budget, coverage, queue, chosen, texts, blocks, waiting })
    }

    pub(super) fn run(mut self) -> Result<Vec<usize>> {
        let mut skips = self.selector.skips;
        while self.chosen.len() < self.wanted.max {
            let is_last = self.chosen.len() + 1 == self.wanted.max;
            if is_last {
                self.queue.extend(self.waiting.drain().flat_map(|(_, all)| all));
            }
            let Some(mut best) = self.queue.pop() else { break };
            if self.is_said(best.index) {
                continue;
            }
            if !self.budget.fits([self.sentence(best.index)])? {
                skips |= self.chosen.is_empty();
                if skips {
                    continue;
                }
                break;
            }
            // Penalties only grow, so a candidate needs updating only when it comes out on top.
            let mut brought = self.lacking(&best);
            let mut share = 1.0;
            if is_last && !brought.is_empty() {
                (brought, share) = (Vec::new(), ALONE[usize::from(self.coverage.is_some())]);
            }
            if self.penalize(&mut best, share) || self.group(&mut best, &brought)? {
                self.queue.push(best);
                continue;
            }
            let is_wanted = best.score >= self.wanted.threshold || self.wanted.min_words > 0;
            if self.chosen.len() >= self.wanted.min && !(is_wanted && best.tier == Tier::Sound) {
                break;
            }
            brought.into_iter().chain([best.index]).try_for_each(|index| self.take(index))?;
        }
        if self.chosen.is_empty() { Err(self.budget.too_small()) } else { Ok(self.chosen) }
    }

    fn sentence(&self, index: usize) -> &'a Sentence {
        &self.selector.document.sentences()[index]
    }

    fn is_said(&self, index: usize) -> bool {
        self.texts.contains(self.sentence(index).text())
    }

    fn block_of(&self, index: usize) -> usize {
        self.blocks.partition_point(|&(end, _)| end <= index)
    }

    fn take(&mut self, index: usize) -> Result<()> {
        if !self.texts.insert(self.sentence(index).text()) {
            return Ok(());
        }
        let cost = self.budget.spend(self.sentence(index))?;
        self.wanted.min_words = self.wanted.min_words.saturating_sub(cost);
        self.chosen.push(index);
        if let Some(coverage) = &mut self.coverage {
            coverage.take(index);
        }
        let block = self.block_of(index);
        let compared = &mut self.blocks[block].1;
        compared.extend((compared.len() < BLOCK_SENTENCES).then_some(index));
        self.queue.extend(self.waiting.remove(&index).into_iter().flatten());
        Ok(())
    }

    /// Compares `candidate` with the chosen sentences that are new to it, and leaves it at most that
    /// `share` of its worth. Tells if it has sunk.
    fn penalize(&self, candidate: &mut Candidate, share: f32) -> bool {
        let before = *candidate;
        let compared = &self.blocks[self.block_of(candidate.index)].1;
        if let Some((weight, similarity)) = self.selector.redundancy {
            for &other in &compared[candidate.compared..] {
                let similarity = similarity(candidate.index, other);
                let penalized = self.selector.scores[candidate.index] * (1.0 - weight * similarity);
                candidate.score = candidate.score.min(penalized);
                if similarity >= NEAR_REPEAT {
                    candidate.tier = Tier::LastResort;
                }
            }
        }
        candidate.compared = compared.len();
        candidate.worth = candidate.worth.min(share * worth(self.coverage.as_ref(), candidate));
        *candidate < before
    }

    /// The antecedents that `candidate` would have to bring, the nearest first, and one more if
    /// they are too many.
    fn lacking(&self, candidate: &Candidate) -> Vec<usize> {
        let antecedent = |&index: &usize| {
            let mut all = self.selector.antecedents.get(index)?.clone();
            let last = all.clone().next_back().filter(|&last| last < index)?;
            (!all.any(|before| self.is_said(before))).then_some(last)
        };
        let nearest = antecedent(&candidate.index).filter(|_| candidate.tier == Tier::Sound);
        successors(nearest, antecedent).take(BROUGHT + 1).collect()
    }

    /// Makes `candidate` stand for itself and those that it has `brought`. Tells if it had to change.
    fn group(&mut self, candidate: &mut Candidate, brought: &[usize]) -> Result<bool> {
        if brought.is_empty() {
            return Ok(false);
        }
        let before = (candidate.tier, candidate.is_grouped);
        let unweighed = |&one| Candidate { worth: f32::INFINITY, ..self.selector.candidate(one) };
        let mut others = Vec::from_iter(brought.iter().map(unweighed));
        others.iter_mut().for_each(|other| _ = self.penalize(other, 1.0));
        let all = brought.iter().chain([&candidate.index]).map(|&index| self.sentence(index));
        let is_possible = brought.len() <= BROUGHT
            && self.chosen.len() + brought.len() < self.wanted.max
            && others.iter().all(|other| other.tier == Tier::Sound)
            && self.budget.fits(all)?;
        if !candidate.is_grouped {
            for before in self.selector.antecedents[candidate.index].clone() {
                self.waiting.entry(before).or_default().push(*candidate);
            }
            let sum = others.iter().map(|other| other.worth).sum::<f32>() + candidate.worth;
            candidate.worth = candidate.worth.min(sum / (brought.len() + 1) as f32);
            candidate.is_grouped = true;
        }
        if !is_possible {
            candidate.tier = Tier::Dangling;
        }
        Ok(before != (candidate.tier, candidate.is_grouped))
    }
}

fn worth(coverage: Option<&Coverage>, &Candidate { index, score, .. }: &Candidate) -> f32 {
    coverage.map_or(score, |coverage| coverage.worth(index, score))
}
