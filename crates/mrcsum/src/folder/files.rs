use std::path::Path;
use std::sync::Arc;

use mrcsum_core::{Result, write_bytes_atomically};
use mrcsum_nn::WeightFile;
use mrcsum_query::{TopicModel, Vocabulary};

use super::{
    CONFIG, Calibration, Design, Folder, ModelConfig, TOPICS, VOCABULARY, WEIGHTS, damaged,
    unreadable,
};
use crate::heads::Heads;

/// All that a model folder holds.
pub(crate) struct ModelFiles {
    pub(crate) design: Design,
    pub(crate) vocabulary: Arc<Vocabulary>,
    pub(crate) topics: Option<Arc<TopicModel>>,
    pub(crate) weights: WeightFile,
    pub(crate) calibration: Calibration,
}

impl ModelFiles {
    pub(crate) fn read(folder: &Folder, heads: &Heads) -> Result<Self> {
        let design = Design::stored(folder.config()?, heads)
            .map_err(|error| error.at(folder.place(CONFIG)))?;
        let weights = folder.weights()?;
        let calibration = serde_json::from_str(weights.note().unwrap_or(""))
            .map_err(|_| damaged("its header has no length threshold").at(folder.place(WEIGHTS)))?;
        let topics = design.uses_topics().then(|| folder.topics().map(Arc::new)).transpose()?;
        Ok(Self {
            vocabulary: Arc::new(folder.vocabulary()?),
            topics,
            design,
            weights,
            calibration,
        })
    }

    /// Writes a model into `folder`, which holds none or an earlier checkpoint of the same run.
    ///
    /// The config comes last and only the weights change within a run, so at every moment the
    /// folder holds a whole model or none.
    pub(crate) fn write(
        folder: &Path,
        config: &ModelConfig,
        vocabulary: &Vocabulary,
        topics: Option<&TopicModel>,
        weights: &[u8],
    ) -> Result<()> {
        write_bytes_atomically(&folder.join(VOCABULARY), &vocabulary.to_json())?;
        if let Some(topics) = topics {
            write_bytes_atomically(&folder.join(TOPICS), &topics.to_bytes())?;
        }
        write_bytes_atomically(&folder.join(WEIGHTS), weights)?;
        let config = serde_json::to_string_pretty(config).map_err(unreadable)?;
        write_bytes_atomically(&folder.join(CONFIG), (config + "\n").as_bytes())
    }
}
