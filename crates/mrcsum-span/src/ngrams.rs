//! The features and targets of a [`TokenScorer`], from the n-grams that end with each token.

use mrcsum_encoder::Window;
use ndarray::Array2;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tokens::TokenScorer;

const ORDERS: usize = TokenScorer::ORDERS;
/// An article rarely passes these, and a book would take the features far beyond what was trained on.
const MOST_REPEATS: [usize; ORDERS] = [64, 12, 6];
const MOST_SENTENCES: usize = 40;
const MOST_TOKENS: usize = 2500;

fn all(tokens: &[u32]) -> impl Iterator<Item = &[u32]> {
    (1..=ORDERS).flat_map(|n| tokens.windows(n))
}

/// The n-gram that ends at `index`.
fn ending(tokens: &[u32], index: usize, n: usize) -> Option<&[u32]> {
    tokens.get((index + 1).checked_sub(n)?..=index)
}

/// Each sentence, or piece of one: its number, where it starts in the window, and its tokens.
fn pieces(window: &Window) -> impl Iterator<Item = (usize, usize, &[u32])> {
    (window.sentences().iter().zip(window.pieces()))
        .map(|(&sentence, piece)| (sentence, piece.start, &window.tokens()[piece.clone()]))
}

/// For each window, a row of [`TokenScorer::FEATURES`] for each token, 0 outside the sentences.
/// They tell what one window cannot: how often and how early the document has the same words.
///
/// The `skipped` windows count too. Stored models depend on these values.
pub(crate) fn features(windows: &[Window], skipped: &[Window]) -> Vec<Array2<f32>> {
    // An n-gram's count, and the first sentence that has it.
    let (mut seen, mut total) = (FxHashMap::<&[u32], (usize, usize)>::default(), 0);
    for (sentence, _, tokens) in windows.iter().chain(skipped).flat_map(pieces) {
        all(tokens).for_each(|ngram| seen.entry(ngram).or_insert((0, sentence)).0 += 1);
        total += tokens.len();
    }
    let log = |count: usize| (count.max(1) as f32).ln();
    let place = |sentence: usize| log(MOST_SENTENCES.min(1 + sentence)) - 1.5;
    let of_window = |window: &Window| {
        let query = &window.tokens()[window.query()];
        let mut rows = vec![[0.0; TokenScorer::FEATURES]; window.tokens().len()];
        for (sentence, start, tokens) in pieces(window) {
            for (index, row) in rows[start..].iter_mut().take(tokens.len()).enumerate() {
                let find = |end, n: usize| {
                    let (count, first) =
                        ending(tokens, end, n).map_or((1, sentence), |one| seen[one]);
                    (count.min(MOST_REPEATS[n - 1]), first)
                };
                let (word, pair) = (find(index, 1), find(index, 2));
                *row = [
                    1.0,
                    log(word.0) - 1.0,
                    2.0 * log(pair.0),
                    2.0 * log(find(index, 3).0),
                    2.0 * log(find(index + 1, 2).0),
                    place(sentence),
                    place(word.1),
                    place(pair.1),
                    query.contains(&tokens[index]).into(),
                    log(tokens.len()) - 3.3,
                    index as f32 / tokens.len() as f32 - 0.5,
                    log(total.min(MOST_TOKENS)) - 6.5,
                ];
            }
        }
        Array2::from(rows)
    };
    windows.iter().map(of_window).collect()
}

/// For each window, whether the `reference` has each n-gram that ends with each token.
pub(crate) fn targets(windows: &[Window], reference: &[u32]) -> Vec<Vec<f32>> {
    let wanted: FxHashSet<&[u32]> = all(reference).collect();
    let of_window = |window: &Window| {
        let is_wanted =
            |index, n| ending(window.tokens(), index, n).is_some_and(|one| wanted.contains(one));
        (0..window.tokens().len())
            .flat_map(|index| (1..=ORDERS).map(move |n| is_wanted(index, n).into()))
            .collect()
    };
    windows.iter().map(of_window).collect()
}

#[cfg(test)]
mod tests {
    use mrcsum_encoder::WindowPlanner;
    use mrcsum_nn::Markers;

    use super::*;

    /// Two windows, each `[CLS] 7 [SEP]`, a sentence and a `[SEP]`.
    fn windows() -> Vec<Window> {
        let planner = WindowPlanner::new(Markers::new(1, 2, None), &[7], 16);
        planner.plan(&[vec![5, 6, 7, 20, 21, 22, 23], vec![8, 5, 6, 30, 31, 32, 33]])
    }

    #[test]
    fn a_token_is_wanted_with_each_ngram_that_the_reference_has() {
        let targets = targets(&windows(), &[5, 6, 7, 8]);
        assert_eq!(targets[0][9..21], [1., 0., 0., 1., 1., 0., 1., 1., 1., 0., 0., 0.]);
        assert_eq!(targets[1][9..18], [1., 0., 0., 1., 0., 0., 1., 1., 0.]);
    }

    /// The 6 of the second window: it and `5 6` occur twice, first in sentence 0.
    #[test]
    fn features_count_across_windows_as_worked_by_hand() {
        let features = features(&windows(), &[]);
        assert_eq!(super::features(&windows()[..1], &windows()[1..]), features[..1]);
        let rows: Vec<_> = features[1].outer_iter().map(|row| row.to_vec()).collect();
        let [two, seven, all] = [2.0, 7.0, 14.0].map(f32::ln);
        assert_eq!(rows[5][..9], [1.0, two - 1.0, 2.0 * two, 0.0, 0.0, two - 1.5, -1.5, -1.5, 0.0]);
        assert_eq!(rows[5][9..], [seven - 3.3, 2.0 / 7.0 - 0.5, all - 6.5]);
        assert_eq!(rows[1], [0.0; TokenScorer::FEATURES]);
    }
}
