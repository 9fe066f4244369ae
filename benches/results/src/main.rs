//! Trains and scores the comparisons of `docs/results.md`: `results DATA OUTPUT [PART]...`.
//!
//! `DATA` has the folders `cnn`, `headlines` and `pmc-long`, each with `train.jsonl.gz`,
//! `validation.jsonl.gz` and `test.jsonl.gz`. Run it again to go on where it was stopped.

mod articles;
mod papers;
mod recall;
mod study;
mod table;

use std::path::Path;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Part = fn(&Path, &Path) -> Result<String>;

const PARTS: [(&str, Part); 6] = [
    ("articles", articles::comparison),
    ("articles-bart", articles::over_bart),
    ("papers", papers::comparison),
    ("papers-bart", papers::over_bart),
    ("recall", recall::figure),
    ("sweep", articles::sweep),
];

#[allow(unsafe_code)]
fn main() -> Result {
    // SAFETY: there is no other thread yet. candle's own would spin on the cores that train.
    unsafe { std::env::set_var("CANDLE_NUM_THREADS", "1") };
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let is_part = |name: &String| PARTS.iter().any(|part| part.0 == name);
    let (data, output, chosen) = match arguments.as_slice() {
        [data, output, chosen @ ..] if chosen.iter().all(is_part) => (data, output, chosen),
        _ => {
            let parts = PARTS.map(|(name, _)| format!("[{name}]")).join(" ");
            return Err(format!("usage: results DATA OUTPUT {parts}").into());
        }
    };
    for (name, part) in PARTS {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            let tables = part(data.as_ref(), output.as_ref())?;
            std::fs::write(Path::new(output).join(format!("{name}.md")), &tables)?;
            println!("{tables}");
        }
    }
    Ok(())
}
