//! The lines of a text that are not its prose: Markdown's front matter, code, tables and images, a
//! masthead, a table of contents, and the mail that a reply quotes.

use mrcsum_core::TextRange;

use crate::punctuation::is_contents_line;

/// Removes them from `runs` of lines. The front matter is all before the byte `body`.
pub(crate) fn strip(text: &str, body: usize, runs: &mut Vec<Vec<TextRange>>) {
    let lines: Vec<&str> = runs.iter().flatten().map(|&line| &text[line]).collect();
    // One such line may be a sentence that trails off.
    let has_contents = lines.iter().filter(|line| is_contents_line(line)).nth(1).is_some();
    let (mut is_markup, mut is_entry) = (Vec::with_capacity(lines.len()), false);
    for line in &lines {
        // A long entry leaves room for few dots.
        let title = line.trim_end_matches(|c: char| c.is_ascii_digit());
        let goes_on = is_entry && title.len() < line.len() && title.trim_end().ends_with(" .");
        is_entry = has_contents && (goes_on || is_contents_line(line));
        is_markup.push(is_entry || stands_alone(line));
    }
    let front = runs.iter().flatten().take_while(|line| line.start() < body).count();
    is_markup[..front].fill(true);
    if let [first, _, ..] = &runs[..]
        && is_masthead(&lines[..first.len()])
    {
        is_markup[..first.len()].fill(true);
    }
    let mut fence: Option<usize> = None;
    for (index, line) in lines.iter().enumerate().skip(front) {
        match fence {
            // Only a fence that is closed hides anything.
            Some(start) if line.starts_with(&lines[start][..3]) => {
                is_markup[fence.take().unwrap_or(start)..=index].fill(true)
            }
            None if line.starts_with("~~~")
                || line.starts_with("```") && !line[3..].trim_start_matches('`').contains('`') =>
            {
                fence = Some(index)
            }
            _ => {}
        }
    }
    let mut quoted = Vec::with_capacity(lines.len());
    for run in runs.iter() {
        for lines in run.chunk_by(|&a, &b| is_quoted(&text[a]) && is_quoted(&text[b])) {
            quoted.extend(lines.iter().map(|_| lines.len() > 1));
        }
    }
    // A quotation that is all there is, is the document.
    if quoted.contains(&false) {
        is_markup.iter_mut().zip(quoted).for_each(|(flag, is_quoted)| *flag |= is_quoted);
    }

    let mut flags = is_markup.into_iter();
    let pieces = runs.iter().flat_map(|run| {
        let run: Vec<_> =
            run.iter().map(|&line| Some(line).filter(|_| flags.next() == Some(false))).collect();
        run.split(Option::is_none)
            .map(|piece| piece.iter().flatten().copied().collect())
            .collect::<Vec<Vec<_>>>()
    });
    *runs = pieces.collect();
}

/// Lines whose halves are set against both margins, as at the top of an RFC.
fn is_masthead(lines: &[&str]) -> bool {
    let spread =
        || lines.iter().filter(|line| line.contains("     ")).map(|line| line.chars().count());
    spread().count() > 1 && 2 * spread().count() >= lines.len() && spread().min() == spread().max()
}

fn is_quoted(line: &str) -> bool {
    line.strip_prefix('>')
        .is_some_and(|rest| !rest.starts_with(|c: char| c == '=' || c.is_ascii_digit()))
}

fn stands_alone(line: &str) -> bool {
    line.len() > 1 && line.starts_with('|') && line.ends_with('|')
        || line.starts_with("![") && line.ends_with([')', '}'])
        || line.starts_with("<!--") && line.ends_with("-->")
}
