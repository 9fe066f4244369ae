//! What is known of a word apart from any document: its stem, and whether it is a stop word.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use nltk_porter::{Mode, PorterStemmer};
use rustc_hash::{FxHashMap, FxHashSet};

/// Stemming takes most of the time of analysis, and words repeat across documents.
const CACHED_WORDS: usize = 60_000;
/// Longer runs of letters are not words, and would only bloat the cache.
const LONGEST_WORD: usize = 40;

/// Frequent in any news text, and missing from NLTK's list.
const MORE_STOP_WORDS: &str = "said says say also would could may might must shall however although \
    though yet still even ever much many another among within without upon via per etc mr mrs ms \
    can't cannot";

static STEMMER: LazyLock<PorterStemmer> = LazyLock::new(|| PorterStemmer::new(Mode::Nltk));
static STOP_WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    stop_words::get("en").iter().copied().chain(MORE_STOP_WORDS.split_whitespace()).collect()
});

thread_local! {
    static CACHE: RefCell<FxHashMap<Box<str>, Lexeme>> = RefCell::default();
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Lexeme {
    pub(crate) stem: Arc<str>,
    pub(crate) is_stop: bool,
}

/// Looks up a word that is in lower case and NFC.
pub(crate) fn look_up(word: &str) -> Lexeme {
    if word.len() > LONGEST_WORD {
        return Lexeme { stem: word.into(), is_stop: false };
    }
    CACHE.with_borrow_mut(|cache| {
        if let Some(lexeme) = cache.get(word) {
            return lexeme.clone();
        }
        if cache.len() >= CACHED_WORDS {
            cache.clear();
        }
        let lexeme = analyze(word);
        cache.insert(word.into(), lexeme.clone());
        lexeme
    })
}

fn analyze(word: &str) -> Lexeme {
    let base = without_clitic(word);
    let is_stop = STOP_WORDS.contains(word) || STOP_WORDS.contains(base);
    let is_english = base.bytes().all(|byte| byte.is_ascii_lowercase());
    let stem = if is_english && !is_stop { STEMMER.stem(base).into() } else { base.into() };
    Lexeme { stem, is_stop }
}

/// `mayor's` to `mayor`, `we've` to `we`.
pub(crate) fn without_clitic(word: &str) -> &str {
    match word.rsplit_once(['\'', '’']) {
        Some((base, "s" | "S" | "ve" | "ll" | "re" | "d" | "m")) => base,
        _ => word,
    }
}
