//! WebVTT and SRT. Parsers that follow the standards drop the cues of meeting tools, which write
//! times such as `0:0:5.32`, so any line with an arrow between two times opens a cue.

use mrcsum_core::Result;
use mrcsum_text::{Cue, Prose};

use super::Extracted;
use super::tags::{Piece, pieces};
use crate::invalid;

/// The seconds at which the cue starts, if `line` is a cue's timing.
pub(crate) fn start(line: &str) -> Option<f64> {
    let (clock, _) = line.split_once("-->").filter(|(clock, _)| clock.contains(':'))?;
    let clock = clock.trim().replace(',', ".");
    let seconds =
        clock.split(':').try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?));
    seconds.filter(|seconds| seconds.is_finite()).map(|seconds| (seconds * 1e3).round() / 1e3)
}

pub(super) fn read(text: &str) -> Result<Extracted> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut lines = text.split(['\n', '\r']).peekable();
    let (mut cues, mut time, mut speaker, mut shown) = (Vec::new(), None, None, String::new());
    let (mut has_cues, mut is_first) = (false, false);
    while let Some(line) = lines.next() {
        if let Some(seconds) = start(line) {
            (time, speaker, has_cues, is_first) = (Some(seconds), None, true, true);
        } else if line.is_empty() {
            time = None;
        } else if let Some(time) = time
            // Where the blank line is missing, the next cue's number.
            && !(line.trim().parse::<u32>().is_ok() && lines.peek().is_some_and(|next| start(next).is_some()))
        {
            let mut words = String::new();
            for piece in pieces(line) {
                match piece {
                    Piece::Text(text) => words += &html_escape::decode_html_entities(text),
                    Piece::Tag { name: "v", rest, is_end: false } => {
                        add(&mut cues, time, speaker.as_deref(), &std::mem::take(&mut words));
                        speaker = rest
                            .split_once(char::is_whitespace)
                            .map(|(_, name)| html_escape::decode_html_entities(name.trim()));
                    }
                    Piece::Tag { .. } => {}
                }
            }
            if words.trim().is_empty() {
                continue;
            }
            // Captions that roll up show each line again, as the first of the next cue.
            let is_again = std::mem::take(&mut is_first)
                && words == shown
                && !mrcsum_text::is_terminated(&words);
            if !is_again {
                add(&mut cues, time, speaker.as_deref(), &words);
            }
            shown = words;
        }
    }
    if !has_cues && !text.trim().is_empty() {
        return Err(invalid("the subtitles have no cue: no line has two times and `-->`"));
    }
    Ok(Extracted { prose: Prose::of_cues(&cues), ..Extracted::default() })
}

/// Adds `words`, but not a placement such as `{\an8}` or a sound such as `[Music]`.
fn add(cues: &mut Vec<Cue>, time: f64, speaker: Option<&str>, words: &str) {
    let placed = words.trim().strip_prefix("{\\").and_then(|rest| rest.split_once('}'));
    let words = placed.map_or(words, |(_, words)| words).trim();
    let is_sound = words.starts_with('[') && words.find(']') == Some(words.len() - 1);
    if !is_sound && words.contains(char::is_alphanumeric) {
        cues.push(Cue::new(time, speaker, words));
    }
}
