//! Which of a sentence's words and word pairs the rest of the document uses too.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{FeatureContext, log, relative_to_best, share};

pub(super) const COUNT: usize = 21;

/// Where a term or a pair of terms occurs in a block.
#[derive(Clone, Copy)]
struct Spread {
    first: usize,
    last: usize,
    sentences: usize,
}

impl Spread {
    fn count<K: std::hash::Hash + Eq>(all: &mut FxHashMap<K, Self>, key: K, sentence: usize) {
        let spread =
            all.entry(key).or_insert(Self { first: sentence, last: sentence, sentences: 1 });
        spread.sentences += usize::from(spread.last != sentence);
        spread.last = sentence;
    }

    /// Grows slowly with the number of other sentences, and no further than in an article.
    fn echo(self) -> f32 {
        log((self.sentences - 1).min(30))
    }
}

pub(super) fn of_block(context: FeatureContext<'_>, block: Range<usize>) -> Vec<[f32; COUNT]> {
    let FeatureContext { terms, vectors, priors, .. } = context;
    let is_stop = |term: usize| terms.terms()[term].is_stop();
    let pairs_of = |index: usize| {
        let pairs = terms.sentence(index).windows(2).map(|pair| (pair[0].term(), pair[1].term()));
        pairs.filter(|&(a, b)| !(is_stop(a) && is_stop(b)))
    };
    let room = 16 * block.len();
    let mut singles = FxHashMap::with_capacity_and_hasher(room, Default::default());
    let mut pairs = FxHashMap::with_capacity_and_hasher(room, Default::default());
    for index in block.clone() {
        vectors.row(index).iter().for_each(|&(term, _)| Spread::count(&mut singles, term, index));
        pairs_of(index).for_each(|pair| Spread::count(&mut pairs, pair, index));
    }

    let lead_end = block.start + 3;
    let mut rows: Vec<_> = block
        .map(|index| {
            let content = vectors.row(index).len() as f32;
            let words = terms.sentence(index).len() as f32;
            let [mut echo, mut recurring, mut new, mut new_echo, mut in_lead] = [0.0; 5];
            let [mut idf, mut rare_echo, mut salience, mut new_salience, mut salient_echo] =
                [0.0; 5];
            let mut dullest = 1.0_f32;
            for &(term, _) in vectors.row(index) {
                let (spread, prior) = (singles[&term], priors[term]);
                echo += spread.echo();
                recurring += f32::from(spread.sentences > 1);
                in_lead += f32::from(spread.first < lead_end.min(index));
                idf += prior.idf;
                rare_echo += prior.idf * spread.echo();
                salience += prior.salience;
                salient_echo += prior.salience * spread.echo();
                dullest = dullest.min(prior.salience);
                if spread.first == index {
                    new += 1.0;
                    new_echo += spread.echo();
                    new_salience += prior.salience;
                }
            }
            let [mut recurring_pairs, mut pair_echo, mut new_pair_echo] = [0.0; 3];
            for spread in pairs_of(index).map(|pair| pairs[&pair]) {
                recurring_pairs += f32::from(spread.sentences > 1);
                pair_echo += spread.echo();
                new_pair_echo += f32::from(spread.first == index) * spread.echo();
            }
            [
                share(echo, words),
                echo.ln_1p(),
                new_echo.ln_1p(),
                share(rare_echo, words),
                share(recurring, content),
                share(new, content),
                share(new_echo, words),
                share(in_lead, content),
                share(idf, content),
                share(salience, content),
                share(salience, words),
                share(new_salience, words),
                share(salient_echo, words),
                if content > 0.0 { dullest } else { 0.0 },
                share(recurring_pairs, words),
                pair_echo.ln_1p(),
                new_pair_echo.ln_1p(),
                0.0,
                0.0,
                0.0,
                0.0,
            ]
        })
        .collect();
    for column in 0..4 {
        relative_to_best(&mut rows, column, COUNT - 4 + column);
    }
    rows
}
