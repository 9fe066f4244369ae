//! Tables, arrays, Parquet, field names, and the benchmarks' own forms.

use mrcsum_core::{Remedy, Result, SectionKind};
use mrcsum_formats::{Field, Reader, Record};
use mrcsum_tests::fixture;
use serde_json::json;

use crate::formats::{assert_advises, only, only_with, read, sentences, utf16};
use mrcsum_tests::assert_fails;

const CAFE: &str = "The café closed. It will reopen, they say.";

#[track_caller]
fn assert_is_the_corpus(records: impl IntoIterator<Item = Result<Record>>) {
    let records: Vec<Record> = records.into_iter().map(Result::unwrap).collect();
    let found: Vec<_> =
        records.iter().map(|one| (one.document().id(), sentences(one), one.summary())).collect();
    assert_eq!(
        found,
        [
            (
                "1",
                vec!["The café closed.", "It will reopen, they say."],
                Some("It closed.\nIt reopens.")
            ),
            ("2", vec!["Ferries moved."], None)
        ]
    );
}

#[test]
fn a_table_reads_the_same_however_it_was_exported() {
    for separator in [",", ";", "\t", "|"] {
        let header = "ID¦ Article ¦HIGHLIGHTS\n";
        let rows = format!("1¦\"{CAFE}\"¦\"It closed.\nIt reopens.\"\n¦¦\n\n2¦Ferries moved.¦\n");
        let plain = format!("{header}{rows}").replace('¦', separator);
        assert_is_the_corpus(read("-", plain.replace(" Article ", "Article")));
        for table in [
            plain.clone(),
            format!("sep={separator}\n{plain}"),
            format!("Articles, all of them¦¦\nText\n\n{header}{rows}{header}")
                .replace('¦', separator),
        ] {
            assert_is_the_corpus(read("a.csv", &table));
            assert_is_the_corpus(read("a.csv", utf16(&table)));
            assert_is_the_corpus(read("a.csv", format!("\u{feff}{table}")));
            assert_is_the_corpus(read("a.csv", encoding_rs::WINDOWS_1252.encode(&table).0));
        }
    }
}

#[test]
fn a_bad_row_names_its_line_and_the_rest_go_on() {
    let table = "id,text\r\n1,\"One.\r\nTwo.\"\r\n\r\n2,Too, many.\r\n3,\r\n4,Fine.\r\n5,\"Open.\r\n6,Lost.";
    let [first, long, blank, fine, open] = read("a.csv", table).try_into().unwrap();
    assert_eq!([first.unwrap().place(), fine.unwrap().place()], ["a.csv:2", "a.csv:7"]);
    assert_fails(long, &["a.csv:5", "3 cells"]);
    assert_fails(blank, &["a.csv:6", "empty"]);
    assert_fails(open, &["a.csv:8", "not closed", "line 9"]);
    assert_advises(
        only("a.csv", "name,words\nA,One."),
        &["a.csv", "name,words"],
        Remedy::Field("text"),
    );
    assert_fails(only("a.csv", "text,text\nOne.,Two."), &["two columns"]);
}

#[test]
fn quotes_that_a_script_left_alone_stay_in_their_cell() {
    let record = only("a.tsv", "id\ttext\n1\t\"Stop,\" he said. We did.\n").unwrap();
    assert_eq!(sentences(&record), ["\"Stop,\" he said.", "We did."]);
}

#[test]
fn json_reads_the_same_in_any_layout() {
    let rows = [
        json!({"Id": 1, "Document": CAFE, "tgt": ["It closed.", "It reopens."], "note": "] \\\" }"}),
        json!({"id": "2", "src": "Ferries moved."}),
    ];
    let [a, b] = &rows;
    let array = json!(rows);
    for text in
        [format!("{array}"), format!("{array:#}"), format!("{a:#}\n{b:#}"), format!("{a}\r{b}\r")]
    {
        assert_is_the_corpus(read("-", text));
    }
    let [first, second, rest] = read("a.json", format!("[{a}, 7, {b}"))
        .into_iter()
        .take(3)
        .collect::<Vec<_>>()
        .try_into()
        .unwrap();
    assert!(first.is_ok() && rest.is_ok());
    assert_fails(second, &["a.json#2", "JSON object"]);
    assert_fails(read("a.json", format!("[{a}, {b}")).pop().unwrap(), &["a.json#3", "cut off"]);
}

#[test]
fn parquet_is_read_from_a_file_or_a_pipe() {
    for path in ["files/snappy.parquet", "files/zstd.parquet"].map(fixture) {
        assert_is_the_corpus(Reader::new().open(&path).map(|entry| entry?.parse()));
        let bytes = std::fs::read(path).unwrap();
        assert_is_the_corpus(read("-", &bytes));
        assert_fails(only("a.parquet", &bytes[..bytes.len() / 2]), &["a.parquet", "cut off"]);
    }
}

#[test]
fn an_ambiguous_field_is_an_error_until_it_is_named() {
    let row = json!({"article": "One.", "content": "Two.", "gold": "A.", "tldr": "B."}).to_string();
    assert_advises(only("a.jsonl", &row), &["`article`", "`content`"], Remedy::Field("text"));
    let reader = Reader::new().with_field(Field::Text, "Content");
    let record = only_with(&reader, "a.jsonl", &row).unwrap();
    assert_eq!(sentences(&record), ["Two."]);
    assert_advises(record.require_summary(), &["`gold`", "`tldr`"], Remedy::Field("summary"));
    let reader = reader.with_field(Field::Summary, "article");
    assert_eq!(only_with(&reader, "a.jsonl", &row).unwrap().summary(), Some("One."));
    assert_fails(
        only_with(&reader, "a.jsonl", r#"{"text": "One."}"#),
        &["no `Content`", "it has: text"],
    );
}

#[test]
fn the_benchmarks_load_as_they_are_published() {
    let long = |tokens: &[&str], heading: &str, label: u8| {
        json!([tokens, heading, 0.1, tokens.join(" "), label, 0])
    };
    let forms = [
        ("a.story", "we ask .\n\nit fell .\n\n@highlight\n\nit  fell .\n".into()),
        ("a.summary", "[SN]URL[SN]\nx\n\n[SN]FIRST-SENTENCE[SN]\nit fell .\n\n[SN]RESTBODY[SN]\nwe ask .\nit fell .".into()),
        ("a.data", "[XSUM]URL[XSUM]\nx\n[XSUM]INTRODUCTION[XSUM]\nit fell .\n[XSUM]RESTBODY[XSUM]\nwe ask .\nit fell .".into()),
        ("tifu.json", json!({"selftext": "No.", "selftext_without_tldr": "we ask .\n\nit fell .", "tldr": "it fell ."}).to_string()),
        ("presumm.json", json!([{"src": [["we", "ask", "."], ["it", "fell", "."]], "tgt": [["it", "fell", "."]]}]).to_string()),
        ("matchsum.jsonl", json!({"text": ["we ask .", "it fell ."], "summary": ["it fell ."], "label": [1]}).to_string()),
        ("long.json", json!({"abstract": "No.", "gold": [["it", "fell", "."]], "sentences": [long(&["we", "ask", "."], "introduction", 0), long(&["it", "fell", "."], "results", 1)]}).to_string()),
        ("cohan.txt", json!({"article_id": "x", "article_text": ["we ask .", "it fell ."], "abstract_text": ["<S> it fell . </S>"], "labels": null,
            "section_names": ["introduction", "results"], "sections": [["we ask .", ""], ["it fell ."]]}).to_string()),
    ];
    for (name, text) in forms {
        let record = only(name, text).unwrap();
        assert_eq!(
            (sentences(&record), record.summary()),
            (vec!["we ask .", "it fell ."], Some("it fell .")),
            "{name}"
        );
        let is_labelled = name.starts_with(['m', 'l']);
        assert_eq!(record.extract().unwrap(), is_labelled.then(|| vec![1]), "{name}");
        let is_sectioned = record.document().section_of(1).unwrap().kind() == SectionKind::Results;
        assert_eq!(is_sectioned, name.starts_with(['c', 'l']), "{name}");
    }
}

#[test]
fn a_longsumm_paper_takes_its_summary_from_the_file_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(fixture("files/wells.json"), folder.path().join("7.paper.json")).unwrap();
    std::fs::write(folder.path().join("7.summary.json"), r#"{"id": 7, "summary": ["A.", "B."]}"#)
        .unwrap();
    let records: Vec<_> =
        Reader::new().open(folder.path()).map(|entry| entry.unwrap().parse().unwrap()).collect();
    assert_eq!(records.iter().map(Record::summary).collect::<Vec<_>>(), [Some("A.\nB.")]);
}

#[test]
fn a_record_that_is_not_in_the_named_encoding_is_refused() {
    let reader = Reader::new().with_encoding("euc-kr").unwrap();
    assert_fails(only_with(&reader, "a.jsonl", b"{\"text\": \"Caf\xe9 shut.\"}"), &["EUC-KR"]);
    assert_fails(only_with(&reader, "a.csv", b"id,text\n1,Caf\xe9 shut.\n"), &["EUC-KR"]);
}

#[test]
fn a_character_across_the_end_of_a_tables_head_is_still_utf_8() {
    let table = format!("notes,text\n{},Café.\n", "a".repeat((1 << 16) - 16));
    assert_eq!(table.find('é'), Some((1 << 16) - 1));
    let record = only_with(&Reader::new(), "a.csv", table).unwrap();
    assert_eq!((sentences(&record), record.document().warnings()), (vec!["Café."], &[][..]));
}
