//! The words and phrases of a document that could be its keywords.

use mrcsum_core::{Document, WordClass};
use mrcsum_text::{Term, Terms, Word};
use rustc_hash::FxHashMap;

/// One spelling of a word or phrase.
pub(crate) struct Candidate {
    pub(crate) text: String,
    /// What its other spellings share with it.
    pub(crate) terms: Vec<usize>,
    count: usize,
}

pub(crate) fn is_candidate(term: &Term) -> bool {
    term.class() == WordClass::Topical
        && (2..=60).contains(&term.stem().len())
        && term.stem().starts_with(char::is_alphabetic)
}

/// The `limit` commonest runs of up to `max_words` such words, in order of appearance.
pub(crate) fn phrases(document: &Document, max_words: usize, limit: usize) -> Vec<Candidate> {
    let terms = Terms::new(document);
    let fits = |word: &Word| is_candidate(&terms.terms()[word.term()]);
    let gap = |a: &Word, b: &Word| &document.text()[a.range().end()..b.range().start()];
    let (mut found, mut places) = (Vec::<Candidate>::new(), FxHashMap::default());
    for words in terms.sentences() {
        for start in 0..words.len() {
            let mut text = String::new();
            for end in (start..words.len()).take(max_words).take_while(|&end| fits(&words[end])) {
                match (end > start).then(|| gap(&words[end - 1], &words[end])) {
                    None | Some("") => {}
                    Some("-") => text.push('-'),
                    // A possessive, a particle or a comma ends the phrase.
                    Some(gap)
                        if !gap.trim().is_empty() || words[end - 1].is_possessive(document) =>
                    {
                        break;
                    }
                    Some(_) => text.push(' '),
                }
                text += &words[end].form(document);
                let place = *places.entry(text.clone()).or_insert(found.len());
                if place == found.len() {
                    let terms = words[start..=end].iter().map(|word| word.term()).collect();
                    found.push(Candidate { text: text.clone(), terms, count: 0 });
                }
                found[place].count += 1;
            }
        }
    }
    let mut found: Vec<_> = found.into_iter().enumerate().collect();
    found.sort_by_key(|(_, candidate)| std::cmp::Reverse(candidate.count));
    found.truncate(limit);
    found.sort_by_key(|&(place, _)| place);
    found.into_iter().map(|(_, candidate)| candidate).collect()
}
