//! The lines of Markdown that are not prose: front matter, code, tables and images.

use mrcsum_core::TextRange;

use crate::punctuation::trim;

/// Removes them from `runs` of lines. Returns the title that the front matter gives.
pub(crate) fn strip(text: &str, runs: &mut Vec<Vec<TextRange>>) -> Option<TextRange> {
    let lines: Vec<&str> = runs.iter().flatten().map(|&line| &text[line]).collect();
    let mut is_markup: Vec<bool> = lines.iter().map(|line| stands_alone(line)).collect();
    let front = front_matter(&lines);
    is_markup[..front].fill(true);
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
    let title = runs.iter().flatten().take(front).find_map(|&line| title(text, line));

    let mut flags = is_markup.into_iter();
    let pieces = runs.iter().flat_map(|run| {
        let run: Vec<_> =
            run.iter().map(|&line| Some(line).filter(|_| flags.next() == Some(false))).collect();
        run.split(Option::is_none)
            .map(|piece| piece.iter().flatten().copied().collect())
            .collect::<Vec<Vec<_>>>()
    });
    *runs = pieces.collect();
    title
}

fn stands_alone(line: &str) -> bool {
    line.len() > 1 && line.starts_with('|') && line.ends_with('|')
        || line.starts_with("![") && line.ends_with([')', '}'])
        || line.starts_with("<!--") && line.ends_with("-->")
}

/// The number of lines of YAML at the top, with its two rules.
fn front_matter(lines: &[&str]) -> usize {
    let is_field = |line: &str| line.split_once(':').is_some_and(|(key, _)| !key.contains(' '));
    match lines {
        ["---", first, rest @ ..] if is_field(first) => {
            rest.iter().position(|line| ["---", "..."].contains(line)).map_or(0, |end| end + 3)
        }
        _ => 0,
    }
}

fn title(text: &str, line: TextRange) -> Option<TextRange> {
    let value = text[line].strip_prefix("title:")?.trim_start_matches([' ', '"', '\'']);
    let start = line.end() - value.len();
    trim(text, start, start + value.trim_end_matches(['"', '\'', '>', '|']).len())
}
