//! Quotations that a Korean or Japanese sentence goes on after, and Chinese titles.

use crate::korean::{is_hangul, is_quotative};
use crate::punctuation::is_blank;

/// The longest that is kept in one piece, in characters. It bounds the harm of a stray mark.
const LONGEST: usize = 900;

pub(crate) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '“' | '‘' | '「' | '『' | '《' | '〈')
}

/// The end of the quotation that opens at `open`, if it is a title or a particle ties it to the
/// words after it.
pub(crate) fn embedded_end(text: &str, open: usize) -> Option<usize> {
    let mut inside = text[open..].char_indices();
    let closer = match inside.next()?.1 {
        '“' => '”',
        '‘' => '’',
        '「' => '」',
        '『' => '』',
        '《' => '》',
        '〈' => '〉',
        // After a letter or a digit, it is an apostrophe or an inch mark.
        straight if text[..open].chars().next_back().is_none_or(is_blank) => straight,
        _ => return None,
    };
    let (offset, _) = inside.take(LONGEST).find(|&(_, c)| c == closer)?;
    let end = open + offset + closer.len_utf8();
    let after = &text[end..];
    // A straight mark after a space opens the next quotation.
    let is_closing = !text[..open + offset].ends_with(is_blank);
    let is_tied = matches!(closer, '》' | '〉')
        || after.starts_with(is_hangul)
        || after.starts_with(['と', 'っ', 'の', 'を', 'が', 'は', 'に', 'な', '、'])
        || after.strip_prefix(is_blank).is_some_and(is_quotative);
    (is_closing && is_tied).then_some(end)
}
