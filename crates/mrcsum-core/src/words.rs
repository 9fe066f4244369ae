//! What counts as a word, and how a Korean one is taken apart.

use std::fmt::Debug;

/// Finds the stems of Korean words, which carry their particles and endings with them.
///
/// The built-in one is approximate. [`Document::with_korean`](crate::Document::with_korean) puts
/// yours in its place for keywords, topics and every summarizer.
pub trait KoreanAnalyzer: Debug + Send + Sync {
    /// The stem and the class of each of `words`: all of a document's words that hold Hangul, in
    /// order, in NFC and lower case. A word that gets no answer is taken whole.
    fn analyze(&self, words: &[&str]) -> Vec<(String, WordClass)>;
}

/// What a word contributes to the meaning of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WordClass {
    /// It can be a keyword. In Korean, that is a noun.
    Topical,
    /// It counts when sentences are compared, but is no keyword: a Korean verb or adjective.
    Predicate,
    /// A stop word.
    Stop,
}

/// Whether `c` is of a script that puts no spaces between words: Thai, Lao, Myanmar, Khmer, kana
/// or Han.
pub fn is_unspaced(c: char) -> bool {
    matches!(
        u32::from(c),
        0x0e00..=0x0eff | 0x1000..=0x109f | 0x1780..=0x17ff | 0x3005 | 0x3040..=0x30ff
            | 0x3400..=0x9fff | 0xf900..=0xfaff | 0xff66..=0xff9f | 0x20000..=0x323af
    )
}

/// Space-separated words. Where there are no spaces each character is one, as in word processors.
pub fn count(text: &str) -> usize {
    let in_run = |run: &str| match run.is_ascii() {
        true => 1,
        false => run.chars().filter(|&c| is_unspaced(c)).count().max(1),
    };
    text.split_whitespace().map(in_run).sum()
}
