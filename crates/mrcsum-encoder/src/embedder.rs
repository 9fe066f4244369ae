use std::sync::Arc;

use mrcsum_core::{Embedder, Result};
use mrcsum_nn::{Encoder, OrCompute, Pass, Sequence};
use rayon::prelude::*;

/// Short texts are encoded together, up to about this many tokens at once.
const BATCH_TOKENS: usize = 256;
const LONGEST_PIECE: usize = 512;

/// Embeds a text as the mean of its tokens' states, markers included, as sentence-transformers
/// does. A long text is read in pieces, not cut.
#[derive(Clone)]
pub struct MeanEmbedder(Arc<dyn Encoder>);

mrcsum_core::opaque_debug!(MeanEmbedder);

impl MeanEmbedder {
    /// An embedder over `encoder`.
    pub fn new(encoder: Arc<dyn Encoder>) -> Self {
        Self(encoder)
    }

    fn pieces(&self, text: &str) -> Result<Vec<Sequence>> {
        let (tokens, markers) = (self.0.tokenize(text)?, self.0.markers());
        let room = self.0.max_tokens().min(LONGEST_PIECE).saturating_sub(2).max(1);
        let count = tokens.len().div_ceil(room).max(1);
        let cut = |piece: usize| piece * tokens.len() / count;
        let piece = |piece| {
            let own = &tokens[cut(piece)..cut(piece + 1)];
            Sequence::new([&[markers.start], own, &[markers.separator]].concat())
        };
        Ok((0..count).map(piece).collect())
    }

    /// The vectors of texts that are encoded together, each given as its pieces.
    fn means(&self, texts: &[Vec<Sequence>]) -> Result<Vec<Vec<f32>>> {
        let width = self.0.width();
        let states = self.0.encode(&texts.concat(), Pass::INFERENCE);
        let states: Vec<f32> = states.and_then(|all| all.flatten_all()?.to_vec1()).or_compute()?;
        let mut rows = states.chunks(width);
        let mean = |pieces: &Vec<Sequence>| {
            let (count, mut mean) = (length(pieces), vec![0.0; width]);
            for row in rows.by_ref().take(count) {
                mean.iter_mut().zip(row).for_each(|(mean, state)| *mean += state / count as f32);
            }
            mean
        };
        Ok(texts.iter().map(mean).collect())
    }
}

fn length(pieces: &[Sequence]) -> usize {
    pieces.iter().map(|piece| piece.tokens().len()).sum()
}

impl Embedder for MeanEmbedder {
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let texts: Vec<_> =
            texts.par_iter().map(|text| self.pieces(text)).collect::<Result<_>>()?;
        let (mut batches, mut start, mut tokens) = (Vec::new(), 0, 0);
        for (index, pieces) in texts.iter().enumerate() {
            tokens += length(pieces);
            if tokens >= BATCH_TOKENS || index + 1 == texts.len() {
                batches.push(&texts[start..=index]);
                (start, tokens) = (index + 1, 0);
            }
        }
        let means: Vec<_> =
            batches.par_iter().map(|batch| self.means(batch)).collect::<Result<_>>()?;
        Ok(means.into_iter().flatten().collect())
    }
}
