use mrcsum_core::Document;
use mrcsum_core::SectionKind::{self, *};
use mrcsum_text::{Splitter, parse};

fn kinds(document: &Document) -> Vec<SectionKind> {
    (0..document.sentences().len())
        .map(|index| document.section_of(index).unwrap().kind())
        .collect()
}

fn texts(document: &Document) -> Vec<&str> {
    document.sentences().iter().map(|sentence| sentence.text()).collect()
}

/// Writes the heading of a section, given its number and its name.
type Style<'a> = &'a dyn Fn(usize, &str) -> String;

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
fn a_paper_has_the_same_structure_in_any_style() {
    let roman = ["", "I", "II", "III", "IV", "V", "VI"];
    let styles: [Style<'_>; 8] = [
        &|_, name| format!("## {name}\n\n"),
        &|_, name| format!("{name}\n-----\n"),
        &|_, name| format!("**{name}**\n\n"),
        &|_, name| format!("{name}:\n"),
        &|_, name| format!("{}\n", name.to_lowercase()),
        &|index, name| format!("{index}. {name}\n"),
        &|index, name| format!("{index} {}\n\n", name.to_lowercase()),
        &|index, name| format!("{}. {}\n", roman[index.max(1)], name.to_uppercase()),
    ];
    for style in styles {
        let body: String = SECTIONS
            .iter()
            .enumerate()
            .map(|(index, (name, text))| format!("{}{text}\n\n", style(index, name)))
            .collect();
        let text = format!("An overview of dry wells\n\nB. Alder, County College.\n\n{body}");
        let document = parse(&text);
        assert_eq!(
            kinds(&document),
            [Introduction, Introduction, Methods, Results, Conclusion],
            "{text}"
        );
        assert_eq!(
            (document.title(), document.introduction().sentences, document.introduction().warning),
            (Some("An overview of dry wells"), 0..2, None)
        );
        assert_eq!(
            texts(&Splitter::new().with_all_sections(true).parse(&text))[1],
            "We sum it up."
        );
    }
    assert_eq!(
        kinds(&Splitter::new().parse_sections(SECTIONS)),
        [Introduction, Introduction, Methods, Results, Conclusion]
    );
}

#[test]
fn no_break_spaces_change_nothing() {
    let text = "# Dry wells? A study\n## 1 Introduction\nWe ask why.\n- one well\n- two wells\n\n2. Results\nThey were dry.";
    let [plain, pasted] =
        [text.into(), text.replace(' ', "\u{a0}")].map(|text: String| parse(&text));
    assert_eq!(
        (pasted.title(), texts(&pasted), kinds(&pasted)),
        (Some("Dry wells? A study"), texts(&plain), kinds(&plain))
    );
}

#[test]
fn the_introduction_goes_by_several_names() {
    for name in
        ["Background", "1 Overview", "MOTIVATION", "Ⅰ. 서 론", "1. Introduction and related work"]
    {
        let introduction = parse(&format!(
            "A note comes first.\n\n{name}\nIt starts. It goes on.\n\nResults\nIt ends."
        ))
        .introduction();
        assert_eq!((introduction.sentences, introduction.warning), (1..3, None), "{name}");
    }
}

#[test]
fn without_its_heading_the_introduction_is_guessed_with_a_warning() {
    let introduction =
        parse("# Wells\n## Why\nOne here. Two here.\n## How\nThree here.").introduction();
    assert!(
        introduction.sentences == (0..2) && introduction.warning.unwrap().contains("first section")
    );
    let introduction = parse(&"A well ran dry. ".repeat(12)).introduction();
    assert!(
        introduction.sentences == (0..3)
            && introduction.warning.unwrap().contains("opening sentences")
    );
}

#[test]
fn a_subsection_belongs_to_its_section() {
    let numbered = "1 Introduction\nOne.\n\n1.1 Our results\nTwo.\n\n2 Methods\nThree.\n\n2.1 Overview\nFour.\n\n3 Deep wells\nFive.";
    assert_eq!(kinds(&parse(numbered)), [Introduction, Introduction, Methods, Methods, Other]);
    assert_eq!(parse(numbered).introduction().sentences, 0..2);
    assert_eq!(
        kinds(&parse(
            "Methods\nOne.\n\nSite selection\nTwo.\n\nReferences\nAlder.\n\nAppendix\nThree."
        )),
        [Methods, Methods, Appendix]
    );
}

#[test]
fn an_abstract_ends_where_the_body_starts() {
    let structured = "Abstract\nBackground\nShort one.\nResults\nShort two.\n\nBackground\nThe body starts.\n\nResults\nIt ends.";
    assert_eq!(texts(&parse(structured)), ["The body starts.", "It ends."]);
    assert_eq!(
        texts(&parse("Abstract\n\nIn brief.\n\nThe body has no heading.")),
        ["The body has no heading."]
    );
    assert_eq!(texts(&parse("Abstract\n\nThis is all.")), ["This is all."]);
    assert_eq!(
        texts(&parse("# Notes\n## Abstract syntax\nTrees grow.\n## Types\nThey check.")),
        ["Trees grow.", "They check."]
    );
}

#[test]
fn markdown_that_is_not_prose_is_passed_over() {
    let text = "---\ntitle: 'Dry wells'\nyear: 2011\n---\nIt works. `dig` is fast.\n```sh\n# never as root\n\ndig\n```\n| a | b |\n![A well.](well.png)\nIt ends.";
    let document = parse(text);
    assert_eq!(
        (document.title(), texts(&document)),
        (Some("Dry wells"), vec!["It works.", "`dig` is fast.", "It ends."])
    );
    assert_eq!(texts(&parse("It works.\n\n```\n\nIt ends.")).last(), Some(&"It ends."));
}
