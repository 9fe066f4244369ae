//! A document's parts as documents, and their summaries as one.

use crate::{
    Document, ErrorKind, Length, Progress, Result, ScoredSentence, Section, Summarizer, Summary,
    TextRange,
};

impl Document {
    /// The `range` of its text, which holds the sentences of a run of `sections`.
    pub(crate) fn part(&self, range: TextRange, sections: &[Section]) -> Self {
        let (offset, first) = (range.start(), sections.first().map_or(0, |s| s.sentences.start));
        let moved = |range: TextRange| TextRange::new(range.start() - offset, range.end() - offset);
        let mut part = Self::builder(&self.text()[range]).build().with_id(self.id());
        for Section { heading, kind, level, sentences } in sections.iter().cloned() {
            part.sentences.extend(self.sentences[sentences.clone()].iter().cloned());
            let heading = heading.filter(|(range, _)| range.start() >= offset);
            let heading = heading.map(|(range, text)| (moved(range), text));
            let sentences = sentences.start - first..sentences.end - first;
            part.sections.push(Section { heading, kind, level, sentences });
        }
        part.sentences.iter_mut().for_each(|sentence| sentence.range = moved(sentence.range));
        let before = |at| self.turns.partition_point(|turn| turn.start <= at);
        part.turns = self.turns[before(offset).saturating_sub(1)..before(range.end())].to_vec();
        part.turns.iter_mut().for_each(|turn| turn.start = turn.start.saturating_sub(offset));
        (part.korean, part.tokens) = (self.korean.clone(), self.tokens.clone());
        part.question = self.question.clone();
        part
    }

    /// Each top-level section that has sentences, under its heading as the title, and the index of
    /// its first sentence.
    fn top_sections(&self) -> impl Iterator<Item = (usize, Self)> {
        self.sections.chunk_by(|_, next| next.level > 1).filter_map(|run| {
            let sentences = run[0].sentences.start..run[run.len() - 1].sentences.end;
            let own = &self.sentences[sentences.clone()];
            let start = run[0].heading_range().unwrap_or(own.first()?.range).start();
            let end = (run.iter().filter_map(Section::heading_range))
                .fold(own.last()?.range.end(), |end, heading| end.max(heading.end()));
            let title = run[0].heading().or(self.title()).unwrap_or("");
            Some((sentences.start, self.part(TextRange::new(start, end), run).with_title(title)))
        })
    }
}

/// See [`Summarizer::summarize_by_section`].
pub(crate) fn summarize<S: Summarizer + ?Sized>(
    model: &S,
    document: &Document,
    length: Length,
    progress: &dyn Progress,
) -> Result<Summary> {
    document.require_sentences()?;
    let (mut scores, mut selected) = (vec![0.0; document.sentences.len()], Vec::new());
    let (mut summaries, mut warnings, mut failure) = (Vec::new(), Vec::new(), None);
    for (first, part) in document.top_sections() {
        match model.summarize_with_progress(&part, length, progress) {
            Ok(summary) => {
                let own = summary.sentences().iter().map(ScoredSentence::score);
                scores[first..].iter_mut().zip(own).for_each(|(score, own)| *score = own);
                selected.extend(summary.indices().into_iter().map(|index| first + index));
                summaries.push(summary);
            }
            Err(error)
                if matches!(error.kind(), ErrorKind::NothingFits | ErrorKind::EmptyDocument) =>
            {
                if error.kind() == ErrorKind::NothingFits {
                    let heading = part.title().unwrap_or(part.id());
                    warnings
                        .push(format!("`{heading}` is left out, as none of its sentences fits"));
                }
                failure = Some(error)
            }
            Err(error) => return Err(error),
        }
    }
    if let Some(error) = failure.filter(|_| summaries.is_empty()) {
        return Err(error);
    }
    let answered = summaries.iter().filter_map(Summary::answered).reduce(f32::max);
    warnings.extend(summaries.iter().flat_map(Summary::warnings).cloned());
    warnings.sort();
    warnings.dedup();
    Ok(Summary::new(model.name(), document, &scores, &selected, answered)
        .with_unread(summaries.iter().map(Summary::unread).sum())
        .with_warnings(warnings))
}
