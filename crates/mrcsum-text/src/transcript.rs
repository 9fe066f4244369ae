//! Transcripts, whose turns open with a speaker's name and perhaps a time.

use mrcsum_core::{TextRange, Turn};
use rustc_hash::FxHashMap;

use crate::Prose;
use crate::layout::Block;
use crate::punctuation::{is_blank, trim};
use crate::section_names::exact_kind;

/// The most words and bytes in a name.
const LONGEST_NAME: (usize, usize) = (4, 48);

/// `Ann: words`, `[1:05] Ann: words` or `Ann (1:05): words`.
struct Label<'a> {
    speaker: &'a str,
    time: Option<f64>,
    words: &'a str,
}

impl<'a> Label<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let (time, line) = timed(line).map_or((None, line), |(time, rest)| (Some(time), rest));
        let line = if time.is_some() { line.trim_start_matches([' ', '\t', '-']) } else { line };
        let near = &line[..line.floor_char_boundary(LONGEST_NAME.1 + 16)];
        let is_end = |&(at, mark): &(usize, &str)| {
            mark == "：" || line[at + 1..].chars().next().is_none_or(is_blank)
        };
        let (end, mark) = near.match_indices([':', '：']).find(is_end)?;
        let stamp = near[..end].rfind([' ', '(', '[']).and_then(|at| {
            Some((at, timed(near[at..end].trim_start()).filter(|(_, rest)| rest.is_empty())?.0))
        });
        let speaker = near[..stamp.map_or(end, |(at, _)| at)].trim_end();
        let time = time.or(stamp.map(|(_, time)| time));
        is_name(speaker).then(|| Self { speaker, time, words: &line[end + mark.len()..] })
    }
}

fn is_name(text: &str) -> bool {
    // An employer or a role may follow in brackets.
    let name = text.split_once(" (").map_or(text, |(name, _)| name);
    name.trim_start_matches('#').starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
        && name.split(' ').count() <= LONGEST_NAME.0
        && name.len() <= LONGEST_NAME.1
        && name.rsplit(' ').next().is_some_and(|last| !last.starts_with(char::is_lowercase))
        && name
            .chars()
            .all(|c| !c.is_ascii_punctuation() && !c.is_control() || ".,'-_#".contains(c))
        && exact_kind(name).is_none()
}

/// The seconds of the `1:05` or `[00:01:05.2]` that `text` opens with, and the rest.
fn timed(text: &str) -> Option<(f64, &str)> {
    let text = text.trim_start_matches(['[', '(']);
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':' || c == '.');
    let clock = Some(&text[..text.len() - rest.len()]).filter(|clock| clock.contains(':'))?;
    let seconds =
        clock.split(':').try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?));
    Some((seconds?, rest.trim_start_matches([']', ')'])))
}

/// Whether `labels` are of people who take turns. A form names each of its fields once, and a manual
/// has one kind of note.
fn are_turns<'a>(labels: impl Iterator<Item = Label<'a>>, paragraphs: usize) -> bool {
    let (mut counts, mut timed) = (FxHashMap::<&str, usize>::default(), 0);
    for label in labels {
        *counts.entry(label.speaker).or_default() += 1;
        timed += usize::from(label.time.is_some());
    }
    let turns: usize = counts.values().sum();
    2 * turns > paragraphs && (timed > 1 || counts.len() > 1 && turns > counts.len())
}

/// Starts a run of lines at each turn, so that none is taken for the rest of a wrapped one.
pub(crate) fn separate(text: &str, runs: &mut Vec<Vec<TextRange>>) {
    let label = |line: &TextRange| Label::of(&text[*line]);
    if are_turns(runs.iter().flatten().filter_map(label), 0) {
        let turns = runs.iter().flat_map(|run| run.chunk_by(|_, next| label(next).is_none()));
        *runs = turns.map(<[_]>::to_vec).collect();
    }
}

/// If `blocks` are a transcript, takes the labels out of them and returns the turns.
pub(crate) fn take_turns(text: &str, blocks: &mut Vec<Block>) -> Vec<Turn> {
    let label = |block: &Block| Label::of(&text[block.range()]);
    let mut turns = Vec::new();
    if !are_turns(blocks.iter().filter_map(label), blocks.len()) {
        return turns;
    }
    blocks.retain_mut(|block| {
        let Some(Label { speaker, time, words }) = label(block) else { return true };
        let range = block.range();
        turns.push(Turn::new(range.start(), Some(speaker), time));
        let words = trim(text, range.end() - words.len(), range.end());
        words.map(|words| *block = Block::Paragraph(words)).is_some()
    });
    turns
}

/// A line of subtitles. See [`Prose::of_cues`].
#[derive(Clone, Debug)]
pub struct Cue {
    time: f64,
    speaker: Option<String>,
    text: String,
}

impl Cue {
    /// `text`, shown at `time` seconds. Without a `speaker` it may open with one's name.
    pub fn new(time: f64, speaker: Option<&str>, text: &str) -> Self {
        Self { time, speaker: speaker.map(String::from), text: text.trim().into() }
    }

    /// Whether a dash or `>>` shows another speaker, and the words.
    fn words(&self) -> (bool, &str) {
        let words = ["- ", ">>"].iter().find_map(|mark| self.text.strip_prefix(mark));
        (words.is_some(), words.unwrap_or(&self.text).trim_start())
    }

    fn label(&self) -> Option<Label<'_>> {
        Label::of(self.words().1).filter(|_| self.speaker.is_none())
    }
}

impl Prose {
    /// A transcript, in which a sentence runs on from cue to cue until another speaker starts.
    pub fn of_cues(cues: &[Cue]) -> Self {
        /// The seconds between two cues' starts that no sentence spans.
        const PAUSE: f64 = 15.0;
        let is_named = cues.first().is_some_and(|first| first.label().is_some())
            || are_turns(cues.iter().filter_map(Cue::label), cues.len() / 10);
        let (mut prose, mut speaker, mut time) = (Self::new(), None, 0.0);
        for cue in cues {
            let (is_other, words) = cue.words();
            let is_shouted = |label: &Label<'_>| !label.speaker.contains(char::is_lowercase);
            let label = cue.label().filter(|label| is_named || is_shouted(label));
            let named = cue.speaker.as_deref().or(label.as_ref().map(|label| label.speaker));
            let before = speaker;
            speaker = named.or(before.filter(|_| !is_other));
            if is_other || speaker != before || cue.time - time > PAUSE {
                prose.end_paragraph();
            }
            time = cue.time;
            prose.turns.push(Turn::new(prose.size(), speaker, Some(time)));
            prose.continue_line(label.map_or(words, |label| label.words));
        }
        prose
    }
}
