//! What is fuzzed. The files in `inputs` seed the target that their name starts with, and are tests.

use std::io::{Cursor, Write};
use std::path::Path;

use mrcsum::formats::Reader;
use mrcsum::query::TextRank;
use mrcsum::{KeywordExtractor, Length, Loader, Model};

const TEXT: &str = "The harbour closed on Monday. A storm had damaged the north pier.";

/// Feeds `data` to `target`. It may be refused, but must not cause a panic.
pub fn run(target: &str, data: &[u8]) {
    match target {
        "text" => ["a.txt", "a.md", "a.vtt", "a.eml"].into_iter().for_each(|name| read(name, data)),
        "json" => read("a.json", data),
        "table" => read("a.csv", data),
        "markup" => {
            read("a.xml", data);
            read("a.docx", &word_file(data));
        }
        "pdf" => read("a.pdf", &page(data)),
        "model" => model_folder(data),
        _ => panic!("there is no target {target}"),
    }
}

fn read(name: &str, data: &[u8]) {
    for entry in Reader::new().with_max_bytes(1 << 16).read(name, data) {
        let record = match entry.and_then(|entry| entry.parse()) {
            Ok(record) => record,
            Err(error) => {
                assert!(error.to_string().starts_with(name), "{error}");
                continue;
            }
        };
        let (document, mut end) = (record.document(), 0);
        for sentence in document.sentences() {
            let slice = &document.text()[sentence.range()];
            assert_eq!(
                String::from_iter(slice.split_whitespace()),
                sentence.text().replace(' ', "")
            );
            assert!(
                std::mem::replace(&mut end, sentence.range().end()) <= sentence.range().start()
            );
        }
        let _ = (record.extract(), record.targets(), record.to_labelled_json(&[0], None, &[]));
        if name == "a.txt" {
            TextRank::new().keywords(document, 3).expect("keywords");
            let lead = Model::load("lead").expect("a baseline");
            lead.summarize(document, Length::Auto).expect("a summary");
        }
    }
}

fn word_file(xml: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for name in ["word/document.xml", "word/styles.xml"] {
        zip.start_file(name, stored).expect("a part");
        zip.write_all(xml).expect("memory");
    }
    zip.finish().expect("an archive").into_inner()
}

/// A whole PDF is taken as it is. Anything else is the content of two pages, which reaches the
/// layout far more often.
fn page(data: &[u8]) -> Vec<u8> {
    if data.starts_with(b"%PDF") {
        return data.to_vec();
    }
    let font =
        |name| format!("<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>");
    let page = format!(
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 5 0 R/Resources<</Font<</F1{}/F2{}/F3{}>>>>>>",
        font("Helvetica"),
        font("Times-Roman"),
        font("Times-Bold")
    );
    let head = format!(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>endobj\n\
         3 0 obj{page}endobj\n4 0 obj{page}endobj\n5 0 obj<</Length {}>>stream\n",
        data.len()
    );
    [head.as_bytes(), data, b"\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF"].concat()
}

/// The first byte says which file of a model or of its encoder the rest replaces.
fn model_folder(data: &[u8]) {
    const FILES: [&str; 8] = [
        "model/config.json",
        "model/weights.safetensors",
        "model/vocabulary.json",
        "model/topics.safetensors",
        "encoder/config.json",
        "encoder/pytorch_model.bin",
        "tstr/config.json",
        "tstr/weights.safetensors",
    ];
    let Some((which, bytes)) = data.split_first() else { return };
    let (name, root) = (FILES[usize::from(which % 8)], tempfile::tempdir().expect("a folder"));
    let (model, source) = if name.starts_with("tstr") {
        ("tstr", "stored/v1/tstr-model")
    } else {
        ("model", "stored/v1/model")
    };
    for (folder, source) in [(model, source), ("encoder", "encoders/bert")] {
        std::fs::create_dir(root.path().join(folder)).expect("a folder");
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures");
        for file in fixtures.join(source).read_dir().expect("a fixture").flatten() {
            if !(name.ends_with(".bin") && file.file_name() == "model.safetensors") {
                // Not `fs::copy`, which fails when libFuzzer's timer interrupts it.
                let bytes = std::fs::read(file.path()).expect("a fixture");
                std::fs::write(root.path().join(folder).join(file.file_name()), bytes)
                    .expect("a copy");
            }
        }
    }
    std::fs::write(root.path().join(name), bytes).expect("a file");
    let loader = Loader::new().with_encoder_folder(root.path().join("encoder"));
    if let Ok(model) = loader.load(root.path().join(model)) {
        let _ = model.summarize_text(TEXT, Length::Auto);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_input_gives_sound_sentences_or_a_named_error() {
        let inputs = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("inputs").read_dir();
        for input in inputs.unwrap().map(Result::unwrap) {
            let name = input.file_name().into_string().unwrap();
            super::run(
                name.split(['-', '.']).next().unwrap(),
                &std::fs::read(input.path()).unwrap(),
            );
        }
    }
}
