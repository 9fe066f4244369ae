use std::path::Path;
use std::sync::{PoisonError, RwLock};

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_nn::Markers;
use rustc_hash::FxHashMap;
use tokenizers::models::bpe::Vocab;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::{NormalizerWrapper, PreTokenizerWrapper};

use crate::unigram::Unigram;
use crate::{damaged, read_json, read_text};

pub(crate) const JSON: &str = "tokenizer.json";
pub(crate) const VOCABULARY: &str = "vocab.txt";
/// What may stand beside that to say how text is normalized.
pub(crate) const OPTIONS: &str = "tokenizer_config.json";

/// The file of `folder` that holds the vocabulary.
pub(crate) fn entry(folder: &Path) -> Result<&'static str> {
    let found = [JSON, VOCABULARY].into_iter().find(|name| folder.join(name).is_file());
    found.ok_or_else(|| damaged(folder, "it has no tokenizer.json or vocab.txt"))
}

/// An encoder's tokenizer and its markers.
pub(crate) struct Tokenizer {
    inner: Pieces,
    pub(crate) markers: Markers,
}

impl Tokenizer {
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(entry(folder)?);
        let inner = Pieces::open(&path)?;
        let find = |names: [&str; 2]| names.into_iter().find_map(|name| inner.id(name));
        let (Some(start), Some(separator)) = (find(["[CLS]", "<s>"]), find(["[SEP]", "</s>"]))
        else {
            return Err(damaged(&path, "it has neither [CLS] and [SEP] nor <s> and </s>"));
        };
        let markers = Markers::new(start, separator, find(["[UNK]", "<unk>"]));
        Ok(Self { inner, markers })
    }

    pub(crate) fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        let tokens = self.inner.encode(text)?;
        // XLM-R's vocabulary has its markers as ordinary pieces too, so they are taken apart.
        if tokens.iter().any(|token| [self.markers.start, self.markers.separator].contains(token)) {
            return self.inner.encode(&text.replace("s>", "s >"));
        }
        Ok(tokens)
    }
}

/// Any model's tokenizer, made to read all of a text and to take all of it literally.
pub(crate) enum Pieces {
    Unigram(Box<Unigram>),
    /// With the words that it has seen, if it takes each alone.
    Other(Box<tokenizers::Tokenizer>, Option<RwLock<Seen>>),
}

type Seen = FxHashMap<Box<str>, Box<[u32]>>;

/// These bound the words that are remembered to a few megabytes.
const MOST_WORDS: usize = 1 << 16;
const LONGEST_WORD: usize = 32;

impl Pieces {
    /// The tokenizer in the file at `path`.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let mut tokenizer = if path.ends_with(VOCABULARY) {
            word_pieces(path, &text)?
        } else if let Some(unigram) = Unigram::parse(&text) {
            return Ok(Self::Unigram(unigram.into()));
        } else {
            text.parse().map_err(|cause| damaged(path, cause))?
        };
        // Some files ask to cut and pad every text, MiniLM's to 128 tokens.
        tokenizer.with_padding(None).with_truncation(None).map_err(|cause| damaged(path, cause))?;
        tokenizer.set_encode_special_tokens(true);
        let takes_words_alone =
            matches!(
                (tokenizer.get_normalizer(), tokenizer.get_pre_tokenizer()),
                (
                    Some(NormalizerWrapper::BertNormalizer(_)),
                    Some(PreTokenizerWrapper::BertPreTokenizer(_))
                )
            ) && tokenizer.get_added_tokens_decoder().values().all(|token| token.special);
        Ok(Self::Other(tokenizer.into(), takes_words_alone.then(RwLock::default)))
    }

    fn id(&self, token: &str) -> Option<u32> {
        match self {
            Self::Unigram(unigram) => unigram.id(token),
            Self::Other(tokenizer, _) => tokenizer.token_to_id(token),
        }
    }

    pub(crate) fn encode(&self, text: &str) -> Result<Vec<u32>> {
        match self {
            Self::Unigram(unigram) => unigram.encode(text),
            Self::Other(tokenizer, None) => ids(tokenizer, text),
            Self::Other(tokenizer, Some(seen)) => ids_by_word(tokenizer, seen, text),
        }
        .map_err(|cause| Error::caused_by(ErrorKind::Model, cause))
    }
}

fn ids(tokenizer: &tokenizers::Tokenizer, text: &str) -> tokenizers::Result<Vec<u32>> {
    Ok(tokenizer.encode_fast(text, false)?.get_ids().to_vec())
}

/// Looking a word up is many times faster than normalizing and cutting it again.
fn ids_by_word(
    tokenizer: &tokenizers::Tokenizer,
    seen: &RwLock<Seen>,
    text: &str,
) -> tokenizers::Result<Vec<u32>> {
    let mut tokens = Vec::new();
    for word in text.split(' ') {
        if let Some(known) = seen.read().unwrap_or_else(PoisonError::into_inner).get(word) {
            tokens.extend(known);
            continue;
        }
        let own = ids(tokenizer, word)?;
        tokens.extend(&own);
        let mut seen = seen.write().unwrap_or_else(PoisonError::into_inner);
        if seen.len() < MOST_WORDS && word.len() <= LONGEST_WORD {
            seen.insert(word.into(), own.into());
        }
    }
    Ok(tokens)
}

/// BERT's tokenizer, from its list of a token a line.
fn word_pieces(path: &Path, text: &str) -> Result<tokenizers::Tokenizer> {
    #[derive(Default, serde::Deserialize)]
    struct Options {
        do_lower_case: Option<bool>,
        strip_accents: Option<bool>,
        tokenize_chinese_chars: Option<bool>,
    }
    let options = path.with_file_name(OPTIONS);
    let options = if options.is_file() { read_json(&options)? } else { Options::default() };
    // Only a cased model has capitals outside its markers.
    let is_cased = || text.lines().any(|token| token.starts_with(|c: char| c.is_ascii_uppercase()));
    let lowercase = options.do_lower_case.unwrap_or_else(|| !is_cased());
    let splits_han = options.tokenize_chinese_chars.unwrap_or(true);

    let vocabulary: Vocab = text.lines().map(String::from).zip(0..).collect();
    let model =
        WordPiece::builder().vocab(vocabulary).build().map_err(|cause| damaged(path, cause))?;
    let mut tokenizer = tokenizers::Tokenizer::new(model);
    let normalizer = BertNormalizer::new(true, splits_han, options.strip_accents, lowercase);
    tokenizer.with_normalizer(Some(normalizer)).map_err(|cause| damaged(path, cause))?;
    tokenizer.with_pre_tokenizer(Some(BertPreTokenizer));
    Ok(tokenizer)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_quick_ways_give_the_tokens_of_the_tokenizers_crate() {
        for name in ["bert", "xlm-roberta"] {
            let path = mrcsum_tests::fixture("encoders").join(name).join(JSON);
            let (ours, mut theirs) =
                (Pieces::open(&path).unwrap(), tokenizers::Tokenizer::from_file(&path).unwrap());
            assert!(matches!(ours, Pieces::Unigram(_) | Pieces::Other(_, Some(_))));
            theirs
                .with_padding(None)
                .with_truncation(None)
                .unwrap()
                .set_encode_special_tokens(true);
            let words = r"( ?(the|storm|harbour|[a-eA-E.,']{1,5}|[ \t\n\u{301}\u{a0}é港한▁]|\[SEP\]|\PC)){0,20}";
            proptest!(mrcsum_tests::seeded(300), |(text in words)| {
                prop_assert_eq!(ours.encode(&text).unwrap(), ids(&theirs, &text).unwrap());
            });
        }
    }
}
