use mrcsum_core::Document;
use mrcsum_text::{Standing, Terms, parse};

const SOUND: [&str; 3] = [
    "A storm tore forty planks from the north pier of Marlow Bay on Monday night.",
    "The council expects the repairs to take six weeks and to cost two million pounds.",
    "Ferries will sail from the old river quay until the engineers have finished their work.",
];

fn standing(sentences: &[&str]) -> Standing {
    let document = Document::from_sentences(sentences);
    Standing::of(&document, &Terms::new(&document))
}

/// Whether `sentence` is a last resort after sound ones, and what it leans on.
fn judged(sentence: &str) -> (bool, Option<usize>) {
    let standing = standing(&[&SOUND[..], &[sentence]].concat());
    assert_eq!(standing.last_resort()[..3], [false; 3]);
    (standing.last_resort()[3], standing.antecedents()[3].clone().next_back())
}

#[test]
fn what_says_nothing_is_a_last_resort() {
    for sentence in [
        "A crane on the pier at dawn",
        "the pier is closed until the planks are replaced.",
        "They are right.",
        "Um, yeah, okay, so, uh, that sort of thing, yeah.",
        "Section 3 describes how the planks were tested under load.",
        "In this section, we describe the tides of the bay.",
        "Subscribe to our newsletter for the latest harbour stories.",
        "Retrieved 7 January 2011 from the harbour archive.",
        "B. Alder, C. Birch, Harbour Works Quarterly, 12 (2011), 33.",
        "Let x = y + z and k ≤ n for each j ∈ S.",
    ] {
        assert!(judged(sentence).0, "{sentence}");
    }
}

#[test]
fn a_sentence_that_points_back_needs_the_one_before() {
    for sentence in [
        "But a new survey calls the estimate into question.",
        "The mayor, however, doubts the figure that the engineers gave.",
        "This leaves the island without a link for heavy lorries.",
        "\"The planks were rotten long before the storm,\" he said.",
        "그러나 항구는 다음 달에 다시 문을 열 예정이다.",
    ] {
        assert_eq!(judged(sentence), (false, Some(2)), "{sentence}");
    }
    for sentence in [
        "This report covers the damage to all three piers.",
        "It takes a year to season the oak for new planks.",
        "Second homes make up a third of the village.",
        "Butter and milk will reach the island by helicopter.",
    ] {
        assert_eq!(judged(sentence), (false, None), "{sentence}");
    }
}

#[test]
fn a_pronoun_needs_its_name_and_an_item_the_one_before() {
    let sentences =
        ["Ann Lee ran.", "She won.", "She left.", "First, eat.", "Rest.", "Second, run."];
    let standing = standing(&sentences);
    let nearest = Vec::from_iter(standing.antecedents().iter().map(|all| all.clone().next_back()));
    assert_eq!(nearest, [None, Some(0), Some(0), Some(2), None, Some(3)]);
}

#[test]
fn a_flaw_that_nearly_all_sentences_have_is_the_style() {
    let unstopped = SOUND.map(|sentence| sentence.trim_end_matches('.'));
    assert_eq!(standing(&unstopped).last_resort(), [false; 3]);
}

#[test]
fn a_list_of_sources_is_left_out_under_any_heading() {
    let sources = "Alder, B. (2011). Piers of the North. Marlow: Quay Press. ISBN 12345.\n\n\
        \"Storm Report\". Marlow Gazette. Retrieved 7 January 2011.\n\n\
        Birch, C. Tides. Harbour Works Quarterly. 2009.";
    let count = |heading: &str, body: &str| {
        parse(&format!("# Pier\n\n{}\n\n## {heading}\n\n{body}", SOUND[0])).sentences().len()
    };
    assert_eq!(count("What I drew on", sources), 1);
    assert_eq!(count("See also", "- List of piers\n- Marlow Bay"), 1);
    assert_eq!(count("Sources", &SOUND[1..].join("\n\n")), 3);
}

#[test]
fn sections_have_levels_below_the_title() {
    let text = "# Pier\n\nIt is old.\n\n## Damage\n\nIt fell.\n\n### Planks\n\nThey broke.\n\n## Cost\n\nIt is high.";
    let levels = Vec::from_iter(parse(text).sections().iter().map(|section| section.level()));
    assert_eq!(levels, [0, 1, 2, 1]);
}

#[test]
fn only_numbered_headings_start_the_chapters_of_a_numbered_text() {
    let text = "Contents\n\n1. Introduction . . . . . 1\n2. Framing of Data . . 2\n2.1. Masks . . . . . 2\n\n\
        1. Introduction\n\nIt is a protocol.\n\nSample Request\n\nIt asks for a page:\n\nVersion: 13\n\n\
        2. Framing of Data\n\n2.1. Masks\n\nFrames are masked, as in:\n\nMask: 7\n\n3. Closing\n\n3.1. Overview\n\nIt ends.";
    let document = parse(text);
    let found = document.sections().iter().filter_map(|one| Some((one.heading()?, one.level())));
    assert_eq!(
        Vec::from_iter(found.filter(|&(heading, _)| heading != "Contents")),
        [
            ("1. Introduction", 1),
            ("Sample Request", 2),
            ("2. Framing of Data", 1),
            ("2.1. Masks", 2),
            ("3. Closing", 1),
            ("3.1. Overview", 2)
        ]
    );
    assert!(document.sentences().iter().all(|one| !one.text().contains("Framing")));
}
