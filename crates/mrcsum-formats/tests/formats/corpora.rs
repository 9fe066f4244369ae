//! Tables, arrays, Parquet, field names, and the benchmarks' own forms.

use mrcsum_core::{Remedy, Result, SectionKind};
use mrcsum_formats::{Field, Reader, Record};
use mrcsum_tests::fixture;
use serde_json::json;

use crate::formats::{assert_advises, assert_reads, only, only_with, read, sentences, utf16};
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

#[test]
fn a_text_whose_field_is_in_doubt_is_refused() {
    let cases = [
        ("key,type,Comment\nk1,article,It closed.\nk2,note,It opened.", "key,type,Comment"),
        ("id,source,description\n1,Reuters,The pier closed.", "`source` and `description`"),
    ];
    for (table, candidates) in cases {
        assert_advises(only("a.csv", table), &[candidates], Remedy::Field("text"));
    }
    assert_reads(
        "a.csv",
        "source,target,note\nIt closed.,Shut.,a note of many more words",
        "It closed.",
    );
}

#[test]
fn what_other_programs_write_beside_the_text_does_no_harm() {
    assert_reads("a.csv", "body,documents,sentences\nIt closed.,3,1", "It closed.");
    assert_reads("a.csv", "id, text\n1, \"It closed,  they say.\"", "It closed, they say.");
    let record = assert_reads(
        "a.jsonl",
        r#"{"_id": {"$oid": "f3"}, "title": NaN, "x": [-Infinity], "text": "\"NaN\" It is."}"#,
        "\"NaN\" It is.",
    );
    assert_eq!((record.document().id(), record.document().title()), ("f3", None));
    assert_reads(
        "a.jsonl",
        r#"{"sections": {"heading": ["Aims", null], "text": ["We dug.", "We left."]}}"#,
        "We dug.¦We left.",
    );
}

#[test]
fn a_corpus_has_one_encoding_however_late_it_shows() {
    let texts =
        [vec!["It closed."; 9000], vec!["It is £5.", "The café’s façade is très chic."]].concat();
    let json =
        Vec::from_iter(texts.iter().map(|text| json!({"text": text}).to_string())).join("\n");
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a.csv", format!("text\n{}", texts.join("\n"))), ("a.jsonl", json)] {
        std::fs::write(folder.path().join(name), encoding_rs::WINDOWS_1252.encode(&text).0)
            .unwrap();
        let records = Vec::from_iter(
            Reader::new()
                .open(folder.path().join(name))
                .map(|entry| entry.unwrap().parse().unwrap()),
        );
        assert_eq!(Vec::from_iter(records.iter().flat_map(sentences)), texts);
        assert_eq!(records.iter().flat_map(|record| record.document().warnings()).count(), 1);
    }
}

#[test]
fn parquet_gives_its_bytes_as_text_and_checks_its_pages() {
    let mut bytes = std::fs::read(fixture("files/bytes.parquet")).unwrap();
    assert_reads("a.parquet", &bytes, "The café closed.");
    let at = bytes.windows(6).position(|word| word == b"closed").unwrap();
    bytes[at] = b'k';
    assert_fails(only("a.parquet", bytes), &["a.parquet", "damaged"]);
}

#[test]
fn labels_keep_all_of_a_record() {
    let row = r#"{"n": [123456789012345678901234567890], "text": "Mine.", "summary": 7, "x": "It shut. We left.", "y": "It shut."}"#;
    let reader = Reader::new().with_field(Field::Text, "x").with_field(Field::Summary, "y");
    let labelled = only_with(&reader, "a.jsonl", row).unwrap().to_labelled_json(&[0], None, &[]);
    assert_eq!(
        labelled + "\n",
        std::fs::read_to_string(fixture("stored/v2/labels.jsonl")).unwrap()
    );
    let stored = Reader::new()
        .open(fixture("stored/v2/labels.jsonl"))
        .next()
        .unwrap()
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(
        (stored.document().text(), stored.summary()),
        ("It shut. We left.", Some("It shut."))
    );
    assert_eq!(stored.extract().unwrap(), Some(vec![0]));
}

#[test]
fn the_korean_corpora_load_as_they_are_described() {
    let (first, second, summary) = ("비가 왔다.", "다리가 닫혔다.", "비로 다리가 닫혔다.");
    let check = |record: Record, is_labelled: bool| {
        assert_eq!(
            (record.document().title(), sentences(&record)),
            (Some("폭우"), vec![first, second])
        );
        assert_eq!(
            (record.summary(), record.extract().unwrap()),
            (Some(summary), is_labelled.then(|| vec![1]))
        );
    };
    let text = json!([[{"index": 0, "sentence": first}], [], [{"index": 1, "sentence": second}]]);
    let row = json!({"id": "1", "title": "폭우", "text": text, "extractive": [1, null], "abstractive": [summary]});
    let hub = read(
        "a.json",
        format!("{:#}", json!({"delivery_date": "2020", "documents": [row, row], "name": "x"})),
    );
    assert_eq!(hub.into_iter().map(|record| check(record.unwrap(), true)).count(), 2);
    let report = json!({"Meta(Acqusition)": {"doc_name": "폭우"}, "Meta(Refine)": {"passage": format!("{first} {second}")}, "Annotation": {"summary1": summary}});
    check(only("a.json", format!("{report:#}")).unwrap(), false);

    let article = |id| json!({"id": id, "paragraph": [{"form": "폭우"}, {"form": format!("<p>{first} {second}</p>")}]});
    let news = format!(
        r#"{{"id": "N", "metadata": {{"annotation_level": ["원시"]}}, "document": [{}, {}]}}"#,
        article("N.1"),
        article("N.2")
    );
    let about = |id| json!({"document_id": id, "head": "폭우", "topic_sentences": [second], "summary_sentences": [summary]});
    let summaries = json!({"data": [about("N.2"), about("M.1")]}).to_string();
    assert_fails(read("SC.json", &summaries).remove(0), &["newspaper corpus"]);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("N.json"), news).unwrap();
    std::fs::write(folder.path().join("SC.json"), summaries).unwrap();
    let [joined, missing] = Vec::from_iter(Reader::new().open(folder.path())).try_into().unwrap();
    check(joined.unwrap().parse().unwrap(), true);
    assert_fails(missing, &["SC.json", "articles of 1 summaries"]);
}
