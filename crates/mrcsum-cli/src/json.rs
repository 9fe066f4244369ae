//! The JSON of the command line's contract. Fields may be added, but never changed or removed.

use mrcsum::eval::{Answers, Difference, Method, Report};
use mrcsum::rouge::{Estimate, PERMUTATIONS, RESAMPLES, Score, Scores};
use mrcsum::{Document, Keyword, Summary};
use serde::Serialize;

pub(crate) fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("strings and numbers always serialize") + "\n"
}

/// One value for each ROUGE measure.
#[derive(Serialize)]
struct Measures<T> {
    rouge1: T,
    rouge2: T,
    #[serde(rename = "rougeL")]
    rouge_l: T,
    #[serde(rename = "rougeLsum")]
    rouge_lsum: T,
}

impl<T> From<[T; 4]> for Measures<T> {
    fn from([rouge1, rouge2, rouge_l, rouge_lsum]: [T; 4]) -> Self {
        Self { rouge1, rouge2, rouge_l, rouge_lsum }
    }
}

pub(crate) fn summary(document: &Document, summary: &Summary, with_text: bool) -> String {
    #[derive(Serialize)]
    struct Row<'a> {
        #[serde(flatten)]
        summary: &'a Summary,
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<&'a str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        documents: Vec<serde_json::Value>,
    }
    let passages = document.passages().iter().filter(|_| with_text);
    let documents: Vec<_> = passages
        .map(|one| serde_json::json!({"id": one.id(), "text": &document.text()[one.range()]}))
        .collect();
    line(&Row {
        summary,
        text: (with_text && documents.is_empty()).then(|| document.text()),
        documents,
    })
}

/// An entry that could not be read at all has no `id`.
pub(crate) fn failure(id: Option<&str>, error: &mrcsum::Error) -> String {
    #[derive(Serialize)]
    struct Row<'a> {
        id: Option<&'a str>,
        error: String,
    }
    line(&Row { id, error: crate::hints::explain(error) })
}

pub(crate) fn keywords(id: &str, keywords: &[Keyword]) -> String {
    #[derive(Serialize)]
    struct Row<'a> {
        id: &'a str,
        keywords: Vec<Entry<'a>>,
    }
    #[derive(Serialize)]
    struct Entry<'a> {
        text: &'a str,
        score: f32,
    }
    line(&Row {
        id,
        keywords: keywords
            .iter()
            .map(|keyword| Entry { text: keyword.text(), score: keyword.score() })
            .collect(),
    })
}

pub(crate) fn topic(topic: usize, words: &[String]) -> String {
    line(&serde_json::json!({"topic": topic, "words": words}))
}

pub(crate) fn rouge(id: &str, scores: &Scores, tokenizer: &str, stemmed: bool) -> String {
    #[derive(Serialize)]
    struct Row<'a> {
        id: &'a str,
        #[serde(flatten)]
        scores: Measures<Parts>,
        tokenizer: &'a str,
        stemmed: bool,
    }
    #[derive(Serialize)]
    struct Parts {
        precision: f64,
        recall: f64,
        f1: f64,
    }
    let scores =
        scores.all().map(|Score { precision, recall, f1, .. }| Parts { precision, recall, f1 });
    line(&Row { id, scores: scores.into(), tokenizer, stemmed })
}

pub(crate) fn report(report: &Report, method: &Method) -> String {
    #[derive(Serialize)]
    struct Row<'a> {
        model: &'a str,
        documents: usize,
        #[serde(flatten)]
        scores: Means,
        sentences: f64,
        words: f64,
        documents_per_second: Option<f64>,
        difference: Option<Tested<Means, Measures<f64>>>,
        extract_f1: Option<Interval>,
        extract_difference: Option<Tested<Interval, f64>>,
        questions: Option<serde_json::Value>,
        settings: serde_json::Value,
    }
    #[derive(Serialize)]
    struct Interval {
        mean: f64,
        low: f64,
        high: f64,
    }
    #[derive(Serialize)]
    struct Means {
        #[serde(flatten)]
        means: Measures<f64>,
        intervals: Measures<[f64; 2]>,
    }
    #[derive(Serialize)]
    struct Tested<T, P> {
        #[serde(flatten)]
        difference: T,
        p: P,
    }
    let means = |estimates: [Estimate; 4]| Means {
        means: estimates.map(|estimate| estimate.mean).into(),
        intervals: estimates.map(|estimate| [estimate.low, estimate.high]).into(),
    };
    let interval = |Estimate { mean, low, high, .. }| Interval { mean, low, high };
    let tested = |gaps: [Difference; 4]| Tested {
        difference: means(gaps.map(|gap| gap.estimate)),
        p: gaps.map(|gap| gap.p_value).into(),
    };
    let questions = |answers: Answers| {
        serde_json::json!({
            "answerable": answers.answerable,
            "unanswerable": answers.unanswerable,
            "precision_at_1": interval(answers.precision_at_1),
            "map": interval(answers.map),
            "evidence_kept": answers.evidence_kept,
            "any_evidence_kept": answers.any_evidence_kept,
            "words_kept": answers.words_kept,
            "balanced_accuracy": answers.balanced_accuracy,
        })
    };
    let Report { documents, sentences, words, documents_per_second, .. } = *report;
    line(&Row {
        model: &report.model,
        documents,
        scores: means(report.scores),
        sentences,
        words,
        documents_per_second,
        difference: report.difference.map(tested),
        extract_f1: report.extract_f1.map(interval),
        extract_difference: (report.extract_difference)
            .map(|gap| Tested { difference: interval(gap.estimate), p: gap.p_value }),
        questions: report.answers.map(questions),
        settings: serde_json::json!({
            "tokenizers": method.tokenizers,
            "stemmed": method.stemmed,
            "confidence": 0.95,
            "resamples": RESAMPLES,
            "permutations": PERMUTATIONS,
            "seed": method.seed,
        }),
    })
}
