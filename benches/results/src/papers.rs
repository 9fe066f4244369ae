//! The TSTR paper's table 1.

use std::path::Path;

use crate::Result;
use crate::study::{BART, BART_SEEDS, MINILM, Study};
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
    training.batch_size = 4
    training.learning_rate = 3e-3";

pub fn comparison(data: &Path, output: &Path) -> Result<String> {
    let settings = format!("{SETTINGS}\ntraining.epochs = 12");
    let study = Study::new(&data.join("pmc-long"), output, [200, 30], 12, MINILM, &settings)?;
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

/// TSTR and BertSumExt over BART's encoder, beside the surface features.
pub fn over_bart(data: &Path, output: &Path) -> Result<String> {
    let settings = format!("{SETTINGS}\ntraining.epochs = 6\ntstr.surface_features = true");
    let (corpus, output) = (data.join("pmc-long"), output.join("bart"));
    let study = Study::new(&corpus, &output, [200, 30], 12, BART, &settings)?;
    let trained = |label, name, own| study.score(label, study.train(name, own, BART_SEEDS, None)?);
    let rows = [
        study.baseline("LexRank")?,
        trained("BertSumExt", "bertsumext", "tstr.architecture = 'bertsumext'")?,
        trained("TSTR", "tstr", "data.labeler = 'intro-guided'")?,
        trained("TSTR on greedy labels", "tstr-greedy", "")?,
    ];
    Ok(table(&rows, &COLUMNS, 1))
}
