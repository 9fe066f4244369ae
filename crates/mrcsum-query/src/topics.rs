use std::path::Path;

use mrcsum_core::{Document, Error, Progress, Result, write_bytes_atomically};
use mrcsum_text::Terms;
use rustc_hash::FxHashMap;

use crate::{Lda, TopicModel, Vocabulary};

/// A stem is spelled as this many documents most often spell it.
const SPELLING_DOCUMENTS: usize = 2000;

/// A topic model with its vocabulary: all that it takes to show topics or to infer them.
#[derive(Clone, Debug)]
pub struct Topics {
    vocabulary: Vocabulary,
    model: TopicModel,
}

impl Topics {
    /// The name of the vocabulary's file, here and in a model folder.
    pub const VOCABULARY_FILE: &str = "vocabulary.json";
    /// The name of the topic model's file.
    pub const MODEL_FILE: &str = "topics.safetensors";

    /// Fits the vocabulary and the topics of `documents`.
    pub fn fit(lda: Lda, documents: &[Document], progress: &dyn Progress) -> Result<Self> {
        let corpus: Vec<_> = documents.iter().map(|document| (document, "")).collect();
        let vocabulary = Vocabulary::fit(&corpus, Lda::WORDS);
        let model = lda.fit(&vocabulary, &documents.iter().collect::<Vec<_>>(), progress)?;
        Ok(Self { vocabulary, model })
    }

    /// Reads what [`Topics::write`] wrote, or the topics of a model folder.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        fn parse<T>(path: &Path, parse: fn(&[u8]) -> Result<T>) -> Result<T> {
            let bytes = std::fs::read(path).map_err(|error| Error::io(path, error))?;
            parse(&bytes).map_err(|error| error.at(path.display()))
        }
        Ok(Self {
            vocabulary: parse(&folder.join(Self::VOCABULARY_FILE), Vocabulary::from_json)?,
            model: parse(&folder.join(Self::MODEL_FILE), TopicModel::from_bytes)?,
        })
    }

    /// Writes its two files into `folder`.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        write_bytes_atomically(&folder.join(Self::VOCABULARY_FILE), &self.vocabulary.to_json())?;
        write_bytes_atomically(&folder.join(Self::MODEL_FILE), &self.model.to_bytes())
    }

    /// Each topic's share of `document`.
    pub fn infer(&self, document: &Document) -> Vec<f32> {
        self.model.infer(&self.vocabulary, &Terms::new(document))
    }

    /// The `count` likeliest words of each topic, as `documents` spell them, or else as stems.
    pub fn words(&self, count: usize, documents: &[Document]) -> Vec<Vec<String>> {
        let top = self.model.top_stems(&self.vocabulary, count);
        let mut spellings: FxHashMap<&str, FxHashMap<String, usize>> =
            top.iter().flatten().map(|&stem| (stem, FxHashMap::default())).collect();
        for document in documents.iter().step_by(documents.len() / SPELLING_DOCUMENTS + 1) {
            let terms = Terms::new(document);
            for word in terms.words() {
                let term = &terms.terms()[word.term()];
                if let Some(counts) = spellings.get_mut(term.stem()).filter(|_| !term.is_stop()) {
                    *counts.entry(word.form(document)).or_default() += 1;
                }
            }
        }
        let spell = |stem: &&str| {
            let commonest = spellings[stem].iter().max_by(|a, b| a.1.cmp(b.1).then(b.0.cmp(a.0)));
            commonest.map_or(*stem, |(form, _)| form).to_owned()
        };
        top.iter().map(|stems| stems.iter().map(spell).collect()).collect()
    }
}
