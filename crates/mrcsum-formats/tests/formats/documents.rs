//! One small paper in every format, and those files damaged.

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};
use mrcsum_core::{ErrorKind, Remedy, SectionKind};
use mrcsum_formats::Reader;
use mrcsum_tests::fixture;
use mrcsum_text::Splitter;
use proptest::prelude::*;

use crate::formats::{assert_advises, gzip, only, only_with, sentences, utf16};
use mrcsum_tests::assert_fails;

const FORMATS: [&str; 8] = ["txt", "md", "html", "pdf", "docx", "nxml", "tei.xml", "json"];
const SENTENCES: [&str; 5] = [
    "Wells in the valley ran dry twice in a decade, and the café closed both times.",
    "Nobody had measured the long-term level of the water.",
    "We did so every week for a year, at six sites.",
    "The level fell by two metres each summer, when the orchards were watered.",
    "A steady long-term fall was found only in the two wells that lie nearest to the new pumping station.",
];

fn file(name: &str) -> Vec<u8> {
    std::fs::read(fixture("files").join(name)).unwrap()
}

fn wells(format: &str) -> (String, Vec<u8>) {
    (format!("wells.{format}"), file(&format!("wells.{format}")))
}

#[test]
fn every_format_gives_the_same_paper_by_its_name_or_its_content() {
    for (name, bytes) in FORMATS.map(wells) {
        for record in [only(&name, &bytes), only("-", &bytes), only("a.gz", gzip(&bytes))] {
            let record = record.unwrap();
            let document = record.document();
            assert_eq!(sentences(&record), SENTENCES, "{name}");
            assert_eq!(document.title(), Some("Why the Village Wells Ran Dry"), "{name}");
            assert_eq!(document.introduction().sentences, 0..3, "{name}");
            assert_eq!(document.section_of(3).unwrap().kind(), SectionKind::Results, "{name}");
            assert!(document.warnings().is_empty(), "{name}");
        }
    }
}

#[test]
fn marked_up_files_read_the_same_however_they_were_saved() {
    for (name, bytes) in ["txt", "md", "html", "nxml", "tei.xml", "json"].map(wells) {
        let text = String::from_utf8(bytes).unwrap();
        let windows = |text: &str| encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
        for saved in [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            format!("\u{feff}{text}").into_bytes(),
            utf16(&text),
            utf16(&text)[2..].to_vec(),
            windows(&text),
            windows(&text.replace("utf-8", "windows-1252")),
            text.replace("utf-8", "windows-1252").into_bytes(),
        ] {
            assert_eq!(sentences(&only(&name, saved).unwrap()), SENTENCES, "{name}");
        }
    }
}

#[test]
fn an_encoding_is_guessed_declared_or_named() {
    let euc_kr = |text: &str| encoding_rs::EUC_KR.encode(text).0.into_owned();
    let guessed = only("a.txt", euc_kr(mrcsum_tests::KOREAN)).unwrap();
    assert_eq!(guessed.document().text(), mrcsum_tests::KOREAN);
    assert!(guessed.document().warnings()[0].contains("EUC-KR"));
    let page = only("a.html", euc_kr("<meta charset=euc-kr><p>끝.")).unwrap();
    let named =
        only_with(&Reader::new().with_encoding("CP949").unwrap(), "a.txt", euc_kr("끝.")).unwrap();
    for record in [page, named] {
        assert_eq!((sentences(&record), record.document().warnings().len()), (vec!["끝."], 0));
    }
    assert_fails(Reader::new().with_encoding("klingon"), &["klingon"]);
}

#[test]
fn a_papers_abstract_is_its_summary_and_is_kept_on_request() {
    let all = Reader::new().with_splitter(Splitter::new().with_all_sections(true));
    for (name, bytes) in ["nxml", "tei.xml", "json"].map(wells) {
        assert_eq!(
            only(&name, bytes).unwrap().summary(),
            Some("We measured six wells for a year.")
        );
    }
    for (name, bytes) in ["md", "pdf", "docx", "nxml", "tei.xml", "json"].map(wells) {
        assert_eq!(
            sentences(&only_with(&all, &name, bytes).unwrap())[0],
            "We measured six wells for a year.",
            "{name}"
        );
    }
}

#[test]
fn a_labelled_file_is_a_record_of_the_same_paper() {
    let record = only("wells.nxml", file("wells.nxml")).unwrap();
    let again = only("c.jsonl", record.to_labelled_json(&[3], None, &[])).unwrap();
    assert_eq!((sentences(&again), again.summary()), (SENTENCES.to_vec(), record.summary()));
    assert_eq!(again.document().introduction().sentences, 0..3);
}

#[test]
fn a_pdf_in_a_korean_font_is_read() {
    assert_eq!(sentences(&only("k.pdf", file("korean.pdf")).unwrap()), ["회의는 금요일에 열린다."]);
}

#[test]
fn what_cannot_be_read_is_named() {
    let cases: [(&str, &[u8], &str); 9] = [
        ("s.pdf", &file("scanned.pdf"), "scanned"),
        ("e.pdf", &file("encrypted.pdf"), "encrypted"),
        ("a.pdf", b"Access denied.", "does not begin"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as DOCX"),
        ("a.txt", b"{\\rtf1 Hello.}", "RTF"),
        ("a.xml", b"<rss><item>Hi.</item></rss>", "<rss>"),
        ("a.bin", b"\x7fELF\x02\0\0", "not text"),
        ("a.txt", b"Caf\xc3\xa9 caf\xc3\xa9 caf\xc3", "byte 15"),
        ("a.html", b"<html><body><script>app()</script></body></html>", "empty"),
    ];
    for (name, bytes, cause) in cases {
        assert_fails(only(name, bytes), &[name, cause]);
    }
    for (name, _) in FORMATS.map(wells) {
        assert_fails(only(&name, ""), &[&name, "empty"]);
    }
}

#[test]
fn a_file_that_is_cut_off_says_so() {
    for (name, bytes) in ["pdf", "docx", "nxml", "tei.xml", "json"].map(wells) {
        assert_fails(only(&name, &bytes[..bytes.len() * 3 / 4]), &[&name, "cut off"]);
    }
    let page = file("wells.html");
    let record = only("a.html", &page[..page.len() * 3 / 4]).unwrap();
    assert!(record.document().warnings()[0].contains("cut off"));
}

#[test]
fn xml_loads_and_expands_no_entities() {
    let secret = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&secret, "hidden").unwrap();
    let xml = format!(
        "<?xml version='1.0'?><!DOCTYPE article [<!ENTITY a SYSTEM 'file://{}'><!ENTITY b '&a;&a;'>]>\
         <article><body><p>It is &a;&b; fine.</p></body></article>",
        secret.path().display()
    );
    let record = only("a.xml", xml).unwrap();
    assert_eq!(sentences(&record), ["It is fine."]);
    assert!(record.document().warnings()[0].contains("&a;"));
}

#[test]
fn nesting_is_limited_and_the_limit_can_be_raised() {
    let nested = |depth: usize| {
        let wrap = |open: &str, inside: &str, close: &str| {
            open.repeat(depth) + inside + &close.repeat(depth)
        };
        [
            (
                "a.xml",
                format!(
                    "<article><body>{}</body></article>",
                    wrap("<sec>", "<p>Deep.</p>", "</sec>")
                ),
            ),
            ("a.html", wrap("<blockquote>", "Deep.", "</blockquote>")),
            ("a.jsonl", format!(r#"{{"text": "Deep.", "more": {}}}"#, wrap("[", "", "]"))),
        ]
    };
    for (name, text) in nested(300).into_iter().chain(nested(20_000)) {
        assert_advises(only(name, text), &[name, "256"], Remedy::MaxDepth);
    }
    for (name, text) in nested(1000) {
        let record = only_with(&Reader::new().with_max_depth(Reader::DEEPEST), name, text);
        assert_eq!(sentences(&record.unwrap()), ["Deep."]);
    }
    assert_eq!(
        sentences(&only_with(&Reader::new(), "a.md", ">".repeat(50_000) + " Deep.").unwrap()),
        ["Deep."]
    );
}

#[test]
fn what_unpacks_to_too_much_is_refused() {
    let spaces = vec![b' '; 2 << 20];
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("word/document.xml", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&spaces).unwrap();
    let deflate = |bytes: &[u8]| {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let pdf = [b"%PDF-1.4\n<<>>stream\n", &deflate(&deflate(&spaces))[..], b"\nendstream\n%%EOF"]
        .concat();
    for (name, bytes) in [
        ("a.docx", zip.finish().unwrap().into_inner()),
        ("a.pdf", pdf),
        ("a.html.gz", gzip(&spaces)),
    ] {
        let error = only(name, bytes).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TooLarge, "{error}");
        assert_advises(Err::<(), _>(error), &[name], Remedy::MaxBytes);
    }
}

proptest! {
    #![proptest_config(mrcsum_tests::seeded(600))]

    #[test]
    fn a_damaged_file_gives_sound_sentences_or_an_error_with_its_name(
        which in 0..11_usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>(), 0..4_u8), 1..6),
    ) {
        let table = b"Export\nid;Text\n1;\"One. \"\"Two\"\".\"\n2;Three.\n".to_vec();
        let others = [("a.csv".into(), table), ("a.parquet".into(), file("snappy.parquet")), ("k.pdf".into(), file("korean.pdf"))];
        let (name, mut bytes) = FORMATS.map(wells).into_iter().chain(others).nth(which).unwrap();
        for (place, byte, edit) in edits {
            let at = place.index(bytes.len());
            match edit {
                0 => bytes.insert(at, byte),
                1 => drop(bytes.drain(at..(bytes.len() - 1).min(at + usize::from(byte)))),
                _ => bytes[at] = byte,
            }
        }
        for record in Reader::new().read(&name, &bytes[..]).map(|entry| entry?.parse()) {
            match record {
                Err(error) => prop_assert!(error.to_string().starts_with(&name), "{}", error),
                Ok(record) => for sentence in record.document().sentences() {
                    let slice = &record.document().text()[sentence.range()];
                    prop_assert!(slice.split_whitespace().eq(sentence.text().split_whitespace()));
                },
            }
        }
    }
}

#[test]
fn prose_is_not_lost_to_the_name_or_the_markup_around_it() {
    let long = "We ask each candidate the same questions, in the same order, and write down what they say. ".repeat(4);
    let page = format!(
        "<html><body><article><header><h1>Hiring well</h1><p>The lead says it all, in brief.</p></header><div><p>{long}</p>\
         <section id=related-work><h2>Related work</h2><p>Others did it first.</p></section>\
         <figure><blockquote><p>It is kind, they said.</p></blockquote></figure><p>{long}</p></div></article></body></html>"
    );
    let cases = [
        ("a.html", page, &["The lead says", "Others did it", "It is kind"][..]),
        (
            "a.html",
            format!("<html><b>From: Bob</b><pre>{long}\n\nSo we &lt;3 it.</pre></html>"),
            &["So we <3 it."],
        ),
        (
            "a.txt",
            "We hire.\n\nReferences\n\nCall two.\n\nFirst day\n\nSay hello.".into(),
            &["Call two.", "Say hello."],
        ),
    ];
    for (name, text, kept) in cases {
        let found = sentences(&only(name, text).unwrap()).join("\n");
        assert!(kept.iter().all(|sentence| found.contains(sentence)), "{found}");
    }
}

#[test]
fn a_page_on_its_side_reads_the_same() {
    for degrees in ["/Rotate 90 ", "/Rotate 180", "/Rotate 270"] {
        let mut pdf = file("wells.pdf");
        // In as many bytes, so that the file's index still holds.
        while let Some(at) = pdf.windows(11).position(|bytes| bytes == b"/Rotate 0 /") {
            let end = at + pdf[at..].windows(2).position(|bytes| bytes == b">>").unwrap() + 2;
            pdf[at..end].copy_from_slice(format!("{degrees:<width$}", width = end - at).as_bytes());
        }
        assert_ne!(pdf, file("wells.pdf"));
        assert_eq!(sentences(&only("a.pdf", pdf).unwrap()), SENTENCES);
    }
}
