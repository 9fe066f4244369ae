//! The MRCSum paper's tables 2, 4 and 7.

use std::path::Path;

use crate::Result;
use crate::study::{SEEDS, Study};
use crate::table::{Column, ROUGE_1, ROUGE_2, table};

/// The paper's ROUGE-L is of the summary-level kind.
const COLUMNS: [Column; 3] = [ROUGE_1, ROUGE_2, ("R-Lsum", |f1| f1[3])];
const SWEEP_SEEDS: u64 = 1;

/// One window, as in the paper.
pub const SETTINGS: &str = "encoder.max_windows = 1
    query.use_title = false
    training.epochs = 3
    training.batch_size = 16
    training.learning_rate = 3e-3";

/// Each head gets one layer across sentences, since a frozen encoder cannot learn to be one.
pub const MRCSUM: &str = "head.width = 64
    head.context = true
    head.scaled_attention = true
    head.max_span = 3";

const BERTEXT: &str = "tstr = { architecture = 'bertsumext', pooling = 'mean', width = 64, \
    layers = 1, heads = 2, feed_forward = 128 }";

fn study(data: &Path, output: &Path) -> Result<Study> {
    Study::new(&data.join("cnn"), output, [2000, 200], 2, SETTINGS)
}

pub fn comparison(data: &Path, output: &Path) -> Result<String> {
    let study = study(data, output)?;
    let (question, no_matrix) = ("query.generator = 'question'", "head.span_matrix = false");
    let matchsum = || {
        let own = format!("{BERTEXT}\nmatchsum = {{ sentences = [2], adapter = 64 }}");
        study.train("matchsum", &own, SEEDS, Some(&study.path("bertext", 1)))
    };
    let blocking = format!("{BERTEXT}\nselection.trigram_blocking = true");
    let rows = [
        study.baseline("Lead")?,
        study.oracle()?,
        study.trained("BertExt", "bertext", BERTEXT)?,
        study.trained("BertExt + trigram blocking", "blocking", &blocking)?,
        study.trained("SideNet", "sidenet", "sidenet.width = 64")?,
        study.score("MatchSum", matchsum()?)?,
        study.trained("MRCSum", "mrcsum", MRCSUM)?,
        study.trained("w/o QG", "no-qg", &[MRCSUM, question].join("\n"))?,
        study.trained("w/o SM", "no-sm", &[MRCSUM, no_matrix].join("\n"))?,
        study.trained("w/o QG & SM", "neither", &[MRCSUM, question, no_matrix].join("\n"))?,
    ];
    Ok(table(&rows, &COLUMNS, 6))
}

pub fn sweep(data: &Path, output: &Path) -> Result<String> {
    let (study, mut rows) = (study(data, output)?, Vec::new());
    for topics in [1, 3, 5] {
        for keywords in [3, 5, 7] {
            let (name, own) = match (topics, keywords) {
                (1, 5) => ("mrcsum".into(), MRCSUM.into()),
                _ => (
                    format!("sweep-{topics}-{keywords}"),
                    format!("{MRCSUM}\nquery.topics = {topics}\nquery.keywords = {keywords}"),
                ),
            };
            let runs = study.train(&name, &own, SWEEP_SEEDS, None)?;
            rows.push(study.score(&format!("{topics}, {keywords}"), runs)?);
        }
    }
    Ok(table(&rows, &COLUMNS, 1))
}
