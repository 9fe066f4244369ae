use mrcsum_core::{KoreanAnalyzer, WordClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::endings::{
    before_doubtful_particle, before_sure_particle, before_verbalizer, is_known_noun, is_particle,
    predicate_stem,
};
use super::stop_words::is_stop;

/// The built-in [`KoreanAnalyzer`]. It needs no dictionary, and is approximate.
///
/// It strips particles and endings by their shape. Where a last syllable may be either a particle
/// or the noun's own, as in `만화가`, the other words of the document decide. It does not split
/// compounds, and can take a rare verb form for a noun.
#[derive(Clone, Copy, Debug, Default)]
pub struct KoreanRules;

impl KoreanAnalyzer for KoreanRules {
    fn analyze(&self, words: &[&str]) -> Vec<(String, WordClass)> {
        let distinct: FxHashSet<&str> = words.iter().copied().collect();
        let nouns = (distinct.iter())
            .filter(|word| !is_known_noun(word) && predicate_stem(word).is_none())
            .filter_map(|word| before_verbalizer(word).or_else(|| before_sure_particle(word)))
            .flat_map(|noun| [noun, singular(noun)])
            .collect();
        let evidence = Evidence { nouns, words: &distinct };
        let known: FxHashMap<&str, _> =
            distinct.iter().map(|&word| (word, evidence.analyze(word))).collect();
        words.iter().map(|word| (known[word].0.to_owned(), known[word].1)).collect()
    }
}

struct Evidence<'a> {
    /// What some word of the document shows to be a noun.
    nouns: FxHashSet<&'a str>,
    words: &'a FxHashSet<&'a str>,
}

impl Evidence<'_> {
    fn analyze<'w>(&self, word: &'w str) -> (&'w str, WordClass) {
        if is_stop(word) || is_particle(word) {
            return (word, WordClass::Stop);
        }
        let (stem, class) = self.stem(word);
        // Alone, one syllable is more often a determiner or a counter than a noun.
        let is_stray = stem == word && is_short(word) && !self.nouns.contains(word);
        (stem, if is_stray || is_stop(stem) { WordClass::Stop } else { class })
    }

    fn stem<'w>(&self, word: &'w str) -> (&'w str, WordClass) {
        let noun = |stem| (singular(stem), WordClass::Topical);
        if is_known_noun(word) || self.nouns.contains(word) {
            return noun(word);
        }
        if let Some(stem) = before_verbalizer(word) {
            return noun(stem);
        }
        let sure = before_sure_particle(word);
        if let Some(stem) =
            predicate_stem(word).filter(|_| !sure.is_some_and(|stem| self.nouns.contains(stem)))
        {
            // `결과였다` is a noun and its copula, where `보였다` is a verb.
            let is_copula =
                |stem: &&str| !is_short(stem) && word[stem.len()..].starts_with(['이', '입', '였']);
            return sure.filter(is_copula).map_or((stem, WordClass::Predicate), noun);
        }
        if let Some(stem) = sure {
            return noun(stem);
        }
        let is_seen =
            |stem: &str| self.nouns.contains(stem) || !is_short(stem) && self.words.contains(stem);
        match (before_doubtful_particle(word), word.strip_suffix('다')) {
            (Some((stem, is_likely)), _) if is_seen(stem) || is_likely => noun(stem),
            (_, Some(stem)) if is_seen(stem) => noun(stem),
            (_, Some(stem)) if !stem.is_empty() => (stem, WordClass::Predicate),
            _ => noun(word),
        }
    }
}

fn is_short(stem: &str) -> bool {
    stem.chars().nth(1).is_none()
}

fn singular(noun: &str) -> &str {
    noun.strip_suffix('들').filter(|stem| !is_short(stem)).unwrap_or(noun)
}
