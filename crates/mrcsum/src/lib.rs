//! Extractive summarization with trained models, on candle.
//!
//! ```
//! use mrcsum::{Length, Model};
//!
//! let text = "The harbour closed on Monday. A storm had damaged the north pier.";
//! // `news` is better, and downloads its encoder the first time. `lite` needs no network.
//! let model = Model::load("lite")?;
//! let summary = model.summarize_text(text, Length::Sentences(1))?;
//! println!("{summary}");
//! # assert_eq!(summary.selected().count(), 1);
//! # Ok::<(), mrcsum::Error>(())
//! ```
//!
//! A [`Model`] is `Send + Sync` and is used through `&self`. A [`Summary`] is a choice among the
//! sentences of a [`Document`], with a score and byte offsets for each. Work is spread over the
//! current `rayon` pool, and the result does not depend on its size.
//!
//! | to | see |
//! |---|---|
//! | read files and corpora | [`formats::Reader`], and [`Model::summarize_all`] or [`map_in_order`] to use all cores on them |
//! | answer a question | [`Document::with_question`], and [`Document::join`] for several passages |
//! | show progress, work offline, use your own encoder or query | [`Loader`] |
//! | train a model | [`Recipe`] and [`Training`] |
//! | write a head of your own | [`head`] |
//! | measure summaries | [`Evaluation`] and [`rouge`] |
//!
//! The features `general`, `news`, `news-large`, `paper`, `multilingual`, `lite`, `focus` and
//! `focus-multilingual` embed those models, and `hub` downloads encoders. All are on by default. `html`,
//! `pdf`, `docx`, `epub`, `mail` and `parquet` add those formats, `distilbert` and `modernbert` those
//! encoders, and `cuda` and `metal` those GPUs: see [`Backend`].

mod batch;
mod classic;
mod evaluation;
mod folder;
mod heads;
mod loader;
mod model;
mod notices;
mod pipeline;
mod query_kind;
mod recipe;
mod training;

pub use batch::map_in_order;
pub use evaluation::Evaluation;
pub use loader::Loader;
pub use model::{Model, Uses};
pub use query_kind::QueryKind;
pub use recipe::Recipe;
pub use training::{Training, TrainingReport};

pub use mrcsum_core::{
    BLOCK_SENTENCES, Document, DocumentBuilder, Embedder, Error, ErrorKind, Event, FreeLength,
    Introduction, Keyword, KeywordExtractor, KoreanAnalyzer, Labeler, Length, Passage, Progress,
    Query, QueryGenerator, Questions, Remedy, Result, ScoredSentence, Section, SectionKind,
    Selector, Sentence, Silent, Summarizer, Summary, TextRange, TokenCounter, WordClass,
};
pub use mrcsum_nn::{Backend, Device, Kernels, Precision};
pub use {
    mrcsum_baselines as baselines, mrcsum_encoder as encoder, mrcsum_eval as eval,
    mrcsum_formats as formats, mrcsum_head as head, mrcsum_nn as nn, mrcsum_oracle as oracle,
    mrcsum_query as query, mrcsum_rouge as rouge, mrcsum_span as span, mrcsum_text as text,
    mrcsum_train as train, mrcsum_tstr as tstr,
};
