use std::ops::Range;

use mrcsum_nn::{Markers, Sequence};

/// One input of the encoder: `[CLS] query [SEP] sentence [SEP] sentence [SEP]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    tokens: Vec<u32>,
    query: Range<usize>,
    pieces: Vec<Range<usize>>,
    sentences: Vec<usize>,
}

impl Window {
    /// The token ids, markers included.
    pub fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    /// The encoder's input. `[CLS]` and the query get global attention, as Longformer's authors
    /// give it to a question.
    pub fn sequence(&self) -> Sequence {
        Sequence::new(self.tokens.clone()).with_globals(0..self.query.end)
    }

    /// The positions of the query. An empty query is stood for by `[CLS]`.
    pub fn query(&self) -> Range<usize> {
        self.query.clone()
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

/// Packs all sentences of a document into windows that each carry the query.
#[derive(Clone, Debug)]
pub struct WindowPlanner {
    opening: Window,
    separator: u32,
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
            pieces: Vec::new(),
            sentences: Vec::new(),
        };
        Self { opening, separator: markers.separator, size: size.max(Self::MIN_SIZE) }
    }

    /// The fewest windows that hold `sentences` in order, made as even as they can be.
    ///
    /// Even windows give the last sentences as much context as the first, and cost less attention.
    pub fn plan(&self, sentences: &[Vec<u32>]) -> Vec<Window> {
        let room = self.size - self.opening.tokens.len();
        let pieces: Vec<(usize, &[u32])> = (sentences.iter().enumerate())
            .flat_map(|(sentence, tokens)| {
                let count = tokens.len().div_ceil(room - 1).max(1);
                let cut = move |piece: usize| piece * tokens.len() / count;
                (0..count).map(move |piece| (sentence, &tokens[cut(piece)..cut(piece + 1)]))
            })
            .collect();
        let fewest = starts(&pieces, room).len();
        let rooms: Vec<usize> =
            (pieces.iter().map(|(_, tokens)| tokens.len() + 1).max().unwrap_or(1)..room).collect();
        let tightest = rooms.partition_point(|&room| starts(&pieces, room).len() > fewest);
        let mut bounds = starts(&pieces, rooms.get(tightest).copied().unwrap_or(room));
        bounds.push(pieces.len());
        bounds.windows(2).map(|bounds| self.window(&pieces[bounds[0]..bounds[1]])).collect()
    }

    fn window(&self, pieces: &[(usize, &[u32])]) -> Window {
        let mut window = self.opening.clone();
        for &(sentence, tokens) in pieces {
            let start = window.tokens.len();
            window.pieces.push(start..start + tokens.len().max(1));
            window.sentences.push(sentence);
            window.tokens.extend(tokens.iter().chain([&self.separator]));
        }
        window
    }
}

/// The first piece of each window, when each is filled up to `room` tokens.
fn starts(pieces: &[(usize, &[u32])], room: usize) -> Vec<usize> {
    let (mut starts, mut left) = (Vec::new(), 0);
    for (index, (_, tokens)) in pieces.iter().enumerate() {
        if tokens.len() + 1 > left {
            starts.push(index);
            left = room;
        }
        left -= tokens.len() + 1;
    }
    starts
}
