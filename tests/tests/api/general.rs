//! What `auto` makes of documents that are neither articles nor papers, and of several as one.

use mrcsum::text::parse;
use mrcsum::{Document, Length, Model, ScoredSentence, Summary};

/// Distinct sentences of 14 words.
fn prose(sentences: usize) -> String {
    let words = mrcsum_tests::TOPICS.as_flattened();
    let sentence = |n: usize| {
        let [a, b, c, d] = [n % 24, n * 5 % 23, n * 7 % 19, n * 3 % 17].map(|at| words[at]);
        format!("The {a} of each {b} changed with the {c} and {d} in year {n}. ")
    };
    (0..sentences).map(sentence).collect()
}

fn summarize(document: &Document, length: Length) -> Summary {
    Model::load("auto").unwrap().summarize(document, length).unwrap()
}

#[test]
fn a_quarter_more_text_never_doubles_or_halves_the_summary() {
    let sizes = std::iter::successors(Some(4), |size| Some(size * 5 / 4)).take_while(|&n| n < 1500);
    let words = Vec::from_iter(sizes.map(|size| {
        let summary = summarize(&parse(&prose(size)), Length::Auto);
        assert_eq!((summary.model(), summary.warnings().len()), ("general", 0));
        summary.to_string().split_whitespace().count()
    }));
    assert!(
        words.array_windows().all(|&[less, more]| less <= more && more < 2 * less),
        "{words:?}"
    );
    assert!((500..700).contains(&words[words.len() - 1]), "{words:?}");
}

#[test]
fn a_meeting_is_summarized_without_its_filler() {
    let turns = "Ann: Hmm hmm hmm.\nBo: Yeah, okay.\n\
        Ann: We decided that the new pier will be built of oak planks.\nBo: Um, yeah, uh, right.\n\
        Bo: The oak for the pier should cost under two million pounds.\nAnn: Okay.\nBo: Thanks.\n";
    let summary = summarize(&parse(&turns.repeat(2)), Length::Sentences(2));
    assert_eq!(summary.to_string().matches("oak").count(), 2, "{summary}");
}

const REPORTS: [&str; 3] = [
    "The village choir sang three old songs at the spring fair. \
        A storm destroyed the north pier of Marlow Bay on Monday night.",
    "A storm destroyed the north pier of Marlow Bay late on Monday night. \
        Repairs to the harbour will cost two million pounds.",
    "My neighbour keeps six brown hens behind her garden shed. \
        Two million pounds is what repairs to the harbour will cost. \
        The storm on Monday night left Marlow Bay without its north pier.",
];

#[test]
fn merged_documents_give_what_several_say_once_and_in_any_order() {
    let merged = |order: [usize; 3]| {
        let parts = order.map(|at| parse(REPORTS[at]).with_id(at.to_string()));
        let summary = summarize(&Document::join(parts), Length::Sentences(2));
        let named = |one: &ScoredSentence| format!("{}: {}", one.source().unwrap(), one.text());
        let mut lines = Vec::from_iter(summary.selected().map(named));
        lines.sort();
        lines.join("\n")
    };
    let summary = merged([0, 1, 2]);
    assert_eq!(["north pier", "million"].map(|fact| summary.matches(fact).count()), [1, 1]);
    for order in [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        assert_eq!(merged(order), summary);
    }
}

#[test]
fn a_story_is_no_article_though_its_people_speak() {
    let story = "She counted her coins by the window, and he waited at the door. \
        \"You will catch a cold out there,\" she said. He said that his coat was warm enough.";
    assert_eq!(summarize(&parse(story), Length::Auto).model(), "general");
}
