//! The text files of CNN/DailyMail and XSum, which hold an article and its summary.

use mrcsum_core::collapse;

pub(super) struct Story<'a> {
    pub(super) title: &'a str,
    pub(super) body: &'a str,
    pub(super) summary: String,
}

pub(super) fn parse(text: &str) -> Option<Story<'_>> {
    xsum(text).or_else(|| cnn(text))
}

/// A `.story`: the article, then each highlight under a line `@highlight`.
fn cnn(text: &str) -> Option<Story<'_>> {
    const MARK: &str = "@highlight";
    let stands_alone = |&(at, _): &(usize, &str)| {
        text[..at].ends_with(['\n', '\r'])
            && text[at + MARK.len()..].trim_start_matches(' ').starts_with(['\n', '\r'])
    };
    let (start, _) = text.match_indices(MARK).find(stands_alone)?;
    let highlights = text[start..].split(MARK).map(collapse);
    let summary = highlights.filter(|one| !one.is_empty()).collect::<Vec<_>>().join("\n");
    Some(Story { title: "", body: &text[..start], summary })
}

/// A `.summary` with parts under `[SN]NAME[SN]`, or a `.data` with `[XSUM]NAME[XSUM]`.
fn xsum(text: &str) -> Option<Story<'_>> {
    let start = text.trim_start_matches('\u{feff}').trim_start();
    let mark = ["[SN]", "[XSUM]"].into_iter().find(|mark| start.starts_with(mark))?;
    let parts: Vec<&str> = start.split(mark).skip(1).collect();
    let part = |name: &str| {
        parts.as_chunks().0.iter().find(|[found, _]| *found == name).map(|[_, text]| text.trim())
    };
    let summary = part("FIRST-SENTENCE").or(part("INTRODUCTION")).unwrap_or("");
    Some(Story {
        title: part("TITLE").unwrap_or(""),
        body: part("RESTBODY")?,
        summary: summary.into(),
    })
}
