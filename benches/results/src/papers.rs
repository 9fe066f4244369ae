//! The TSTR paper's table 1.

use std::path::Path;

use crate::Result;
use crate::study::Study;
use crate::table::{Column, ROUGE_1, ROUGE_2, table};

/// The paper's ROUGE-L is of the whole text.
const COLUMNS: [Column; 4] =
    [ROUGE_1, ROUGE_2, ("R-L", |f1| f1[2]), ("F1", |f1| (f1[0] + f1[1] + f1[2]) / 3.0)];

const SETTINGS: &str = "data.oracle_sentences = 20
    tstr.pooling = 'mean'
    tstr.shared_encoder = true
    tstr.width = 64
    tstr.layers = 1
    tstr.heads = 2
    tstr.feed_forward = 128
    training.epochs = 12
    training.batch_size = 4
    training.learning_rate = 3e-3";

pub fn comparison(data: &Path, output: &Path) -> Result<String> {
    let study = Study::new(&data.join("pmc-long"), output, [200, 30], 12, SETTINGS)?;
    let variant =
        |label, name| study.trained(label, name, &format!("tstr.architecture = '{name}'"));
    let rows = [
        study.oracle()?,
        variant("BertSumExt-Intro", "bertsumext-intro")?,
        study.baseline("LSA")?,
        study.baseline("LexRank")?,
        variant("BertSumExt", "bertsumext")?,
        variant("BertSumExtMulti", "bertsumext-multi")?,
        study.trained("TSTR", "tstr", "data.labeler = 'intro-guided'")?,
        study.trained("TSTR on greedy labels", "tstr-greedy", "")?,
    ];
    Ok(table(&rows, &COLUMNS, 4))
}
