use serde::{Deserialize, Serialize};

/// Which of an encoder's weights training may change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Tuning {
    /// None.
    #[default]
    Frozen,
    /// All, embeddings included.
    Full,
}
