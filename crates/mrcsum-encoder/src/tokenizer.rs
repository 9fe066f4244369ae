use std::fmt::Display;
use std::path::Path;

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_nn::Markers;

pub(crate) const FILE: &str = "tokenizer.json";

/// A model's `tokenizer.json`, made to read all of a text and to take all of it literally.
pub(crate) struct Tokenizer {
    inner: tokenizers::Tokenizer,
    pub(crate) markers: Markers,
}

impl Tokenizer {
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let damaged = |cause: &dyn Display| Error::new(ErrorKind::Model, cause).at(path.display());
        let bytes = std::fs::read(&path).map_err(|error| Error::io(&path, error))?;
        let mut inner =
            tokenizers::Tokenizer::from_bytes(bytes).map_err(|cause| damaged(&cause))?;
        // Some files ask to cut and pad every text, MiniLM's to 128 tokens.
        inner.with_padding(None).with_truncation(None).map_err(|cause| damaged(&cause))?;
        inner.set_encode_special_tokens(true);
        let find = |names: [&str; 2]| names.into_iter().find_map(|name| inner.token_to_id(name));
        let (Some(start), Some(separator)) = (find(["[CLS]", "<s>"]), find(["[SEP]", "</s>"]))
        else {
            return Err(damaged(&"it has neither [CLS] and [SEP] nor <s> and </s>"));
        };
        let markers = Markers::new(start, separator, find(["[UNK]", "<unk>"]));
        Ok(Self { inner, markers })
    }

    pub(crate) fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        let tokens = self.encode(text)?;
        // XLM-R's vocabulary has its markers as ordinary pieces too, so they are taken apart.
        if tokens.iter().any(|token| [self.markers.start, self.markers.separator].contains(token)) {
            return self.encode(&text.replace("s>", "s >"));
        }
        Ok(tokens)
    }

    fn encode(&self, text: &str) -> Result<Vec<u32>> {
        let encoding = self.inner.encode_fast(text, false);
        Ok(encoding.map_err(|cause| Error::new(ErrorKind::Input, cause))?.get_ids().to_vec())
    }
}
