/// The start, end and span labels of an extract. A span is a maximal run of its sentences.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpanLabels {
    spans: Vec<(usize, usize)>,
}

impl SpanLabels {
    /// The labels of the sentences at `extract`. A run longer than `max_span` is cut into several.
    pub fn new(extract: impl IntoIterator<Item = usize>, max_span: usize) -> Self {
        let mut extract: Vec<usize> = extract.into_iter().collect();
        extract.sort_unstable();
        extract.dedup();
        let runs = extract.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(max_span.max(1)));
        Self { spans: runs.map(|run| (run[0], run[run.len() - 1])).collect() }
    }

    /// The first and last sentence of each span, in order.
    pub fn spans(&self) -> &[(usize, usize)] {
        &self.spans
    }

    /// Whether a span starts at this sentence.
    pub fn is_start(&self, sentence: usize) -> bool {
        self.spans.binary_search_by_key(&sentence, |span| span.0).is_ok()
    }

    /// Whether a span ends at this sentence.
    pub fn is_end(&self, sentence: usize) -> bool {
        self.spans.binary_search_by_key(&sentence, |span| span.1).is_ok()
    }

    /// Whether one span runs from `start` to `end`, both included.
    pub fn is_span(&self, start: usize, end: usize) -> bool {
        self.spans.binary_search(&(start, end)).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_become_spans() {
        let labels = SpanLabels::new([7, 1, 2], 4);
        assert_eq!(labels.spans(), [(1, 2), (7, 7)]);
        assert!(labels.is_start(1) && !labels.is_start(2) && labels.is_end(2) && labels.is_end(7));
        assert!(labels.is_span(7, 7) && !labels.is_span(1, 7) && !labels.is_span(1, 1));
    }

    #[test]
    fn a_long_run_is_cut() {
        assert_eq!(SpanLabels::new(0..5, 2).spans(), [(0, 1), (2, 3), (4, 4)]);
    }
}
