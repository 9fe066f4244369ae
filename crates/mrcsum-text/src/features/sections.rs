//! A sentence's place in a paper's structure, and the phrases that mark a paper's main points.

use mrcsum_core::SectionKind;

use super::{FeatureContext, flag, log, relative_to_best, share};

const KINDS: [SectionKind; 7] = [
    SectionKind::Other,
    SectionKind::RelatedWork,
    SectionKind::Methods,
    SectionKind::Results,
    SectionKind::Discussion,
    SectionKind::Conclusion,
    SectionKind::Appendix,
];
const CUES: usize = 8;
const OWN: usize = 20;

pub(super) const COUNT: usize = OWN + KINDS.len() + CUES;

#[rustfmt::skip]
fn cue(stem: &str) -> Option<usize> {
    Some(match stem {
        "aim" | "object" | "purpos" | "goal" | "hypothes" | "hypothesi" | "investig" => 0,
        "propos" | "introduc" | "present" | "novel" | "contribut" => 1,
        "conclus" | "conclud" | "summari" | "suggest" | "demonstr" => 2,
        "significantli" | "signific" | "p" | "ci" | "vs" | "versu" | "outperform" => 3,
        "random" | "randomis" | "randomli" | "enrol" | "recruit" | "assign" | "alloc" => 4,
        "primari" | "secondari" | "outcom" | "endpoint" => 5,
        "tabl" | "fig" | "figur" | "section" | "equat" | "eq" | "appendix" => 6,
        "studi" | "paper" | "trial" | "work" => 7,
        _ => return None,
    })
}

pub(super) fn of_document(context: FeatureContext<'_>) -> Vec<[f32; COUNT]> {
    let FeatureContext { document, terms, vectors, .. } = context;
    let introduction = document.introduction().sentences;
    let cues: Vec<_> = terms.terms().iter().map(|term| cue(term.stem())).collect();
    // Subsections of one kind are one part. Sections of no known kind are each their own.
    let parts =
        document.sections().chunk_by(|a, b| a.kind() == b.kind() && a.kind() != SectionKind::Other);
    let parts: Vec<_> = parts
        .map(|run| (run, run[0].sentences().start..run[run.len() - 1].sentences().end))
        .collect();
    let mut spread = vec![(0, usize::MAX); terms.terms().len()];
    for (part, (_, sentences)) in parts.iter().enumerate() {
        for &(term, _) in sentences.clone().flat_map(|index| vectors.row(index)) {
            spread[term] = (spread[term].0 + usize::from(spread[term].1 != part), part);
        }
    }
    let closing = document.sections().iter().rev().find(|section| {
        matches!(section.kind(), SectionKind::Conclusion | SectionKind::Discussion)
    });
    let closing = closing.map_or(0..0, |section| section.sentences());
    let anchors = [
        introduction.end.saturating_sub(3).max(introduction.start)..introduction.end,
        closing.start..closing.end.min(closing.start + 5),
    ];

    let mut rows = Vec::new();
    for (run, part) in &parts {
        for (section, index) in
            run.iter().flat_map(|section| section.sentences().map(move |index| (section, index)))
        {
            let (text, content) = (document.sentences()[index].text(), vectors.row(index));
            let closest = |others: std::ops::Range<usize>| {
                others
                    .filter(|&other| other != index)
                    .map(|other| vectors.cosine(index, other))
                    .fold(0.0, f32::max)
            };
            let (from_start, to_end) = (index - part.start, part.end - 1 - index);
            let parts_with =
                |&(term, _): &(usize, f32)| share(spread[term].0 as f32, parts.len() as f32);
            // The style of quotes depends on the editor, not on the paper.
            let text = text.replace(['‘', '’', '“', '”'], "'");
            let symbols =
                text.chars().filter(|c| !c.is_ascii() || "=+^_{}|\\".contains(*c)).count();
            let own: [f32; OWN] = [
                share(content.iter().map(parts_with).sum(), content.len() as f32),
                closest(anchors[0].clone()),
                0.0,
                0.0,
                closest(anchors[1].clone()),
                closest(introduction.clone()),
                flag(introduction.contains(&index)),
                flag(introduction.contains(&index)) / (1 + to_end) as f32,
                from_start as f32 / part.len() as f32,
                1.0 / (1 + from_start) as f32,
                1.0 / (1 + to_end) as f32,
                log(from_start.min(100)),
                log(part.len().min(200)),
                1.0 / (1 + index - section.sentences().start) as f32,
                flag(part.end == document.sentences().len()),
                flag(
                    text.contains(" et al")
                        || text.split('[').skip(1).any(|rest| rest.starts_with(char::is_numeric)),
                ),
                log(text.matches(['%', '±']).count().min(6)),
                log(text.matches(['<', '=']).count().min(6)),
                share(symbols as f32, text.len() as f32),
                flag(text.starts_with(char::is_uppercase)),
            ];
            let mut row = [0.0; COUNT];
            row[..OWN].copy_from_slice(&own);
            KINDS
                .iter()
                .zip(&mut row[OWN..])
                .for_each(|(&kind, value)| *value = flag(kind == section.kind()));
            for cue in terms.sentence(index).iter().filter_map(|word| cues[word.term()]) {
                row[OWN + KINDS.len() + cue] = 1.0;
            }
            rows.push(row);
        }
    }
    relative_to_best(&mut rows, 0, 2);
    relative_to_best(&mut rows, 1, 3);
    rows
}
