//! Plain text that was laid out in pages, as RFCs are and as `pdftotext` writes it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use mrcsum_text::is_terminated;

const FORM_FEED: char = '\u{c}';

/// `text` with spaces in place of its running heads and feet, so that its offsets hold, and where
/// each page starts.
pub(super) fn without_furniture(text: &str) -> (Cow<'_, str>, Vec<usize>) {
    if !text.trim_end().contains(FORM_FEED) {
        return (text.into(), Vec::new());
    }
    let place = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let words = |line: &str| line.replace(|c: char| !c.is_alphabetic(), "");
    let mut counts = HashMap::<String, usize>::new();
    for page in text.split(FORM_FEED) {
        let mut lines = page.trim().split(['\n', '\r']);
        for line in [lines.next(), lines.next_back()].into_iter().flatten() {
            *counts.entry(words(line)).or_default() += 1;
        }
    }
    let is_furniture = |line: &str| {
        !is_terminated(line) && (counts.get(&words(line)) > Some(&1) || line.contains("      "))
    };
    let body = |page: &str| -> Range<usize> {
        let mut body = page.trim();
        if let Some((_, rest)) =
            body.split_once(['\n', '\r']).filter(|(head, _)| place(page) > 0 && is_furniture(head))
        {
            body = rest.trim_start();
        }
        if let Some((rest, _)) =
            body.rsplit_once(['\n', '\r']).filter(|(_, foot)| is_furniture(foot))
        {
            body = rest.trim_end();
        }
        place(body)..place(body) + body.len()
    };
    let (mut clean, mut starts) = (String::new(), Vec::new());
    for Range { start, end } in text.split(FORM_FEED).map(body).chain(Some(text.len()..text.len()))
    {
        let gap = &text[clean.len()..start];
        if gap.trim().is_empty() {
            clean += gap;
        } else {
            let last = text[..clean.len()].rsplit(['\n', '\r']).next().unwrap_or("");
            let runs_on = !is_terminated(last)
                && (last.len() > 50 || text[start..].starts_with(char::is_lowercase));
            let breaks = if runs_on { 1 } else { 2 }.min(gap.len());
            clean.extend(["\n".repeat(breaks), " ".repeat(gap.len() - breaks)]);
        }
        starts.push(start);
        clean += &text[start..end];
    }
    starts.pop();
    (clean.into(), starts)
}
