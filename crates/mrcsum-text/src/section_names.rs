//! What a heading's words and number say about its section.

use mrcsum_core::SectionKind;
use unicode_normalization::UnicodeNormalization;

/// A heading's words, and how deep its number puts it: 2 for `3.1 Data`, 1 for `IV. Results`.
pub(crate) fn split_number(heading: &str) -> (Option<usize>, &str) {
    let Some((first, words)) = heading.split_once(char::is_whitespace) else {
        return (None, heading);
    };
    let number = first.trim_end_matches(['.', ')', ':']);
    let is_part = |part: &str| {
        (1..=2).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    let is_roman = (1..=4).contains(&number.chars().count())
        && number.chars().all(|c| "IVXivx".contains(c) || ('Ⅰ'..='Ⅻ').contains(&c))
        && (number != first || number.len() > 1);
    if is_roman || number.split('.').all(is_part) {
        return (Some(number.split('.').count()), words.trim_start());
    }
    (None, heading)
}

/// The words of a heading in lower case, without its number and its punctuation.
fn words(heading: &str) -> Vec<String> {
    let plain: String = split_number(heading.trim_matches(['*', '_']))
        .1
        .nfc()
        .flat_map(char::to_lowercase)
        .collect();
    let mut words: Vec<String> = plain
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect();
    // Spaced out, as in `A B S T R A C T` or `서 론`.
    if words.iter().all(|word| word.chars().count() == 1) {
        words = vec![words.concat()];
    }
    words
}

#[rustfmt::skip]
fn kind_of_word(word: &str) -> Option<SectionKind> {
    Some(match word {
        "abstract" | "초록" | "요약" => SectionKind::Abstract,
        "introduction" | "background" | "overview" | "motivation" | "motivations" | "rationale"
        | "서론" | "머리말" | "배경" | "개요" => SectionKind::Introduction,
        "related" | "prior" | "previous" | "literature" | "preliminaries" | "관련" => SectionKind::RelatedWork,
        "method" | "methods" | "methodology" | "material" | "materials" | "approach" | "design"
        | "setup" | "방법" => SectionKind::Methods,
        "result" | "results" | "findings" | "experiment" | "experiments" | "experimental"
        | "evaluation" | "결과" | "실험" => SectionKind::Results,
        "discussion" | "discussions" | "limitations" | "고찰" | "논의" => SectionKind::Discussion,
        "conclusion" | "conclusions" | "concluding" | "결론" | "맺음말" => SectionKind::Conclusion,
        "acknowledgement" | "acknowledgements" | "acknowledgment" | "acknowledgments"
        | "감사의" => SectionKind::Acknowledgements,
        "references" | "bibliography" | "cited" | "참고문헌" | "문헌" => SectionKind::References,
        "appendix" | "appendices" | "supplementary" | "부록" => SectionKind::Appendix,
        _ => return None,
    })
}

/// Whether `line` is nothing but a usual name of a paper's section, with or without a number.
pub fn is_section_name(line: &str) -> bool {
    exact_kind(line).is_some()
}

/// The kind of a heading that is nothing but a usual name, such as `2. MATERIALS AND METHODS`.
pub(crate) fn exact_kind(heading: &str) -> Option<SectionKind> {
    const FILLERS: [&str; 12] = [
        "and", "work", "works", "future", "remarks", "review", "funding", "및", "연구", "글",
        "참고", "patients",
    ];
    if heading.len() > 64 || heading.ends_with(['.', ',', ';', '?', '!']) {
        return None;
    }
    let words = words(heading);
    // Alone, these are as likely to be the last word of a wrapped sentence.
    let is_weak = |word: &String| {
        ["related", "prior", "previous", "cited", "concluding", "experimental"]
            .contains(&word.as_str())
    };
    if words.len() == 1 && is_weak(&words[0]) || words.first().is_some_and(|word| word == "and") {
        return None;
    }
    let kinds = words
        .iter()
        .filter(|word| !FILLERS.contains(&word.as_str()))
        .map(|word| kind_of_word(word));
    let kinds: Vec<SectionKind> = kinds.collect::<Option<_>>()?;
    match kinds[..] {
        // `Literature cited`.
        [SectionKind::RelatedWork, SectionKind::References] => Some(SectionKind::References),
        _ => kinds.first().copied(),
    }
}

/// The kind of any short heading, by its first telling word.
///
/// The kinds that are left out of a summary need their exact name: `Abstract syntax` is not one.
pub(crate) fn kind(heading: &str) -> SectionKind {
    let loose = || {
        let words = Some(words(heading)).filter(|words| words.len() <= 6)?;
        words.iter().filter_map(|word| kind_of_word(word)).find(|&kind| !is_outside_body(kind))
    };
    exact_kind(heading).or_else(loose).unwrap_or_default()
}

pub(crate) fn is_outside_body(kind: SectionKind) -> bool {
    matches!(kind, SectionKind::Abstract | SectionKind::Acknowledgements | SectionKind::References)
}

/// Whether `heading` promises sources or links, though it may head prose too.
pub(crate) fn is_further_reading(heading: &str) -> bool {
    const NAMES: [&str; 15] = [
        "see also",
        "further reading",
        "links",
        "references",
        "sources",
        "footnotes",
        "citations",
        "siehe auch",
        "weblinks",
        "literatur",
        "einzelnachweise",
        "voir aussi",
        "liens externes",
        "같이 보기",
        "외부 링크",
    ];
    let words = words(heading).join(" ");
    NAMES.iter().any(|name| words == *name || words.ends_with(&format!(" {name}")))
}
