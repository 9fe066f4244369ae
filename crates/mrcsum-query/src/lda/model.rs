use std::collections::HashMap;

use half::f16;
use mrcsum_core::Result;
use mrcsum_text::Terms;
use ndarray::{Array2, Axis};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::inference::{Table, bag};
use crate::{Vocabulary, check_version, damaged};

const FORMAT_VERSION: u64 = 1;
const VERSION_KEY: &str = "format_version";
const TENSOR: &str = "log_word_given_topic";

/// Fitted topics over the commonest stems of a [`Vocabulary`]. See [`Lda`](crate::Lda).
#[derive(Clone, Debug, PartialEq)]
pub struct TopicModel {
    /// The table's logarithms as they are stored, `[words, topics]`.
    logs: Array2<f16>,
    table: Table,
}

impl TopicModel {
    /// Rounds at once, so that a model infers the same before and after it is saved.
    pub(super) fn new(table: Table) -> Self {
        let weights = table.weights.slice_axis(Axis(1), (..table.topics).into());
        Self::from_logs(weights.mapv(|weight| f16::from_f32(weight.ln())))
    }

    fn from_logs(logs: Array2<f16>) -> Self {
        let mut table = Table::zeros(logs.nrows(), logs.ncols());
        let mut weights = table.weights.slice_axis_mut(Axis(1), (..logs.ncols()).into());
        weights.zip_mut_with(&logs, |weight, log| *weight = log.to_f32().exp());
        Self { logs, table }
    }

    /// Reads what [`TopicModel::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let unreadable =
            |cause| damaged(format!("cut off, or not a topic model ({cause})")).with_source(cause);
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        let version =
            header.metadata().as_ref().and_then(|metadata| metadata.get(VERSION_KEY)?.parse().ok());
        check_version(version.ok_or_else(|| damaged("it has no format version"))?, FORMAT_VERSION)?;
        let tensor = SafeTensors::deserialize(bytes)
            .and_then(|file| file.tensor(TENSOR))
            .map_err(unreadable)?;
        let (Dtype::F16, &[words, topics @ (1..)]) = (tensor.dtype(), tensor.shape()) else {
            return Err(damaged(format!("{TENSOR} is not an f16 matrix")));
        };
        let logs = tensor.data().as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes));
        Array2::from_shape_vec((words, topics), logs.collect())
            .map(Self::from_logs)
            .map_err(damaged)
    }

    /// The model as a safetensors file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let data: Vec<u8> = self.logs.iter().flat_map(|log| log.to_le_bytes()).collect();
        let version = HashMap::from([(VERSION_KEY.into(), FORMAT_VERSION.to_string())]);
        TensorView::new(Dtype::F16, vec![self.table.words(), self.topic_count()], &data)
            .and_then(|tensor| safetensors::serialize([(TENSOR, tensor)], Some(version)))
            .expect("the shape is that of the data")
    }

    /// The number of topics.
    pub fn topic_count(&self) -> usize {
        self.table.topics
    }

    /// Each topic's share of a document. It depends on that document alone.
    pub fn infer(&self, vocabulary: &Vocabulary, terms: &Terms) -> Vec<f32> {
        let gamma = self.table.infer(&bag(vocabulary, terms, self.table.words())).gamma;
        let total: f32 = gamma.iter().sum();
        gamma.iter().map(|gamma| gamma / total).collect()
    }

    /// The `count` likeliest stems of each topic.
    pub fn top_stems<'a>(&self, vocabulary: &'a Vocabulary, count: usize) -> Vec<Vec<&'a str>> {
        let of_topic = |topic: usize| {
            let mut stems: Vec<(usize, &String)> =
                (0..self.table.words()).zip(vocabulary.stems()).collect();
            let weights = self.table.weights.column(topic);
            stems.sort_by(|a, b| weights[b.0].total_cmp(&weights[a.0]));
            stems.into_iter().take(count).map(|(_, stem)| stem.as_str()).collect()
        };
        (0..self.topic_count()).map(of_topic).collect()
    }
}
