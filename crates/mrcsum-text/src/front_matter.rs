const BREAKS: [char; 2] = ['\n', '\r'];

/// The YAML or TOML at the top of a Markdown text.
#[derive(Clone, Copy, Debug)]
pub struct FrontMatter<'a> {
    fields: &'a str,
    end: usize,
}

impl<'a> FrontMatter<'a> {
    /// That of `text`, if it has any. Two rules around prose are none.
    pub fn of(text: &'a str) -> Option<Self> {
        let top = text.trim_start_matches('\u{feff}').trim_start();
        let fence = ["---", "+++"].into_iter().find(|fence| top.starts_with(fence))?;
        let inside = top[3..].trim_start_matches(' ').strip_prefix(BREAKS)?;
        let key = inside.trim_start().split([':', '=']).next()?.trim_end();
        if key.contains(char::is_whitespace) {
            return None;
        }
        let mut length = 0;
        for line in inside.split_inclusive(BREAKS) {
            if [fence, "..."].contains(&line.trim_end()) {
                let end = text.len() - inside.len() + length + line.len();
                return Some(Self { fields: &inside[..length], end });
            }
            length += line.len();
        }
        None
    }

    /// The byte of the text at which the body starts.
    pub fn end(&self) -> usize {
        self.end
    }

    /// The `title` field. It may be quoted, and may go on in indented lines.
    pub fn title(&self) -> Option<String> {
        fn value(line: &str) -> Option<&str> {
            let rest = line.strip_prefix("title").or(line.strip_prefix("Title"))?;
            rest.trim_start().strip_prefix([':', '='])
        }
        let lines = self.fields.split(BREAKS).filter(|line| !line.is_empty());
        let mut lines = lines.skip_while(|line| value(line).is_none());
        let first =
            value(lines.next()?)?.trim().trim_start_matches(['>', '|']).trim_start_matches('-');
        let rest = lines.take_while(|line| line.starts_with([' ', '\t'])).map(str::trim);
        let title = std::iter::once(first).chain(rest).collect::<Vec<_>>().join(" ");
        let title = title.trim();
        let unquoted = |quote: char| title.strip_prefix(quote)?.strip_suffix(quote);
        let title = (unquoted('\'').map(|inner| inner.replace("''", "'")))
            .or(unquoted('"').map(|inner| inner.replace("\\\"", "\"")))
            .unwrap_or(title.into());
        Some(title).filter(|title| !title.is_empty())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_form_gives_its_title_and_leaves_the_body_at_its_offset() {
        for front in [
            "---\ntitle: 'The wells'' end'\n---\n",
            "\u{feff}---\r\nyear: 2011\r\ntitle: >-\r\n  The wells'\r\n  end\r\n...\r\n",
            "+++\rtitle = \"The wells' end\"\r+++\r",
        ] {
            let document = crate::parse(&format!("{front}It works."));
            assert_eq!(document.title(), Some("The wells' end"));
            let starts = Vec::from_iter(document.sentences().iter().map(|one| one.range().start()));
            assert_eq!(starts, [front.len()]);
        }
        assert!(super::FrontMatter::of("---\nHe said this: no.\n---\nIt works.").is_none());
    }
}
