use std::path::Path;

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_nn::Markers;
use tokenizers::models::bpe::Vocab;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;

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

/// A model's tokenizer, made to read all of a text and to take all of it literally.
pub(crate) struct Tokenizer {
    inner: tokenizers::Tokenizer,
    pub(crate) markers: Markers,
}

impl Tokenizer {
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(entry(folder)?);
        let inner = open(&path)?;
        let find = |names: [&str; 2]| names.into_iter().find_map(|name| inner.token_to_id(name));
        let (Some(start), Some(separator)) = (find(["[CLS]", "<s>"]), find(["[SEP]", "</s>"]))
        else {
            return Err(damaged(&path, "it has neither [CLS] and [SEP] nor <s> and </s>"));
        };
        let markers = Markers::new(start, separator, find(["[UNK]", "<unk>"]));
        Ok(Self { inner, markers })
    }

    pub(crate) fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        let tokens = encode(&self.inner, text)?;
        // XLM-R's vocabulary has its markers as ordinary pieces too, so they are taken apart.
        if tokens.iter().any(|token| [self.markers.start, self.markers.separator].contains(token)) {
            return encode(&self.inner, &text.replace("s>", "s >"));
        }
        Ok(tokens)
    }
}

/// The tokenizer in the file at `path`.
pub(crate) fn open(path: &Path) -> Result<tokenizers::Tokenizer> {
    let mut tokenizer = match path.ends_with(VOCABULARY) {
        true => word_pieces(path)?,
        false => read_text(path)?.parse().map_err(|cause| damaged(path, cause))?,
    };
    // Some files ask to cut and pad every text, MiniLM's to 128 tokens.
    tokenizer.with_padding(None).with_truncation(None).map_err(|cause| damaged(path, cause))?;
    tokenizer.set_encode_special_tokens(true);
    Ok(tokenizer)
}

pub(crate) fn encode(tokenizer: &tokenizers::Tokenizer, text: &str) -> Result<Vec<u32>> {
    let encoding = tokenizer.encode_fast(text, false);
    Ok(encoding.map_err(|cause| Error::caused_by(ErrorKind::Model, cause))?.get_ids().to_vec())
}

/// BERT's tokenizer, from its list of a token a line.
fn word_pieces(path: &Path) -> Result<tokenizers::Tokenizer> {
    #[derive(Default, serde::Deserialize)]
    struct Options {
        do_lower_case: Option<bool>,
        strip_accents: Option<bool>,
        tokenize_chinese_chars: Option<bool>,
    }
    let (text, options) = (read_text(path)?, path.with_file_name(OPTIONS));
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
