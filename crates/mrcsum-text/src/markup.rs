//! The lines of Markdown that are not prose: front matter, code, tables and images.

use mrcsum_core::TextRange;

/// Removes them from `runs` of lines. The front matter is all before the byte `body`.
pub(crate) fn strip(text: &str, body: usize, runs: &mut Vec<Vec<TextRange>>) {
    let lines: Vec<&str> = runs.iter().flatten().map(|&line| &text[line]).collect();
    let mut is_markup: Vec<bool> = lines.iter().map(|line| stands_alone(line)).collect();
    let front = runs.iter().flatten().take_while(|line| line.start() < body).count();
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

fn stands_alone(line: &str) -> bool {
    line.len() > 1 && line.starts_with('|') && line.ends_with('|')
        || line.starts_with("![") && line.ends_with([')', '}'])
        || line.starts_with("<!--") && line.ends_with("-->")
}
