use std::ops::Range;

use mrcsum_nn::{Markers, Sequence};

/// One input of the encoder: `[CLS] query [SEP] sentence [SEP] sentence [SEP]`, or as in BertSum,
/// `[CLS] sentence [SEP] [CLS] sentence [SEP]`, or as a pair, `[CLS] query [SEP] sentence sentence [SEP]`.
///
/// As running text it is `[CLS] sentence sentence [SEP]`, perhaps after a `[CLS] query [SEP]` that is
/// encoded apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Window {
    tokens: Vec<u32>,
    query: Range<usize>,
    globals: Vec<usize>,
    pieces: Vec<Range<usize>>,
    sentences: Vec<usize>,
    apart: usize,
}

impl Window {
    /// The token ids, markers included.
    pub fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    /// The encoder's input. Each `[CLS]` gets global attention, and so does a query, as Longformer's
    /// authors give it to a question.
    pub fn sequence(&self) -> Sequence {
        Sequence::new(self.tokens.clone()).with_globals(self.globals.iter().copied())
    }

    /// The positions of the query. An empty query is stood for by `[CLS]`.
    pub fn query(&self) -> Range<usize> {
        self.query.clone()
    }

    /// How many of the first tokens are a sequence of their own, which the rest does not see.
    pub fn apart(&self) -> usize {
        self.apart
    }

    /// The positions of each sentence, or piece of a sentence that is too long for one window.
    /// A sentence of no tokens is stood for by its `[SEP]`.
    pub fn pieces(&self) -> &[Range<usize>] {
        &self.pieces
    }

    /// The sentence that each piece is from.
    pub fn sentences(&self) -> &[usize] {
        &self.sentences
    }
}

/// Packs all sentences of a document into windows.
#[derive(Clone, Debug)]
pub struct WindowPlanner {
    opening: Window,
    /// What stands before each sentence, if anything.
    marker: Option<u32>,
    separator: u32,
    /// Whether each sentence is closed by a separator, or only the last.
    separates: bool,
    size: usize,
}

impl WindowPlanner {
    /// The smallest window size, in tokens.
    pub const MIN_SIZE: usize = 16;

    /// The most tokens of a query that a window of `size` carries.
    pub fn query_limit(size: usize) -> usize {
        size.max(Self::MIN_SIZE) / 4
    }

    /// A planner of windows of up to `size` tokens. The query is cut to [`Self::query_limit`].
    pub fn new(markers: Markers, query: &[u32], size: usize) -> Self {
        let query = &query[..query.len().min(Self::query_limit(size))];
        let opening = Window {
            tokens: [&[markers.start], query, &[markers.separator]].concat(),
            query: if query.is_empty() { 0..1 } else { 1..1 + query.len() },
            globals: (0..=query.len()).collect(),
            ..Window::default()
        };
        Self {
            opening,
            marker: None,
            separator: markers.separator,
            separates: true,
            size: size.max(Self::MIN_SIZE),
        }
    }

    /// A planner of windows whose sentences run on, as a cross-encoder reads a query and a passage.
    pub fn pairing(markers: Markers, query: &[u32], size: usize) -> Self {
        Self { separates: false, ..Self::new(markers, query, size) }
    }

    /// A planner of windows with no query, in which a `[CLS]` stands just before each piece.
    pub fn marking_sentences(markers: Markers, size: usize) -> Self {
        Self {
            opening: Window::default(),
            marker: Some(markers.start),
            ..Self::new(markers, &[], size)
        }
    }

    /// A planner of windows that hold only running text, so that the text's states are the same
    /// under any `query`. That is encoded apart, and does not count towards the `size`.
    pub fn running(markers: Markers, query: Option<&[u32]>, size: usize) -> Self {
        let mut planner = Self::pairing(markers, query.unwrap_or_default(), size);
        let opening = &mut planner.opening;
        if query.is_none() {
            *opening = Window::default();
        }
        opening.apart = opening.tokens.len();
        opening.globals.push(opening.apart);
        opening.tokens.push(markers.start);
        planner.size += opening.apart;
        planner
    }

    /// The fewest windows that hold `sentences` in order, made as even as they can be.
    ///
    /// Even windows give the last sentences as much context as the first, and cost less attention.
    pub fn plan(&self, sentences: &[Vec<u32>]) -> Vec<Window> {
        self.plan_first(sentences, usize::MAX)
    }

    /// [`Self::plan`] for as much of `sentences` as fills `count` windows.
    pub fn plan_first(&self, sentences: &[Vec<u32>], count: usize) -> Vec<Window> {
        let room = self.size - self.opening.tokens.len() - usize::from(!self.separates);
        let extra = usize::from(self.separates) + self.marker.iter().len();
        let mut pieces: Vec<(usize, &[u32])> = (sentences.iter().enumerate())
            .flat_map(|(sentence, tokens)| {
                let count = tokens.len().div_ceil(room - extra).max(1);
                let cut = move |piece: usize| piece * tokens.len() / count;
                (0..count).map(move |piece| (sentence, &tokens[cut(piece)..cut(piece + 1)]))
            })
            .collect();
        let mut sizes: Vec<usize> =
            pieces.iter().map(|(_, tokens)| (tokens.len() + extra).max(1)).collect();
        if let Some(&end) = starts(&sizes, room).get(count) {
            pieces.truncate(end);
            sizes.truncate(end);
        }
        let fewest = starts(&sizes, room).len();
        let rooms: Vec<usize> = (sizes.iter().copied().max().unwrap_or(1)..room).collect();
        let tightest = rooms.partition_point(|&room| starts(&sizes, room).len() > fewest);
        let mut bounds = starts(&sizes, rooms.get(tightest).copied().unwrap_or(room));
        bounds.push(pieces.len());
        bounds.windows(2).map(|bounds| self.window(&pieces[bounds[0]..bounds[1]])).collect()
    }

    fn window(&self, pieces: &[(usize, &[u32])]) -> Window {
        let mut window = self.opening.clone();
        for &(sentence, tokens) in pieces {
            window.globals.extend(self.marker.map(|_| window.tokens.len()));
            window.tokens.extend(self.marker);
            let start = window.tokens.len();
            window.pieces.push(start..start + tokens.len().max(1));
            window.sentences.push(sentence);
            window.tokens.extend(tokens);
            window.tokens.extend((self.separates || tokens.is_empty()).then_some(self.separator));
        }
        window.tokens.extend((!self.separates).then_some(self.separator));
        window
    }
}

/// The first piece of each window, when each is filled up to `room` tokens.
fn starts(sizes: &[usize], room: usize) -> Vec<usize> {
    let (mut starts, mut left) = (Vec::new(), 0);
    for (index, &size) in sizes.iter().enumerate() {
        if size > left {
            starts.push(index);
            left = room;
        }
        left -= size;
    }
    starts
}
