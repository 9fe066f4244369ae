use std::sync::Arc;

use mrcsum_core::{Document, KoreanAnalyzer, TextRange, WordClass};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::korean::{KoreanRules, is_hangul, prefix_len};
use crate::language::Language;
use crate::lexicon::{self, Lexeme, Lexicon};
use crate::words::{fold, for_each_word};

/// The words of a document, grouped by stem into numbered terms.
///
/// Keywords, topics, features and similarities all start from this, so a document is analyzed once.
///
/// Its methods panic on the index of a sentence that the document lacks, as a slice does.
pub struct Terms {
    terms: Vec<Term>,
    ids: FxHashMap<Lexeme, usize>,
    words: Vec<Word>,
    /// Where each sentence starts in `words`, and one past the last.
    bounds: Vec<usize>,
    lexicon: Lexicon,
}

mrcsum_core::opaque_debug!(Terms);

/// A stem and its count in one document.
#[derive(Clone, Debug)]
pub struct Term {
    stem: Arc<str>,
    class: WordClass,
    count: usize,
}

/// One occurrence of a term. Its methods may panic if given another document than its own.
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
        let lexicon = Lexicon::new(Language::of(document));
        let mut korean = analyze_korean(document).into_iter();
        for sentence in document.sentences() {
            let (offset, text) = (sentence.range().start(), &document.text()[sentence.range()]);
            for_each_word(text, |start, mut end, word| {
                let lexeme = match is_korean(word).then(|| korean.next()).flatten() {
                    Some((stem, class)) => {
                        // A keyword is shown as the text has it, which must be without its particle.
                        if word.starts_with(&stem) && !stem.is_empty() {
                            end = start + prefix_len(&text[start..end], stem.chars().count());
                        }
                        match is_korean(&stem) || class != WordClass::Topical {
                            true => Lexeme { stem: stem.into(), class },
                            false => lexicon.look_up(&stem),
                        }
                    }
                    None => lexicon.look_up(word),
                };
                let term = *ids.entry(lexeme).or_insert_with_key(|lexeme| {
                    terms.push(Term { stem: lexeme.stem.clone(), class: lexeme.class, count: 0 });
                    terms.len() - 1
                });
                terms[term].count += 1;
                words.push(Word { term, range: TextRange::new(offset + start, offset + end) });
            });
            bounds.push(words.len());
        }
        Self { terms, ids, words, bounds, lexicon }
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
        for_each_word(text, |_, _, word| found.push(self.find_word(word)));
        found
    }

    /// [`Terms::find`] with each word once, and whether it is a stop word.
    pub(crate) fn find_distinct(&self, text: &str) -> Vec<(Option<usize>, bool)> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        for_each_word(text, |_, _, word| {
            let (term, lexeme) = (self.find_word(word), self.lexicon.look_up(word));
            let class = term.map_or(lexeme.class, |term| self.terms[term].class);
            if seen.insert(term.ok_or(lexeme)) {
                found.push((term, class == WordClass::Stop));
            }
        });
        found
    }

    /// A Korean word is that of the longest noun that it starts with.
    fn find_word(&self, word: &str) -> Option<usize> {
        let id = |word: &str| self.ids.get(&self.lexicon.look_up(word)).copied();
        if !is_korean(word) {
            return id(word);
        }
        let stems =
            word.char_indices().skip(1).take(16).map(|(end, _)| (&word[..end], &word[end..]));
        // One syllable is a noun only before what could be a particle.
        let stems = stems.filter(|(stem, rest)| {
            rest.starts_with(is_hangul) && (stem.len() > 3 || rest.len() == 3)
        });
        id(word).or_else(|| stems.filter_map(|(stem, _)| id(stem)).last())
    }

    /// The distinct terms of a sentence, ascending, without stop words.
    pub fn content(&self, sentence: usize) -> Vec<usize> {
        let terms = self.sentence(sentence).iter().map(|word| word.term);
        let mut content: Vec<usize> = terms.filter(|&term| !self.terms[term].is_stop()).collect();
        content.sort_unstable();
        content.dedup();
        content
    }
}

impl Term {
    /// The Porter stem of an English word, a Korean word without its particles or endings, and the
    /// first six letters of a word in another language. It is in lower case and NFC.
    pub fn stem(&self) -> &str {
        &self.stem
    }

    /// What it contributes to the meaning of the text.
    pub fn class(&self) -> WordClass {
        self.class
    }

    /// Whether it is a stop word of the document's language.
    pub fn is_stop(&self) -> bool {
        self.class == WordClass::Stop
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

    /// Where it is in [`Document::text`]. A Korean word's particles are not part of it.
    pub fn range(self) -> TextRange {
        self.range
    }

    /// The word as written, in lower case and NFC, without a possessive `'s`.
    pub fn form(self, document: &Document) -> String {
        let mut form = String::new();
        fold(lexicon::without_clitic(&document.text()[self.range]), &mut form);
        form
    }

    /// Whether it has an ending such as `'s`, which its form lacks.
    pub fn is_possessive(self, document: &Document) -> bool {
        let written = &document.text()[self.range];
        lexicon::without_clitic(written).len() < written.len()
    }
}

fn is_korean(word: &str) -> bool {
    !word.is_ascii() && word.contains(is_hangul)
}

/// The analysis of each Korean word, in order.
fn analyze_korean(document: &Document) -> Vec<(String, WordClass)> {
    let mut words = Vec::new();
    let texts = document.sentences().iter().map(|sentence| &document.text()[sentence.range()]);
    for text in texts.filter(|text| !text.is_ascii()) {
        for_each_word(text, |_, _, word| words.extend(is_korean(word).then(|| word.to_owned())));
    }
    if words.is_empty() {
        return Vec::new();
    }
    let analyzer: &dyn KoreanAnalyzer = document.korean().unwrap_or(&KoreanRules);
    analyzer.analyze(&words.iter().map(String::as_str).collect::<Vec<_>>())
}
