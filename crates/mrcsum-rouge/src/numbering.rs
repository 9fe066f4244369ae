//! Tokens as numbers, equal where their stems are equal.

use std::cell::Cell;
use std::sync::LazyLock;

use nltk_porter::{Mode, PorterStemmer};
use rustc_hash::FxHashMap;

use crate::Tokenizer;

const CACHED_WORDS: usize = 50_000;

static STEMMER: LazyLock<PorterStemmer> = LazyLock::new(|| PorterStemmer::new(Mode::Nltk));

thread_local! {
    static KNOWN: Cell<Option<Box<Known>>> = const { Cell::new(None) };
}

/// The words that a thread has seen. Most recur, and then cost one look-up and no allocation.
#[derive(Default)]
struct Known {
    /// Each word's and each stem's index in `numbers`.
    words: FxHashMap<Box<str>, usize>,
    stems: FxHashMap<Box<str>, usize>,
    /// A stem's number in the texts at hand.
    numbers: Vec<Option<u32>>,
}

impl Known {
    fn stem(&mut self, stem: &str) -> usize {
        self.stems.get(stem).copied().unwrap_or_else(|| {
            self.stems.insert(stem.into(), self.numbers.len());
            self.numbers.push(None);
            self.numbers.len() - 1
        })
    }

    /// As `rouge-score` stems: by NLTK's Porter, if over 3 characters.
    fn word(&mut self, word: &str) -> usize {
        self.words.get(word).copied().unwrap_or_else(|| {
            let is_stemmed = word.len() > 3 && word.is_ascii();
            let index = if is_stemmed { self.stem(&STEMMER.stem(word)) } else { self.stem(word) };
            self.words.insert(word.into(), index);
            index
        })
    }
}

/// The tokens of each of `texts`, numbered from 0 in order of appearance.
pub(crate) fn number<'a>(
    tokenizer: &dyn Tokenizer,
    stems: bool,
    texts: impl IntoIterator<Item = &'a str>,
) -> Vec<Vec<u32>> {
    let (mut known, mut seen) = (KNOWN.take().unwrap_or_default(), Vec::with_capacity(128));
    let number = |text: &str| {
        let mut tokens = Vec::with_capacity(text.len() / 4);
        tokenizer.tokenize(text, &mut |token| {
            let index = if stems { known.word(token) } else { known.stem(token) };
            tokens.push(*known.numbers[index].get_or_insert_with(|| {
                seen.push(index);
                seen.len() as u32 - 1
            }));
        });
        tokens
    };
    let numbered = texts.into_iter().map(number).collect();
    if known.words.len().max(known.stems.len()) < CACHED_WORDS {
        seen.into_iter().for_each(|index| known.numbers[index] = None);
        KNOWN.set(Some(known));
    }
    numbered
}

#[cfg(test)]
mod tests {
    use super::number;
    use crate::Compatible;

    #[test]
    fn earlier_texts_and_settings_leave_no_trace() {
        let texts = ["Cats ran", "the cat ran"];
        for _ in 0..2 {
            assert_eq!(number(&Compatible, true, texts), [vec![0, 1], vec![2, 0, 1]]);
            assert_eq!(number(&Compatible, false, texts), [vec![0, 1], vec![2, 3, 1]]);
            assert_eq!(number(&Compatible, true, ["ran cats"]), [[0, 1]]);
        }
    }
}
