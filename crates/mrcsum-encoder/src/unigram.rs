//! SentencePiece's unigram model (Kudo, 2018), as XLM-R's heirs have it.
//!
//! `tokenizers` takes most of a second to make a trie of their 250,000 pieces. This needs only a hash
//! map, and leaves normalizing and splitting to that crate.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use tokenizers::{
    NormalizedString, Normalizer, NormalizerWrapper, OffsetReferential, OffsetType,
    PreTokenizedString, PreTokenizer, PreTokenizerWrapper,
};

/// A letter outside the vocabulary is this much less likely than the rarest piece.
const UNKNOWN_PENALTY: f64 = 10.0;

#[derive(Deserialize)]
struct File {
    added_tokens: Vec<Added>,
    normalizer: Option<NormalizerWrapper>,
    pre_tokenizer: PreTokenizerWrapper,
    model: Model,
}

#[derive(Deserialize)]
struct Added {
    special: bool,
}

#[derive(Deserialize)]
struct Model {
    unk_id: u32,
    #[serde(default)]
    byte_fallback: bool,
    vocab: Vec<(Box<str>, f64)>,
}

pub(crate) struct Unigram {
    normalizer: Option<NormalizerWrapper>,
    splitter: PreTokenizerWrapper,
    /// Each piece's id and log-probability.
    pieces: FxHashMap<Box<str>, (u32, f64)>,
    unknown: (u32, f64),
    /// In bytes.
    longest: usize,
}

impl Unigram {
    /// The tokenizer in `json`, if that is a unigram model with no words added and no pieces for bytes.
    pub(crate) fn parse(json: &str) -> Option<Self> {
        let File { added_tokens, normalizer, pre_tokenizer, model } =
            serde_json::from_str(json).ok()?;
        let is_plain = !model.byte_fallback && added_tokens.iter().all(|token| token.special);
        let rarest = model.vocab.iter().map(|piece| piece.1).reduce(f64::min)?;
        is_plain.then(|| Self {
            normalizer,
            splitter: pre_tokenizer,
            unknown: (model.unk_id, rarest - UNKNOWN_PENALTY),
            longest: model
                .vocab
                .iter()
                .map(|piece| piece.0.len())
                .fold(char::MAX.len_utf8(), usize::max),
            pieces: (model.vocab.into_iter().zip(0..))
                .map(|((piece, score), id)| (piece, (id, score)))
                .collect(),
        })
    }

    pub(crate) fn id(&self, piece: &str) -> Option<u32> {
        self.pieces.get(piece).map(|piece| piece.0)
    }

    pub(crate) fn encode(&self, text: &str) -> tokenizers::Result<Vec<u32>> {
        let mut text = NormalizedString::from(text);
        if let Some(normalizer) = &self.normalizer {
            normalizer.normalize(&mut text)?;
        }
        let mut words = PreTokenizedString::from(text);
        self.splitter.pre_tokenize(&mut words)?;
        let words = words.get_splits(OffsetReferential::Normalized, OffsetType::None);
        Ok(words.into_iter().flat_map(|(word, ..)| self.likeliest(word)).collect())
    }

    /// The pieces of `word` with the highest sum. A run of unknown letters is one token.
    fn likeliest(&self, word: &str) -> Vec<u32> {
        let cuts = Vec::from_iter(word.char_indices().map(|(at, _)| at).chain([word.len()]));
        // For each cut, the best way there: its sum, the cut before, and the piece between.
        let mut best = vec![(0.0, 0, 0)];
        for end in 1..cuts.len() {
            let starts =
                (0..end).rev().take_while(|&start| cuts[end] - cuts[start] <= self.longest);
            let ways = starts.filter_map(|start| {
                let piece = self.pieces.get(&word[cuts[start]..cuts[end]]);
                let &(id, score) = piece.or((start + 1 == end).then_some(&self.unknown))?;
                Some((best[start].0 + score, start, id))
            });
            // Of equal ones this takes the last, whose piece is the longest.
            let way = ways.max_by(|a: &(f64, _, _), b| a.0.total_cmp(&b.0));
            best.extend(way);
        }
        let path = std::iter::successors(Some(cuts.len() - 1), |&cut| Some(best[cut].1));
        let mut ids = Vec::from_iter(path.take_while(|&cut| cut > 0).map(|cut| best[cut].2));
        ids.dedup_by(|a, b| *a == self.unknown.0 && a == b);
        ids.reverse();
        ids
    }
}
