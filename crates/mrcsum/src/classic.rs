use std::sync::Arc;

use mrcsum_baselines::{Bm25, Lead, LexRank, Lsa, TextRank};
use mrcsum_core::Summarizer;

/// The summarizers that need no training.
pub(crate) fn all() -> [Arc<dyn Summarizer>; 5] {
    [Arc::new(Lead), Arc::new(LexRank), Arc::new(Lsa), Arc::new(TextRank), Arc::new(Bm25)]
}

pub(crate) fn named(name: &str) -> Option<Arc<dyn Summarizer>> {
    all().into_iter().find(|baseline| baseline.name() == name)
}
