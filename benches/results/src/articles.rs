//! The MRCSum paper's tables 2, 4 and 7.

use std::path::Path;

use crate::Result;
use crate::study::{BART, BART_SEEDS, MINILM, SEEDS, Study};
use crate::table::{Column, ROUGE_1, ROUGE_2, Row, table};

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
    Study::new(&data.join("cnn"), output, [2000, 200], 2, MINILM, SETTINGS)
}

pub fn comparison(data: &Path, output: &Path) -> Result<String> {
    let study = study(data, output)?;
    let matchsum = || {
        let own = format!("{BERTEXT}\nmatchsum = {{ sentences = [2], adapter = 64 }}");
        study.train("matchsum", &own, SEEDS, Some(&study.path("bertext", 1)))
    };
    let blocking = format!("{BERTEXT}\nselection.trigram_blocking = true");
    let mut rows = vec![
        study.baseline("Lead")?,
        study.oracle()?,
        study.trained("BertExt", "bertext", BERTEXT)?,
        study.trained("BertExt + trigram blocking", "blocking", &blocking)?,
        study.trained("SideNet", "sidenet", "sidenet.width = 64")?,
        study.score("MatchSum", matchsum()?)?,
    ];
    rows.extend(ablations(&study, MRCSUM, SEEDS)?);
    Ok(table(&rows, &COLUMNS, 6))
}

/// The same over BART's encoder, which reads whole articles.
pub fn over_bart(data: &Path, output: &Path) -> Result<String> {
    let settings = "query.use_title = false
        training.epochs = 3
        training.batch_size = 8
        training.learning_rate = 1e-3";
    let study =
        Study::new(&data.join("cnn"), &output.join("bart"), [2000, 400], 2, BART, settings)?;
    let bertext = study.score("BertExt", study.train("bertext", BERTEXT, BART_SEEDS, None)?)?;
    let mut rows = vec![study.baseline("Lead")?, bertext];
    rows.extend(ablations(&study, &format!("{MRCSUM}\nhead.query_width = 32"), BART_SEEDS)?);
    Ok(table(&rows, &COLUMNS, 2))
}

/// MRCSum with the settings `whole`, then without each of its two parts, and without both.
fn ablations(study: &Study, whole: &str, seeds: u64) -> Result<Vec<Row>> {
    let (question, no_matrix) = ("query.generator = 'question'", "head.span_matrix = false");
    let systems = [
        ("MRCSum", "mrcsum", vec![whole]),
        ("w/o QG", "no-qg", vec![whole, question]),
        ("w/o SM", "no-sm", vec![whole, no_matrix]),
        ("w/o QG & SM", "neither", vec![whole, question, no_matrix]),
    ];
    let row = |(label, name, own): (_, _, Vec<&str>)| {
        study.score(label, study.train(name, &own.join("\n"), seeds, None)?)
    };
    systems.into_iter().map(row).collect()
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
