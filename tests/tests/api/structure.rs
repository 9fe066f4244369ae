use mrcsum::SectionKind::{self, *};
use mrcsum::formats::Reader;
use mrcsum::{Document, Labeler};

fn kinds(document: &Document) -> Vec<SectionKind> {
    (0..document.sentences().len())
        .map(|index| document.section_of(index).unwrap().kind())
        .collect()
}

const SECTIONS: [(&str, &str); 7] = [
    ("Abstract", "We sum it up."),
    ("Introduction", "Wells run dry. We ask why."),
    ("Materials and Methods", "We dug holes."),
    ("Results", "They were dry."),
    ("Conclusion", "It rained less."),
    ("Acknowledgements", "We thank the county."),
    ("References", "Alder, B. Wells. 2011."),
];

#[test]
fn a_labelled_paper_keeps_its_sections_and_its_targets() {
    let sections: Vec<_> = SECTIONS
        .iter()
        .map(|(heading, text)| serde_json::json!({"heading": heading, "text": text}))
        .collect();
    let read = |json: String| {
        Reader::new().read("p.jsonl", json.as_bytes()).next().unwrap().unwrap().parse().unwrap()
    };
    let record = read(serde_json::json!({"sections": sections}).to_string());
    let targets =
        mrcsum::oracle::Soft::new(1).targets(record.document(), "Wells run dry.").unwrap();
    let json = record.to_labelled_json(&[0], Some(&targets), &[]);
    assert_eq!(
        (kinds(read(json.clone()).document()), read(json.clone()).targets().unwrap()),
        (kinds(record.document()), Some(vec![0.2, 0.0, 0.0, 0.0333, 0.0]))
    );
    // Sentences that were split another way are still found under their headings.
    let resplit =
        read(json.replace(r#""Wells run dry.","We ask why.""#, r#""Wells run dry. We ask why.""#));
    assert_eq!(kinds(resplit.document()), [Introduction, Methods, Results, Conclusion]);
}
