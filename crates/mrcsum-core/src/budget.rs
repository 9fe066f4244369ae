//! What is left of a length in words or tokens.

use crate::{Document, Error, ErrorKind, Result, Sentence};

pub(crate) struct Budget<'a> {
    document: &'a Document,
    in_tokens: bool,
    limit: usize,
    spent: usize,
    /// The cost of the line break before each sentence but the first.
    gap: usize,
}

impl<'a> Budget<'a> {
    pub(crate) fn words(document: &'a Document, limit: usize) -> Self {
        Self { document, in_tokens: false, limit, spent: 0, gap: 0 }
    }

    pub(crate) fn tokens(document: &'a Document, limit: usize) -> Result<Self> {
        Ok(Self { document, in_tokens: true, limit, spent: 0, gap: document.count_tokens("\n")? })
    }

    fn size(&self, sentence: &Sentence) -> Result<usize> {
        match self.in_tokens {
            true => self.document.count_tokens(sentence.text()),
            false => Ok(sentence.word_count()),
        }
    }

    /// Whether there is room for all of `sentences`.
    pub(crate) fn fits<'s>(
        &self,
        sentences: impl IntoIterator<Item = &'s Sentence>,
    ) -> Result<bool> {
        let after = |spent, sentence| self.after(spent, sentence);
        Ok(sentences.into_iter().try_fold(self.spent, after)? <= self.limit)
    }

    /// Pays for `sentence`, and returns its cost.
    pub(crate) fn spend(&mut self, sentence: &Sentence) -> Result<usize> {
        let before = self.spent;
        self.spent = self.after(before, sentence)?;
        Ok(self.spent - before)
    }

    fn after(&self, spent: usize, sentence: &Sentence) -> Result<usize> {
        Ok(spent + self.size(sentence)? + if spent > 0 { self.gap } else { 0 })
    }

    /// The error of a budget that no sentence fits.
    pub(crate) fn too_small(&self) -> Error {
        let sizes = self.document.sentences().iter().flat_map(|sentence| self.size(sentence));
        let shortest = sizes.filter(|&size| size > 0).min().unwrap_or(0);
        let unit = if self.in_tokens { "tokens" } else { "words" };
        let cause =
            format!("no sentence fits in {} {unit}: the shortest has {shortest}", self.limit);
        Error::new(ErrorKind::NothingFits, cause).at(self.document.id())
    }
}
