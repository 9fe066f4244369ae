//! A PDF's running text. It holds only letters and their places, so the rest is inferred:
//!
//! ```text
//! glyphs -> segments of lines -> without page furniture -> lines in reading order -> blocks -> paragraphs
//! ```

mod blocks;
mod columns;
mod flow;
mod furniture;
mod glyphs;
mod hyphens;
mod inflation;
mod scripts;
mod segments;

use mrcsum_core::Result;

use super::Extracted;
use crate::guard::guarded;
use crate::invalid;
use crate::options::{Options, Size};

pub(super) fn read(bytes: Vec<u8>, options: &Options) -> Result<Extracted> {
    // The parser would rebuild what is left of such a file without a word.
    let tail = &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    if memchr::memmem::find(&tail[tail.len().saturating_sub(2048)..], b"%%EOF").is_none() {
        return Err(invalid("the PDF is cut off: its end mark is missing"));
    }
    let damage = match inflation::check(&bytes, options)? {
        0 => None,
        count => Some(format!(
            "the PDF is damaged, and text may be missing: {count} of its streams cannot be unpacked"
        )),
    };
    let mut pages = Vec::new();
    let mut size = 0;
    let survey = guarded("PDF", || {
        glyphs::for_each_page(bytes, options, |height, glyphs| {
            let segments = segments::of(glyphs);
            size += segments.iter().map(|segment| segment.text.len()).sum::<usize>();
            pages.push(segments::Page { height, segments });
            options.check(Size::Text, size)
        })
    })??;
    let mut warnings = survey.judge().map_err(|error| damage.as_ref().map_or(error, invalid))?;
    warnings.extend(damage);
    segments::mark_bold(&mut pages, &survey.inks);
    furniture::remove(&mut pages);
    let all: usize = pages.iter().flat_map(|page| &page.segments).map(|one| one.text.len()).sum();
    let prose = flow::prose(pages);
    if 4 * prose.size() < 3 * all {
        let share = 100 - 100 * prose.size() / all;
        warnings.push(format!(
            "{share}% of the PDF's text was left out as tables, figures or small print"
        ));
    }
    Ok(Extracted { prose, warnings, ..Extracted::default() })
}
