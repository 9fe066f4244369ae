//! What Pandoc and the generators of sites add to Markdown.

/// The longest citation, note or shortcode that is taken out, in bytes.
const LONGEST_ASIDE: usize = 600;

const SHORTCODES: [(&str, &str); 5] =
    [("{{<", ">}}"), ("{{%", "%}}"), ("{%", "%}"), ("{/*", "*/}"), ("{:", "}")];

/// `text` without admonitions' fences, shortcodes and MDX's imports. What those enclose stays.
pub(super) fn without_directives(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    // MkDocs indents what an admonition holds, which would make it code.
    let (mut indent, mut in_script, mut in_code) = (0, false, false);
    for line in without_shortcodes(text).lines() {
        let bare = line.trim_start();
        let depth: usize =
            line[..line.len() - bare.len()].chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
        indent = if bare.is_empty() { indent } else { indent.min(depth - depth % 4) };
        in_code ^= bare.starts_with("```") && !bare.trim_start_matches('`').contains('`');
        in_script = !in_code && !bare.is_empty() && (in_script || is_script(line));
        if !in_code && ["!!! ", "??? ", "???+ ", "=== \""].iter().any(|mark| bare.starts_with(mark))
        {
            indent = depth + 4;
        } else if !in_script && !bare.starts_with(":::") {
            kept.extend([&" ".repeat(depth.saturating_sub(indent)), bare]);
        }
        kept.push('\n');
    }
    kept
}

fn is_script(line: &str) -> bool {
    let is_import = |rest: &str| {
        rest.starts_with(['{', '\'', '"']) || rest.contains(" from '") || rest.contains(" from \"")
    };
    line.strip_prefix("import ").is_some_and(is_import)
        || ["export const ", "export default ", "export function "]
            .iter()
            .any(|mark| line.starts_with(mark))
}

fn without_shortcodes(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some(at) = rest.find('{') {
        kept += &rest[..at];
        let near = &rest[at..rest.floor_char_boundary(at + LONGEST_ASIDE)];
        let code = SHORTCODES.iter().find_map(|(open, close)| {
            let (inside, _) = near.strip_prefix(open)?.split_once(close)?;
            Some((inside, open.len() + inside.len() + close.len()))
        });
        let name = code
            .and_then(|(inside, _)| inside.trim_start_matches([' ', '/', '-']).split(' ').next());
        kept += match name {
            None => "{",
            Some("highlight" | "endhighlight") => "```",
            Some(_) => "",
        };
        rest = &rest[at + code.map_or(1, |(_, length)| length)..];
    }
    kept + rest
}

/// `text` without Pandoc's citations, `[see @alder2011]`, and its notes, `^[as here]`.
pub(super) fn without_asides(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('[') {
        let inside = after[..after.floor_char_boundary(LONGEST_ASIDE)]
            .split_once(']')
            .map(|(inside, _)| inside);
        let cites = |inside: &str| inside.split([' ', '-']).any(|word| word.starts_with('@'));
        match inside.filter(|inside| before.ends_with('^') || cites(inside)) {
            Some(inside) => {
                kept += before.trim_end_matches(['^', ' ']);
                rest = &after[inside.len() + 1..];
            }
            None => {
                kept.extend([before, "["]);
                rest = after;
            }
        }
    }
    kept + rest
}
