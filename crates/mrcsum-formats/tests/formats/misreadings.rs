//! Markup that must change no number and lose no prose.

use mrcsum_core::Remedy;

use crate::formats::{assert_advises, assert_reads, only, only_with, zip};

const FILLER: &str = "The harbour board met for three hours on Monday, and heard from every skipper who wished to speak.";

fn page(body: &str) -> String {
    format!("<html><head><title>Harbour news</title></head><body>{body}</body></html>")
}

fn word(body: &str, more: &[(&str, &str)]) -> Vec<u8> {
    let document = format!("<w:document><w:body>{body}</w:body></w:document>");
    zip(&[&[("word/document.xml", &*document)], more].concat())
}

fn run(properties: &str, text: &str) -> String {
    format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>")
}

fn paragraph(text: &str) -> String {
    format!("<w:p>{}</w:p>", run("", text))
}

#[test]
fn exponents_and_struck_words_mean_the_same_in_every_format() {
    let expected = "On the 2nd day 10⁻⁶ g of CO2 was found.";
    let tagged = |strike: &str| {
        format!(
            "On the 2<sup>nd</sup> day 10<sup>-6</sup> g of CO<sub>2</sub> was <{strike}>not </{strike}>found."
        )
    };
    for strike in ["s", "del"] {
        assert_reads("a.html", page(&format!("<p>{}</p>", tagged(strike))), expected);
        assert_reads("a.md", tagged(strike), expected);
    }
    assert_reads(
        "a.xml",
        format!("<article><body><p>{}</p></body></article>", tagged("strike")),
        expected,
    );
    let (up, down) = ("<w:vertAlign w:val='superscript'/>", "<w:vertAlign w:val='subscript'/>");
    let runs = [
        ("", "On the 2"),
        (up, "nd"),
        ("", " day 10"),
        (up, "-6"),
        ("", " g of CO"),
        (down, "2"),
        ("<w:strike w:val='0'/>", " was "),
        ("<w:dstrike/>", "not "),
        ("", "found."),
    ];
    let runs = runs.map(|(properties, text)| run(properties, text)).concat();
    assert_reads("a.docx", word(&format!("<w:p>{runs}</w:p>"), &[]), expected);
}

#[test]
fn a_formula_is_spelled_out_within_its_sentence() {
    let math = "<math><mn>2</mn><mfrac><mn>1</mn><mrow><mi>n</mi><mo>+</mo><msup><mi>x</mi><mn>3</mn></msup></mrow></mfrac></math>";
    let expected = "Add 2 1/(n+x³) cups.";
    let katex =
        format!("<span class=katex><span>{math}</span><span class=katex-html>21n</span></span>");
    for math in [math, &katex] {
        assert_reads("a.html", page(&format!("<p>Add {math} cups.</p>")), expected);
    }
    assert_reads(
        "a.xml",
        format!("<article><body><p>Add {math} cups.</p></body></article>"),
        expected,
    );
    let half = "<m:oMath><m:f><m:fPr/><m:num><m:r><m:t>3</m:t></m:r></m:num><m:den><m:r><m:t>4</m:t></m:r></m:den></m:f></m:oMath>";
    assert_reads(
        "a.docx",
        word(&format!("<w:p>{}{half}{}</w:p>", run("", "Add "), run("", " cup.")), &[]),
        "Add 3/4 cup.",
    );
}

#[test]
fn a_page_is_read_as_a_browser_shows_it() {
    assert_reads(
        "a.html",
        page("<div>It opens on <x-date>3 May</x-date> in <st1:place>Hull</st1:place> again.</div>"),
        "It opens on 3 May in Hull again.",
    );
    assert_reads(
        "a.html",
        page("<p class='credit-union captions-on'>It lends.</p><p class=photo-credit>By Ann.</p>"),
        "It lends.",
    );
    assert_reads(
        "a.xhtml",
        "<?xml version='1.0'?><html><head><title/><script src='a'/></head><body><p>It rained.</p></body></html>",
        "It rained.",
    );
    assert_reads(
        "a.html",
        page(&format!(
            "<pre>{FILLER}</pre><hr><pre>It then went home\nfor the night.</pre><pre>x = f(y);</pre>"
        )),
        &format!("{FILLER}¦It then went home for the night."),
    );
}

#[test]
fn an_article_is_all_of_its_wrappers_and_no_notice() {
    let body: Vec<String> = (0..8).map(|n| FILLER.replace("three", &n.to_string())).collect();
    let wrapped = |text: &str| format!("<div><div><div><p>{text}</p></div></div></div>");
    let (lead, last) = ("The quay will be rebuilt.", "Work starts in the spring.");
    let notice =
        "<div id=consentBox><p>We keep track of your visits, and of much else besides.</p></div>";
    let inside = [wrapped(lead), wrapped(&body.join("</p><p>")), wrapped(last)].concat();
    for tag in ["main", "div"] {
        let html = page(&format!(
            "{notice}<{tag}><h1>Harbour news</h1>{inside}</{tag}><div class=footer><p>All rights are ours.</p></div>"
        ));
        assert_reads("a.html", html, &format!("{lead}¦{}¦{last}", body.join("¦")));
    }
}

#[test]
fn a_page_of_too_many_tags_or_levels_is_refused_before_it_is_built() {
    assert_advises(only("a.html", "<i>a</i>".repeat(40_000)), &["tags"], Remedy::MaxBytes);
    let nested = "<dl><dd>".repeat(100_000);
    assert_advises(
        only_with(&mrcsum_formats::Reader::new(), "a.html", nested),
        &["256"],
        Remedy::MaxDepth,
    );
}

#[test]
fn markdown_keeps_the_prose_within_its_extensions() {
    let text = "import A from './a';\n\n:::note Heed\nIt is hot.\n:::\n\n!!! tip \"Hint\"\n    Wear gloves.\n\n\
        {% include a.html %}\n{{< note >}}Go slowly.{{< /note >}}\n\n<img src=a.png>\nIt cools.\n\n\
        <div><p>Tea &amp; cake follow.</p><!-- no --><script>no()</script></div>\n\n    code";
    assert_reads("a.md", text, "It is hot.¦Wear gloves.¦Go slowly.¦It cools.¦Tea & cake follow.");
}

#[test]
fn a_txt_file_is_plain_text_and_one_link_is_no_markdown() {
    let text = "It is 2*3*4 m, see [here](https://example.org).";
    for name in ["a.txt", "-"] {
        assert_reads(name, text, text);
    }
}

#[test]
fn pages_of_text_lose_their_heads_and_feet() {
    let foot = |page| format!("\n\nVale            Draft            [Page {page}]\n\u{c}\n");
    let text = format!(
        "Harbour Board          A. Vale\nMemo 12               May 2020\n\n   Rules of the Quay\n\nBoats must be tied at{}\
         Memo 12          Quay\n\nboth ends. Nets are stowed.{}",
        foot(1),
        foot(2)
    );
    let record = assert_reads("a.txt", &text, "Boats must be tied at both ends.¦Nets are stowed.");
    let document = record.document();
    assert_eq!((document.title(), document.page_of(1)), (Some("Rules of the Quay"), Some(2)));
    assert_eq!(&text.as_str()[document.sentences()[1].range()], "Nets are stowed.");
}

#[test]
fn a_word_file_is_read_as_word_shows_it() {
    let styles =
        "<w:styles><w:style w:styleId='Secret'><w:rPr><w:vanish/></w:rPr></w:style></w:styles>";
    let body = [
        format!("<w:p><w:pPr><w:framePr w:dropCap='drop'/></w:pPr>{}</w:p>", run("", "G")),
        format!("<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{}</w:p>", run("", "ive ")),
        format!(
            "<w:p><w:r><w:sym w:font='Symbol' w:char='F0A3'/></w:r>{}{}{}{}</w:p>",
            run("", "8 "),
            run("<w:rFonts w:ascii='Symbol'/>", "m"),
            run("<w:rStyle w:val='Secret'/>", "never "),
            run("", "g a day.")
        ),
        format!(
            "<w:tbl><w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr></w:tbl>",
            paragraph("Dose"),
            paragraph("Take it with food.")
        ),
        "<w:altChunk r:id='a'/><w:altChunk r:id='b'/>".into(),
    ];
    let links = "<Relationships><Relationship Id='a' Target='/a.html'/><Relationship Id='b' Target='b.rtf'/></Relationships>";
    let parts = [
        ("word/styles.xml", styles),
        ("word/_rels/document.xml.rels", links),
        ("a.html", "<html><p>Keep it cool.</p></html>"),
        ("word/b.rtf", "{\\rtf1 Lost.}"),
    ];
    let record = assert_reads(
        "a.docx",
        word(&body.concat(), &parts),
        "Give ≤8 μg a day.¦Take it with food.¦Keep it cool.",
    );
    assert!(record.document().warnings()[0].contains("b.rtf was not read"));
}

#[test]
fn tables_are_read_where_they_are_all_there_is_and_otherwise_accounted_for() {
    let row = format!(
        "<w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr>",
        paragraph("Berth"),
        paragraph("12 metres")
    );
    assert_reads("a.docx", word(&format!("<w:tbl>{row}</w:tbl>"), &[]), "Berth | 12 metres");
    let files = [
        (
            "a.docx",
            word(&format!("{}<w:tbl>{}</w:tbl>", paragraph("See the list."), row.repeat(40)), &[]),
        ),
        ("a.md", format!("See the list.\n\n```\n{}```", "berth = 12\n".repeat(40)).into()),
        (
            "a.html",
            page(&format!(
                "<p>See the list.</p><table>{}</table>",
                "<tr><td>Berth<td>12 metres".repeat(40)
            ))
            .into(),
        ),
    ];
    for (name, bytes) in files {
        assert!(
            assert_reads(name, bytes, "See the list.").document().warnings()[0]
                .contains("was left out"),
            "{name}"
        );
    }
}

#[test]
fn a_book_is_read_in_the_order_of_its_spine() {
    let package = "<package xmlns='http://www.idpf.org/2007/opf' version='3.0'><metadata><dc:title>Two Tides</dc:title></metadata><manifest>\
        <item id='a' href='a%201.xhtml' media-type='application/xhtml+xml'/><item id='b' href='b.xhtml' media-type='application/xhtml+xml'/>\
        </manifest><spine><itemref idref='b'/><itemref idref='a'/></spine></package>";
    let chapter = |text| {
        format!("<?xml version='1.0'?><html><head><title/></head><body>{text}</body></html>")
    };
    let [ebb, flood] = [
        "<h1>Ebb</h1><p>It fell.</p>",
        "<div epub:type='toc'>Ebb.</div><h1>Flood</h1><p>It rose.</p>",
    ]
    .map(chapter);
    let files = [
        ("mimetype", "application/epub+zip"),
        (
            "META-INF/container.xml",
            "<container><rootfiles><rootfile full-path='x/p.opf' media-type='application/oebps-package+xml'/></rootfiles></container>",
        ),
        ("x/p.opf", package),
        ("x/b.xhtml", &flood),
        ("x/a 1.xhtml", &ebb),
        ("META-INF/encryption.xml", "<CipherReference URI='x/b.xhtml'/>"),
    ];
    let record = assert_reads("-", zip(&files[..5]), "It rose.¦It fell.");
    let document = record.document();
    assert_eq!(
        (document.title(), document.section_of(1).unwrap().heading()),
        (Some("Two Tides"), Some("Ebb"))
    );
    mrcsum_tests::assert_fails(only("a.epub", zip(&files[..4])), &["a.epub", "lacks its chapter"]);
    mrcsum_tests::assert_fails(only("a.epub", zip(&files)), &["a.epub", "DRM"]);
}
