use std::sync::Arc;

use mrcsum_core::{Document, TextRange};
use rustc_hash::FxHashMap;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::lexicon::{self, Lexeme};

/// The words of a document, grouped by stem into numbered terms.
///
/// Keywords, topics, features and similarities all start from this, so a document is analyzed once.
pub struct Terms {
    terms: Vec<Term>,
    ids: FxHashMap<Lexeme, usize>,
    words: Vec<Word>,
    /// Where each sentence starts in `words`, and one past the last.
    bounds: Vec<usize>,
}

/// A stem and its count in one document.
#[derive(Clone, Debug)]
pub struct Term {
    stem: Arc<str>,
    is_stop: bool,
    count: usize,
}

/// One occurrence of a term.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    term: usize,
    range: TextRange,
}

impl Terms {
    /// Analyzes the body of `document`. Terms are numbered in order of appearance.
    pub fn new(document: &Document) -> Self {
        let expected = (document.text().len() / 6).min(1 << 16);
        let mut terms = Vec::with_capacity(expected / 2);
        let mut ids = FxHashMap::with_capacity_and_hasher(expected / 2, Default::default());
        let mut words = Vec::with_capacity(expected);
        let mut bounds = vec![0];
        for sentence in document.sentences() {
            let offset = sentence.range().start();
            for_each_word(&document.text()[sentence.range()], |start, end, lexeme| {
                let term = *ids.entry(lexeme).or_insert_with_key(|lexeme| {
                    terms.push(Term {
                        stem: lexeme.stem.clone(),
                        is_stop: lexeme.is_stop,
                        count: 0,
                    });
                    terms.len() - 1
                });
                terms[term].count += 1;
                words.push(Word { term, range: TextRange::new(offset + start, offset + end) });
            });
            bounds.push(words.len());
        }
        Self { terms, ids, words, bounds }
    }

    /// The terms. [`Word::term`] indexes this.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// Every word, in order.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// The words of one sentence.
    pub fn sentence(&self, index: usize) -> &[Word] {
        &self.words[self.bounds[index]..self.bounds[index + 1]]
    }

    /// The words of each sentence.
    pub fn sentences(&self) -> impl ExactSizeIterator<Item = &[Word]> {
        self.bounds.windows(2).map(|bounds| &self.words[bounds[0]..bounds[1]])
    }

    /// The term of each word of some other text, such as a title, where the document has it too.
    pub fn find(&self, text: &str) -> Vec<Option<usize>> {
        let mut found = Vec::new();
        for_each_word(text, |_, _, lexeme| found.push(self.ids.get(&lexeme).copied()));
        found
    }

    /// The distinct terms of a sentence, ascending, without stop words.
    pub fn content(&self, sentence: usize) -> Vec<usize> {
        let terms = self.sentence(sentence).iter().map(|word| word.term);
        let mut content: Vec<usize> = terms.filter(|&term| !self.terms[term].is_stop).collect();
        content.sort_unstable();
        content.dedup();
        content
    }
}

impl Term {
    /// The Porter stem of an English word; otherwise the word in lower case and NFC.
    pub fn stem(&self) -> &str {
        &self.stem
    }

    /// Whether it is an English stop word.
    pub fn is_stop(&self) -> bool {
        self.is_stop
    }

    /// How often it occurs in the document.
    pub fn count(&self) -> usize {
        self.count
    }
}

impl Word {
    /// Its index in [`Terms::terms`].
    pub fn term(self) -> usize {
        self.term
    }

    /// Where it is in [`Document::text`].
    pub fn range(self) -> TextRange {
        self.range
    }

    /// The word as written, in lower case and NFC, without a possessive `'s`.
    pub fn form(self, document: &Document) -> String {
        let mut form = String::new();
        fold(lexicon::without_clitic(&document.text()[self.range]), &mut form);
        form
    }
}

/// Visits the runs of letters and digits, which may hold an apostrophe or a soft hyphen.
fn for_each_word(text: &str, mut visit: impl FnMut(usize, usize, Lexeme)) {
    let is_letter = |c: char| c.is_alphanumeric() || !c.is_ascii() && is_combining_mark(c);
    let mut folded = String::new();
    let mut chars = text.char_indices().peekable();
    while let Some((start, first)) = chars.next() {
        if !first.is_alphanumeric() {
            continue;
        }
        let mut end = start + first.len_utf8();
        while let Some((offset, c)) = chars.next() {
            let joins = matches!(c, '\'' | '’' | '\u{ad}');
            if is_letter(c) {
                end = offset + c.len_utf8();
            } else if !(joins && chars.peek().is_some_and(|&(_, next)| next.is_alphabetic())) {
                break;
            }
        }
        fold(&text[start..end], &mut folded);
        visit(start, end, lexicon::look_up(&folded));
    }
}

fn fold(word: &str, folded: &mut String) {
    folded.clear();
    if word.is_ascii() {
        folded.push_str(word);
        folded.make_ascii_lowercase();
    } else {
        let plain =
            word.chars().filter(|&c| c != '\u{ad}').map(|c| if c == '’' { '\'' } else { c });
        folded.extend(plain.nfkc().flat_map(char::to_lowercase));
    }
}
