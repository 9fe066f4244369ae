//! What is known of a word apart from any document: its stem, and whether it is a stop word.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use mrcsum_core::{WordClass, is_unspaced};
use nltk_porter::{Mode, PorterStemmer};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::korean::is_hangul;
use crate::language::Language;

/// Stemming takes most of the time of analysis, and words repeat across documents.
const CACHED_WORDS: usize = 60_000;
/// Longer runs of letters are not words, and are not stemmed.
const LONGEST_WORD: usize = 40;

/// Where no stemmer is at hand, this many letters stand for a word.
const TRUNCATED_STEM: usize = 6;

/// Frequent in any news text, and missing from NLTK's list.
const MORE_STOP_WORDS: &str = "said says say also would could may might must shall however although \
    though yet still even ever much many another among within without upon via per etc mr mrs ms \
    can't cannot";

static STEMMER: LazyLock<PorterStemmer> = LazyLock::new(|| PorterStemmer::new(Mode::Nltk));
static STOP_WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    stop_words::get("en").iter().copied().chain(MORE_STOP_WORDS.split_whitespace()).collect()
});

thread_local! {
    /// By a word's bytes as one number, which is far quicker to compare. Few words are too long.
    static CACHE: RefCell<FxHashMap<u128, Lexeme>> = RefCell::default();
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Lexeme {
    pub(crate) stem: Arc<str>,
    pub(crate) class: WordClass,
}

impl Lexeme {
    fn new(stem: &str, is_stop: bool) -> Self {
        Self {
            stem: stem.into(),
            class: if is_stop { WordClass::Stop } else { WordClass::Topical },
        }
    }
}

/// The words of one language.
pub(crate) struct Lexicon {
    /// `None` for English.
    stop_words: Option<FxHashSet<&'static str>>,
}

impl Lexicon {
    pub(crate) fn new(language: Language) -> Self {
        let Language::Other(stop_words) = language else { return Self { stop_words: None } };
        Self { stop_words: Some(stop_words.iter().copied().collect()) }
    }

    /// Looks up a word that is in lower case and NFC.
    pub(crate) fn look_up(&self, word: &str) -> Lexeme {
        let Some(stop_words) = &self.stop_words else { return english(word) };
        // `l'eau`.
        let word = word
            .split_once('\'')
            .filter(|(article, _)| stop_words.contains(article))
            .map_or(word, |(_, rest)| rest);
        // Japanese writes its particles and endings in hiragana.
        let is_stop = stop_words.contains(word) || word.chars().all(|c| matches!(c, 'ぁ'..='ゟ'));
        let is_whole = word.contains(|c: char| c.is_numeric() || is_unspaced(c) || is_hangul(c));
        let end = word.char_indices().nth(TRUNCATED_STEM).filter(|_| !is_whole && !is_stop);
        Lexeme::new(end.map_or(word, |(end, _)| &word[..end]), is_stop)
    }
}

fn english(word: &str) -> Lexeme {
    if word.len() > LONGEST_WORD {
        return Lexeme::new(word, false);
    }
    if word.len() > size_of::<u128>() {
        return analyze(word);
    }
    let key = word.bytes().fold(0, |key, byte| key << 8 | u128::from(byte));
    CACHE.with_borrow_mut(|cache| {
        if cache.len() >= CACHED_WORDS {
            cache.clear();
        }
        cache.entry(key).or_insert_with(|| analyze(word)).clone()
    })
}

fn analyze(word: &str) -> Lexeme {
    let base = without_clitic(word);
    let is_stop = STOP_WORDS.contains(word) || STOP_WORDS.contains(base);
    let is_english = base.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_english && !is_stop {
        Lexeme::new(&STEMMER.stem(base), false)
    } else {
        Lexeme::new(base, is_stop)
    }
}

/// `mayor's` to `mayor`, `we've` to `we`.
pub(crate) fn without_clitic(word: &str) -> &str {
    match word.rsplit_once(['\'', '’']) {
        Some((base, "s" | "S" | "ve" | "ll" | "re" | "d" | "m")) => base,
        _ => word,
    }
}
