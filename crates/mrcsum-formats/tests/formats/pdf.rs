//! What a PDF draws beside its prose, and how it draws that.

use crate::formats::{assert_reads, only_with};

const LINES: [&str; 3] = [
    "The harbour board met on Monday and heard from all of the",
    "skippers who wished to speak about the state of the north",
    "pier, which the storm had broken in two places last week.",
];

/// `text` in Courier, whose letters are 0.6 of its `size` wide.
fn draw(x: f32, y: f32, size: f32, text: &str) -> String {
    format!("BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n")
}

fn lines(x: f32, lines: &[&str]) -> String {
    lines
        .iter()
        .zip(0_u8..)
        .map(|(line, row)| draw(x, 600.0 - 13.0 * f32::from(row), 10.0, line))
        .collect()
}

fn pdf(content: &str) -> String {
    format!(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n\
         3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R\
         /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>>endobj\n\
         4 0 obj<</Length {}>>stream\n{content}\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF",
        content.len()
    )
}

#[test]
fn what_is_drawn_around_or_over_the_prose_is_left_out() {
    let (prose, numbers) = (lines(72.0, &LINES), ["11", "12", "13"]);
    let extras = [
        lines(40.0, &numbers),
        lines(500.0, &numbers),
        lines(72.3, &LINES),
        draw(90.0, 570.0, 60.0, "DRAFT"),
        draw(72.0, 613.0, 10.0, "2 The pier . . . . . . . . . . . . . . 14"),
    ];
    for extra in extras {
        assert_reads("a.pdf", pdf(&(extra + &prose)), &LINES.join(" "));
    }
    assert_reads("a.pdf", format!("Notice: undefined index\n{}", pdf(&prose)), &LINES.join(" "));
}

#[test]
fn a_hyphen_that_belongs_to_its_word_is_kept() {
    let text = [
        "We had success with the B-",
        "52 model, and fully thirty-",
        "one short-",
        "and long-range ones were success-",
        "fully built.",
    ];
    let expected = "We had success with the B-52 model, and fully thirty-one short- and long-range ones were successfully built.";
    assert_reads("a.pdf", pdf(&lines(72.0, &text)), expected);
}

#[test]
fn exponents_and_fractions_keep_their_meaning() {
    let content = [
        draw(72.0, 600.0, 10.0, "We ran 10"),
        draw(126.0, 604.0, 7.0, "12"),
        draw(140.0, 600.0, 10.0, "tests in"),
        draw(193.0, 604.0, 7.0, "3"),
        draw(193.0, 596.5, 7.0, "4"),
        draw(202.0, 600.0, 10.0, "of a day."),
        draw(256.0, 604.0, 7.0, "5"),
    ];
    assert_reads("a.pdf", pdf(&content.concat()), "We ran 10¹² tests in 3/4 of a day.");
}

#[test]
fn a_damaged_stream_is_reported() {
    let damaged =
        "5 0 obj<</Filter/FlateDecode/Length 6>>stream\nbroken\nendstream endobj\ntrailer";
    let file = pdf(&lines(72.0, &LINES)).replace("trailer", damaged);
    let record = only_with(&mrcsum_formats::Reader::new(), "a.pdf", file).unwrap();
    assert!(record.document().warnings()[0].contains("damaged"));
}

#[test]
fn a_korean_word_that_is_wrapped_stays_whole() {
    let file = std::fs::read(mrcsum_tests::fixture("files/korean-wrapped.pdf")).unwrap();
    assert_reads("a.pdf", file, "회의는 금요일 오전에 시청 강당에서 열린다.");
}
