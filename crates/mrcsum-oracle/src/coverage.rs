use mrcsum_rouge::Score;
use rustc_hash::FxHashMap;

/// The n-grams of one order that the chosen sentences cover. Trying a sentence costs only its own.
pub(crate) struct Coverage {
    /// Each sentence's distinct n-grams. Numbers below `in_reference` are the reference's.
    sentences: Vec<Vec<usize>>,
    in_reference: usize,
    is_covered: Vec<bool>,
    covered: usize,
    matches: usize,
}

impl Coverage {
    pub(crate) fn new<'a>(n: usize, reference: &'a [u32], sentences: &'a [Vec<u32>]) -> Self {
        let mut ids: FxHashMap<&[u32], usize> = FxHashMap::default();
        let mut distinct = |tokens: &'a [u32]| {
            let number = |ngram| {
                let next = ids.len();
                *ids.entry(ngram).or_insert(next)
            };
            let mut ngrams: Vec<usize> = tokens.windows(n).map(number).collect();
            ngrams.sort_unstable();
            ngrams.dedup();
            ngrams
        };
        let in_reference = distinct(reference).len();
        let sentences = sentences.iter().map(|tokens| distinct(tokens)).collect();
        Self { sentences, in_reference, is_covered: vec![false; ids.len()], covered: 0, matches: 0 }
    }

    /// The matches and the covered n-grams if `sentence` were added.
    fn counts_with(&self, sentence: usize) -> (usize, usize) {
        let new = self.sentences[sentence].iter().filter(|&&ngram| !self.is_covered[ngram]);
        new.fold((self.matches, self.covered), |(matches, covered), &ngram| {
            (matches + usize::from(ngram < self.in_reference), covered + 1)
        })
    }

    pub(crate) fn f1_with(&self, sentence: usize) -> f64 {
        let (matches, covered) = self.counts_with(sentence);
        Score::from_counts(matches, self.in_reference, covered).f1
    }

    /// Makes `chosen` the only chosen sentences.
    pub(crate) fn set(&mut self, chosen: &[usize]) {
        self.is_covered.fill(false);
        (self.covered, self.matches) = (0, 0);
        chosen.iter().for_each(|&sentence| self.add(sentence));
    }

    pub(crate) fn add(&mut self, sentence: usize) {
        (self.matches, self.covered) = self.counts_with(sentence);
        self.sentences[sentence].iter().for_each(|&ngram| self.is_covered[ngram] = true);
    }
}
