//! Whether a line's end parts a word, and whether a hyphen there belongs to it. The document's other words tell.

use std::collections::HashSet;

const NUMBERS: &str = "one two three twenty thirty forty fifty sixty seventy eighty ninety";
const SECOND_NUMBERS: &str = "one two three four five six seven eight nine first second third fourth fifth sixth \
    seventh eighth ninth half thirds quarter quarters";
/// Words that are also the ends of others.
const SUFFIXES: &str = "ability able fully hood less ship ward wise";

pub(super) struct Spellings(HashSet<String>);

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '-'
}

/// `line` without the hyphen that it ends in, if that follows a letter.
pub(super) fn before_hyphen(line: &str) -> Option<&str> {
    line.strip_suffix(['-', '\u{ad}', '\u{2010}'])
        .filter(|rest| rest.ends_with(char::is_alphanumeric))
}

/// Whether `after` goes on as in `pre- and post-operative`.
pub(super) fn is_suspended(after: &str) -> bool {
    let mut words = after.split(' ');
    match words.next() {
        Some("and" | "und" | "oder" | "bzw." | "and/or") => true,
        Some("or" | "to") => words.next().is_some_and(|word| word.contains('-')),
        _ => false,
    }
}

pub(super) fn is_hangul(c: char) -> bool {
    ('가'..='힣').contains(&c)
}

impl Spellings {
    /// The words of `lines` that no line break parts, and the parts of their compounds.
    pub(super) fn new<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let (mut words, mut is_broken) = (HashSet::new(), false);
        for line in lines {
            let own: Vec<&str> =
                line.split(|c| !is_letter(c)).filter(|word| !word.is_empty()).collect();
            let first =
                usize::from(std::mem::replace(&mut is_broken, before_hyphen(line).is_some()));
            for word in
                own.iter().take(own.len().saturating_sub(usize::from(is_broken))).skip(first)
            {
                let word = word.to_lowercase();
                words.extend(
                    word.split('-').filter(|part| part.len() < word.len()).map(String::from),
                );
                words.insert(word);
            }
        }
        Self(words)
    }

    /// Whether the document has the words on both sides of a line's end as one.
    pub(super) fn knows_joined(&self, before: &str, after: &str) -> bool {
        let start = before.rsplit(|c| !is_letter(c)).next().unwrap_or("");
        let end = after.split(|c| !is_letter(c)).next().unwrap_or("");
        self.0.contains(&format!("{start}{end}"))
    }

    pub(super) fn keeps_hyphen(&self, before: &str, after: &str) -> bool {
        let start = before.rsplit(|c| !is_letter(c)).next().unwrap_or("");
        let end = after.split(|c| !is_letter(c)).next().unwrap_or("");
        let knows = |word: String| self.0.contains(&word.to_lowercase());
        if knows(format!("{start}{end}")) {
            return false;
        }
        let is_in =
            |list: &str, word: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(word));
        if end.starts_with(char::is_numeric)
            || is_in(NUMBERS, start) && is_in(SECOND_NUMBERS, end)
            || is_suspended(after)
        {
            return true;
        }
        let is_odd = !end.starts_with(char::is_lowercase) || !start.ends_with(char::is_lowercase);
        // TeX breaks a compound only at its own hyphens.
        let is_compound = start.contains('-')
            || end.contains('-')
            || start.len() > 3
                && end.len() > 3
                && knows(start.into())
                && knows(end.into())
                && !is_in(SUFFIXES, end);
        knows(format!("{start}-{end}"))
            || is_compound
            || is_odd && !start.ends_with(char::is_uppercase)
            || start.len() > 1
                && !start.contains(char::is_lowercase)
                && end.starts_with(char::is_lowercase)
    }
}
