//! Telling a list of sources from prose.

/// What only an entry of a bibliography or a list of links has.
const MARKS: [&str; 12] = [
    "://",
    "www.",
    "doi:",
    "DOI",
    "ISBN",
    "ISSN",
    "arXiv:",
    " pp. ",
    "Retrieved ",
    "Archived from",
    "In Proc",
    "bgerufen am",
];

pub(crate) fn has_mark(text: &str) -> bool {
    MARKS.iter().any(|mark| text.contains(mark))
}

pub(crate) fn has_year(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_digit()).any(|number| number.len() == 4)
}

/// Whether a paragraph is an entry: it has a mark or a year, amid mostly names, titles and numbers.
pub(crate) fn is_entry(text: &str) -> bool {
    let words = || text.split_whitespace().filter(|word| !word.contains("://"));
    let is_prose = |word: &&str| word.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase());
    let (prose, all) = (words().filter(is_prose).count(), words().count());
    match has_mark(text) {
        true => all < 8 || 3 * prose < 2 * all,
        // A row of a table or of a timeline has a year too, but not an entry's full stops.
        false => has_year(text) && text.matches(". ").count() > 1 && 2 * prose < all && all < 80,
    }
}
