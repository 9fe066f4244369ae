//! A sentence's length, capitals, punctuation and telltale English words.

use super::{FeatureContext, flag, log, share};
use crate::punctuation::{is_blank, plain_punctuation, without_reference};

pub(super) const COUNT: usize = 22 + CUES;

const CUES: usize = 10;

/// The kind of telltale word that has this stem, if it is one.
#[rustfmt::skip]
fn cue(stem: &str) -> Option<usize> {
    Some(match stem {
        "i" | "me" | "my" | "we" | "our" | "us" => 0,
        "you" | "your" => 1,
        "he" | "she" | "they" | "his" | "her" | "their" | "him" | "them" => 2,
        "it" | "this" | "that" | "these" | "those" | "there" => 3,
        "said" | "says" | "told" | "accord" | "ad" => 4,
        "monday" | "tuesday" | "wednesday" | "thursday" | "friday" | "saturday" | "sunday"
        | "today" | "yesterday" => 5,
        "but" | "and" | "however" | "also" | "so" | "yet" | "still" | "meanwhil" => 6,
        "pictur" | "photo" | "watch" | "video" | "click" | "scroll" | "read" | "contribut" => 7,
        "will" | "is" | "are" | "has" | "have" => 8,
        "was" | "were" | "had" => 9,
        _ => return None,
    })
}

pub(super) struct Shape<'a> {
    context: FeatureContext<'a>,
    cues: Vec<Option<usize>>,
    /// For how many more sentences a quotation that was opened counts as open.
    quoted_for: usize,
}

impl<'a> Shape<'a> {
    pub(super) fn new(context: FeatureContext<'a>) -> Self {
        let cues = context.terms.terms().iter().map(|term| cue(term.stem())).collect();
        Self { context, cues, quoted_for: 0 }
    }

    /// Sentences must come in order, since a quotation runs on from one to the next.
    pub(super) fn of_next_sentence(&mut self, index: usize) -> [f32; COUNT] {
        let FeatureContext { document, terms, vectors, .. } = self.context;
        let text = plain_punctuation(document.sentences()[index].text());
        let words = terms.sentence(index);
        let (mut capitalized, mut shouted, mut numbers) = (0.0, 0.0, 0.0);
        let mut cues = [0; CUES];
        for (place, word) in words.iter().enumerate() {
            let written = &document.text()[word.range()];
            let is_capitalized = written.starts_with(char::is_uppercase);
            capitalized += flag(is_capitalized && place > 0);
            shouted +=
                flag(is_capitalized && written.len() > 1 && !written.contains(char::is_lowercase));
            numbers += flag(written.starts_with(char::is_numeric));
            if let Some(cue) = self.cues[word.term()] {
                cues[cue] += 1;
            }
        }
        let opening = words.first().and_then(|word| self.cues[word.term()]);
        let mark = final_mark(&text);
        let (opens_quoted, quoted) = self.quotation(&text);
        let count = words.len() as f32;
        let own = [
            log(words.len().min(80)),
            count.min(80.0),
            flag(words.len() < 7),
            share(vectors.row(index).len() as f32, count),
            share(capitalized, count),
            share(shouted, count),
            share(numbers, count),
            flag(numbers > 0.0),
            flag(opens_quoted),
            quoted,
            flag(mark == Some('?')),
            flag(mark == Some('!')),
            flag(!mark.is_some_and(|mark| ".!?…؟।。｡．！？".contains(mark))),
            log(text.matches(',').count().min(8)),
            flag(text.contains(": ")),
            flag(text.contains('(')),
            flag(text.contains("--") || text.contains(" - ")),
            flag(text.contains(['$', '£', '€', '%'])),
            flag(opening == Some(0)),
            flag(opening == Some(2)),
            flag(opening == Some(3)),
            flag(opening == Some(6)),
        ];
        std::array::from_fn(|i| {
            own.get(i).copied().unwrap_or_else(|| log(cues[i - own.len()].min(4)))
        })
    }

    /// Whether the sentence starts inside a quotation, and the share of it that is quoted.
    ///
    /// Single and double quotes count alike: British papers use the former.
    fn quotation(&mut self, text: &str) -> (bool, f32) {
        // A quote mark that is never closed stops counting after this many sentences.
        const LONGEST_QUOTATION: usize = 3;
        let bytes = text.as_bytes();
        let is_quote = |byte: &u8| matches!(byte, b'"' | b'\'');
        let opens_quoted = self.quoted_for > 0 || bytes.first().is_some_and(is_quote);
        let mut quoted = 0;
        for (at, byte) in bytes.iter().enumerate() {
            if is_quote(byte) {
                let space_before = at == 0 || matches!(bytes[at - 1], b' ' | b'(');
                let letter_after = bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric);
                if space_before && bytes.get(at + 1).is_some_and(|&next| next != b' ') {
                    self.quoted_for = LONGEST_QUOTATION + 1;
                } else if !letter_after {
                    self.quoted_for = 0;
                }
            }
            let starts_char = byte & 0xc0 != 0x80;
            quoted += usize::from(self.quoted_for > 0 && starts_char);
        }
        self.quoted_for = self.quoted_for.saturating_sub(1);
        (opens_quoted, share(quoted as f32, text.chars().count() as f32))
    }
}

/// The mark that ends `text`, looking through closing quotes and footnote numbers. Stored models
/// depend on it, so it does not follow the splitter's rules.
fn final_mark(mut text: &str) -> Option<char> {
    let is_number = |c: char| c.is_ascii_digit();
    while let Some((before, note)) = text.strip_suffix(']').and_then(|text| text.rsplit_once('['))
        && note.starts_with(is_number)
        && note.chars().all(|c| is_number(c) || ", -–".contains(c))
    {
        text = before;
    }
    let is_closer = |c| "\"'”’)]»」』）*_".contains(c) || is_blank(c);
    without_reference(text).trim_end_matches(is_closer).chars().next_back()
}
