use std::path::Path;

use mrcsum_core::{Error, ErrorKind, Progress, Result, TokenCounter};

use crate::hub::{Part, Repository};
use crate::tokenizer::{self, Pieces};

/// Any model's tokenizer, as what counts a [`Length::Tokens`](mrcsum_core::Length::Tokens).
pub struct BudgetTokenizer(Pieces);

mrcsum_core::opaque_debug!(BudgetTokenizer);

impl BudgetTokenizer {
    /// Loads a `tokenizer.json`, a folder that has one, or that of the hub's model `name`, whose
    /// weights are not downloaded.
    pub fn load(name: impl AsRef<Path>, progress: &dyn Progress) -> Result<Self> {
        let name = name.as_ref();
        let within = |folder: &Path| Ok::<_, Error>(folder.join(tokenizer::entry(folder)?));
        let path = if name.is_dir() {
            within(name)?
        } else if name.exists() {
            name.into()
        } else if name.extension().is_some_and(|extension| extension == "json") {
            return Err(Error::new(ErrorKind::Setting, "there is no such file").at(name.display()));
        } else {
            let repository = Repository::new(&name.to_string_lossy(), "main")?;
            within(&repository.locate(Part::Tokenizer, progress)?)?
        };
        Pieces::open(&path).map(Self)
    }
}

impl TokenCounter for BudgetTokenizer {
    fn count(&self, text: &str) -> Result<usize> {
        Ok(self.0.encode(text)?.len())
    }
}
