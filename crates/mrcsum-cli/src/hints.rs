//! The library says what went wrong. This adds which flag would help.

use mrcsum::{Error, Remedy};

/// The message of `error`, and the flag for its remedy.
pub(crate) fn explain(error: &Error) -> String {
    match error.remedy().and_then(hint) {
        Some(hint) => format!("{error}; {hint}"),
        None => error.to_string(),
    }
}

/// The same for a document's warning.
pub(crate) fn explain_warning(warning: &str) -> String {
    match hint(Remedy::Encoding).filter(|_| warning.starts_with("not UTF-8")) {
        Some(hint) => format!("{warning}, and {hint}"),
        None => warning.into(),
    }
}

fn hint(remedy: Remedy) -> Option<String> {
    let hint = match remedy {
        Remedy::Encoding => "--encoding names another",
        Remedy::Field(name) => &format!("--{name}-field names the one to read"),
        Remedy::MaxBytes => "--max-bytes raises the limit",
        Remedy::MaxDepth => "--max-depth raises it",
        Remedy::GpuFeature(name) => {
            &format!("build it with `--features {name}`, or use `--device cpu`")
        }
        Remedy::Cpu => "use `--device cpu`",
        Remedy::Cuda => "use `--device cuda`",
        Remedy::Int8 => "`--int8` runs on any",
        Remedy::Bf16 => "use `--precision bf16`",
        Remedy::SmallerBatches => "lower `--batch-tokens`, or use `--precision bf16`",
        Remedy::Resume => "--resume goes on with it",
        Remedy::EncoderFolder => {
            "`--model lite` needs no download, and `--encoder DIR` reads the encoder from a folder"
        }
        Remedy::Question => "--question asks one, and --question-field names each record's own",
        _ => return None,
    };
    Some(hint.into())
}
