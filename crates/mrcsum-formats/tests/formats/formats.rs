use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use mrcsum_core::{ErrorKind, Remedy, Result};
use mrcsum_formats::{Reader, Record};

use mrcsum_tests::assert_fails;

fn read_with(reader: &Reader, name: &str, bytes: impl AsRef<[u8]>) -> Vec<Result<Record>> {
    reader.read(name, bytes.as_ref()).map(|entry| entry?.parse()).collect()
}

pub(crate) fn read(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Result<Record>> {
    read_with(&Reader::new().with_max_bytes(2000), name, bytes)
}

pub(crate) fn only_with(reader: &Reader, name: &str, bytes: impl AsRef<[u8]>) -> Result<Record> {
    let mut records = read_with(reader, name, bytes);
    assert_eq!(records.len(), 1);
    records.remove(0)
}

pub(crate) fn only(name: &str, bytes: impl AsRef<[u8]>) -> Result<Record> {
    only_with(&Reader::new().with_max_bytes(2000), name, bytes)
}

pub(crate) fn sentences(record: &Record) -> Vec<&str> {
    record.document().sentences().iter().map(|sentence| sentence.text()).collect()
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, text) in files {
        zip.start_file(name, stored).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Asserts that the file's sentences are those that `expected` has between `¦`.
#[track_caller]
pub(crate) fn assert_reads(name: &str, bytes: impl AsRef<[u8]>, expected: &str) -> Record {
    let record = only_with(&Reader::new(), name, bytes).unwrap();
    assert_eq!(sentences(&record).join("¦"), expected, "{name}");
    record
}

pub(crate) fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let text = "The café closed.\r\nIt’s a pity.";
    let windows = b"The caf\xe9 closed.\r\nIt\x92s a pity.".to_vec();
    for bytes in [
        text.into(),
        format!("\u{feff}{text}").into(),
        utf16(text),
        gzip(text.as_bytes()),
        windows.clone(),
    ] {
        assert_eq!(sentences(&only("a.txt", bytes).unwrap()), ["The café closed.", "It’s a pity."]);
    }
    assert!(only("a.txt", windows).unwrap().document().warnings()[0].contains("windows-1252"));
}

#[test]
fn offsets_count_the_byte_order_mark() {
    assert_eq!(
        only("a.txt", "\u{feff}It closed.").unwrap().document().sentences()[0].range().start(),
        3
    );
}

#[test]
fn a_corpus_reads_the_same_however_it_was_saved() {
    let corpus = "{\"id\": 1, \"text\": \"Café.\"}\r\n\r\n{\"text\": \"Two.\"}";
    let joined = [gzip(&corpus.as_bytes()[..10]), gzip(&corpus.as_bytes()[10..])].concat();
    for bytes in [
        corpus.into(),
        format!("\u{feff}{corpus}").into(),
        utf16(corpus),
        gzip(&utf16(corpus)),
        joined,
    ] {
        let records: Vec<Record> = read("-", bytes).into_iter().map(Result::unwrap).collect();
        assert_eq!(
            records
                .iter()
                .map(|record| (record.document().id(), sentences(record)))
                .collect::<Vec<_>>(),
            [("1", vec!["Café."]), ("-:3", vec!["Two."])]
        );
    }
}

#[test]
fn a_record_may_give_sentences_or_sections() {
    let record = only(
        "c.jsonl",
        r#"{"sentences": ["One. Two.", "three"], "summary": ["a", "b"], "extract": [1]}"#,
    )
    .unwrap();
    assert_eq!(
        (sentences(&record), record.summary(), record.extract().unwrap()),
        (vec!["One. Two.", "three"], Some("a\nb"), Some(vec![1]))
    );
    let record = only("c.jsonl", r#"{"title": "T", "sections": [{"heading": "Methods", "text": "We dug. It rained."}, {"text": "We left."}]}"#).unwrap();
    assert_eq!(sentences(&record), ["We dug.", "It rained.", "We left."]);
    assert_eq!(
        (record.document().title(), record.document().sections()[0].heading()),
        (Some("T"), Some("Methods"))
    );
}

#[test]
fn a_labelled_record_keeps_its_fields_and_its_offsets() {
    let record = only(
        "c.jsonl",
        r#"{"id": 5, "text": "Top\n\nIt  rained\nall day. We left.", "source": "wire"}"#,
    )
    .unwrap();
    let json = record.to_labelled_json(&[1], None, &[("method", "greedy".into())]);
    let again = only("c.jsonl", &json).unwrap();
    assert_eq!(
        (again.document().sentences(), again.extract().unwrap()),
        (record.document().sentences(), Some(vec![1]))
    );
    assert!(
        json.contains(r#""source":"wire""#)
            && json.contains(r#""id":5"#)
            && json.contains(r#""method":"greedy""#)
    );
}

#[test]
fn a_bad_record_names_its_line_and_the_rest_go_on() {
    let lines = [
        (r#"{"text": "Cut off"#, "invalid JSON"),
        (r#"{"words": "Wrong field."}"#, "it has: words"),
        (r#"{"text": 7}"#, "`text` must be a string"),
        (r#"{"text": " "}"#, "empty"),
        (r#"{"text": "One.", "extract": [1]}"#, "index 1"),
        (r#"{"text": "One.", "labeler": {"format_version": 99}}"#, "upgrade"),
        (r#"{"articles": [{"text": "One."}]}"#, "within a field"),
        ("[1]", "JSON object"),
    ];
    let mut records =
        read("c.jsonl", lines.map(|(line, _)| line).join("\n") + "\n{\"text\": \"Fine.\"}");
    assert_eq!(sentences(&records.pop().unwrap().unwrap()), ["Fine."]);
    assert_eq!(records.len(), lines.len());
    for (index, (record, (_, cause))) in records.into_iter().zip(lines).enumerate() {
        assert_fails(
            record.and_then(|record| record.extract()),
            &[&format!("c.jsonl:{}: ", index + 1), cause],
        );
    }
}

#[test]
fn a_cut_off_archive_gives_its_whole_records_and_an_error() {
    let whole = gzip(mrcsum_tests::toy_corpus(200, 0).as_bytes());
    let mut records = read("c.jsonl.gz", &whole[..whole.len() * 3 / 4]);
    assert_fails(records.pop().unwrap(), &["c.jsonl.gz:", "cut off"]);
    assert!(!records.is_empty() && records.iter().all(Result::is_ok));
}

#[test]
fn size_limits_name_their_option() {
    let record = |size| format!("{{\"text\": \"{}\"}}", "a".repeat(size)).into_bytes();
    for (name, bytes) in
        [("a.txt.gz", gzip(&[b'a'; 5000])), ("a.jsonl", record(2001)), ("a.jsonl", record(2 << 20))]
    {
        let error = only(name, bytes).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TooLarge);
        assert_advises(Err::<(), _>(error), &[name, "2000"], Remedy::MaxBytes);
    }
}

#[test]
fn a_folder_is_read_in_order_without_hidden_files() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("b")).unwrap();
    for (name, text) in [
        ("c.txt", "Third."),
        ("b/x.txt", "Second."),
        ("a.txt", "First."),
        (".DS_Store", "\0"),
        ("_SUCCESS", ""),
        ("_index.md", "Top."),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let texts: Vec<String> = Reader::new()
        .open(folder.path())
        .map(|entry| entry.unwrap().parse().unwrap().document().text().into())
        .collect();
    assert_eq!(texts, ["Top.", "First.", "Second.", "Third."]);
}

#[test]
fn a_link_does_not_turn_indented_prose_into_code() {
    let text =
        "See **[the plan](http://example.org)**.\n\n    The pier closed.\n\n\tFerries moved.\n";
    let all = ["See the plan.", "The pier closed.", "Ferries moved."];
    assert_eq!(sentences(&only("-", text).unwrap()), all);
    assert_eq!(sentences(&only("a.md", text).unwrap()), all[..1]);
}

/// Asserts that `result` failed with `remedy`, and with a message that has all of `parts` and no flag.
#[track_caller]
pub(crate) fn assert_advises<T>(result: Result<T>, parts: &[&str], remedy: Remedy) {
    let found =
        result.as_ref().err().map(|error| (error.remedy(), error.to_string().contains(" --")));
    assert_fails(result, parts);
    assert_eq!(found, Some((Some(remedy), false)));
}

#[test]
fn a_damaged_file_is_the_inputs_fault_and_a_failed_read_is_not() {
    use std::error::Error;

    struct Broken;
    impl std::io::Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::ErrorKind::ConnectionReset.into())
        }
    }
    let failed = Reader::new().read("a.txt", Broken).next().unwrap().unwrap_err();
    let cut = only("a.txt.gz", &gzip(b"It rained all day.")[..20]).unwrap_err();
    assert_eq!([failed.kind(), cut.kind()], [ErrorKind::Io, ErrorKind::Input]);
    assert!([failed, cut].iter().all(|error| error.source().unwrap().is::<std::io::Error>()));
    let bad = only("a.jsonl", "{\"text\": 1e}").unwrap_err();
    assert!(bad.source().unwrap().is::<serde_json::Error>());
}
