//! The top level of the command line, and the flags that commands share.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, Parser, Subcommand, ValueEnum};
use mrcsum::encoder::BudgetTokenizer;
use mrcsum::formats::{Field, Reader};
use mrcsum::rouge::{AnyScript, Characters, Compatible, Rouge};
use mrcsum::text::Splitter;
use mrcsum::{Length, QueryKind, TokenCounter};

use crate::commands::{
    completions, evaluate, extract, fetch, keywords, label, rouge, summarize, topics, train,
};
use crate::console::Console;
use crate::stop::Outcome;

/// Extractive summarization with trained models
#[derive(Parser)]
#[command(name = "mrcsum", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), display_order = 900)]
    pub(crate) threads: Option<u16>,
    /// Show no progress; warnings and errors are still printed
    #[arg(long, short, global = true, display_order = 901)]
    pub(crate) quiet: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Summarize files, folders, corpora or standard input, or answer a question from them
    Summarize(summarize::Options),
    /// Print the text that is read from each document, which offsets refer to
    Extract(extract::Options),
    /// List each document's keywords
    Keywords(keywords::Options),
    /// Fit LDA topics on a corpus, and show their words
    Topics(topics::Options),
    /// Score candidate summaries against references
    Rouge(rouge::Options),
    /// Add extractive labels to a corpus
    Label(label::Options),
    /// Train a model on your own data, from another model or from a recipe
    Train(train::Options),
    /// Download a model's encoder now, to run offline later
    Fetch(fetch::Options),
    /// Compare models on a corpus, by ROUGE or by how they answer its questions
    Evaluate(evaluate::Options),
    /// Print a script that completes commands and flags in a shell
    Completions(completions::Options),
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Html,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum PlainFormat {
    Text,
    Json,
}

#[derive(Args)]
pub(crate) struct LengthFlags {
    /// Exactly N sentences [default: the model chooses]
    #[arg(long, value_name = "N", group = "length")]
    sentences: Option<usize>,
    /// At most N words, in whole sentences
    #[arg(long, value_name = "N", group = "length")]
    words: Option<usize>,
    /// At most N tokens, in whole sentences
    #[arg(long, value_name = "N", group = "length")]
    tokens: Option<usize>,
    /// This share of the sentences, above 0 and at most 1
    #[arg(long, value_name = "R", group = "length")]
    ratio: Option<f64>,
    /// Every sentence whose score is at least P, from 0 to 1
    #[arg(long, value_name = "P", group = "length")]
    threshold: Option<f32>,
    /// The tokenizer.json or hub model that counts tokens [default: a token for every 4 bytes]
    #[arg(long, value_name = "NAME")]
    budget_tokenizer: Option<PathBuf>,
}

impl LengthFlags {
    pub(crate) fn length(&self) -> Outcome<Length> {
        let given = [
            self.sentences.map(Length::Sentences),
            self.words.map(Length::Words),
            self.tokens.map(Length::Tokens),
            self.ratio.map(Length::Ratio),
            self.threshold.map(Length::Threshold),
        ];
        Ok(given.into_iter().flatten().next().unwrap_or_default().validate()?)
    }

    /// The length `may_vary` from record to record.
    pub(crate) fn token_counter(
        &self,
        may_vary: bool,
        console: &Console,
    ) -> Outcome<Option<Arc<dyn TokenCounter>>> {
        let Some(name) = &self.budget_tokenizer else { return Ok(None) };
        if self.tokens.is_none() && !may_vary {
            console.warn("--budget-tokenizer has no effect without --tokens");
        }
        Ok(Some(Arc::new(BudgetTokenizer::load(name, console)?)))
    }

    pub(crate) fn tokenizer_file(&self) -> Option<PathBuf> {
        self.budget_tokenizer.clone().filter(|name| name.is_file())
    }

    pub(crate) fn tokenizer_setting(&self) -> String {
        setting(&self.budget_tokenizer.as_ref().map(|name| name.display().to_string()))
    }
}

#[derive(Args)]
pub(crate) struct QuestionField {
    /// The key or column of each record's question [default: question, for a model that needs one]
    #[arg(long, value_name = "NAME")]
    pub(crate) question_field: Option<String>,
}

impl QuestionField {
    pub(crate) fn add_to(&self, reader: Reader) -> Reader {
        match &self.question_field {
            Some(name) => reader.with_field(Field::Question, name),
            None => reader,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct InputFlags {
    /// Take each line of text as one sentence
    #[arg(long)]
    sentence_per_line: bool,
    /// Keep a paper's abstract, acknowledgements and references
    #[arg(long)]
    all_sections: bool,
    /// The encoding of text without a byte order mark, such as euc-kr [default: detected]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The key or column of a record's text [default: text, article, document, src, ...]
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,
    /// That of its reference summary [default: summary, highlights, tgt, abstract, ...]
    #[arg(long, value_name = "NAME")]
    summary_field: Option<String>,
    /// That of its title
    #[arg(long, value_name = "NAME")]
    title_field: Option<String>,
    /// That of its id
    #[arg(long, value_name = "NAME")]
    id_field: Option<String>,
    /// The most text in a document; the limits on files are multiples of it
    #[arg(long, value_name = "N", default_value_t = Reader::MAX_BYTES)]
    max_bytes: usize,
    /// The deepest nesting of JSON, XML and HTML
    #[arg(long, value_name = "N", default_value_t = Reader::MAX_DEPTH as u16, value_parser = clap::value_parser!(u16).range(1..=Reader::DEEPEST as i64))]
    max_depth: u16,
}

/// A flag's value as a journal keeps it.
pub(crate) fn setting(value: &Option<String>) -> String {
    value.as_ref().map_or_else(|| "not given".into(), |value| format!("`{value}`"))
}

impl InputFlags {
    /// Each flag and its value.
    pub(crate) fn settings(&self) -> Vec<(&'static str, String)> {
        vec![
            ("--sentence-per-line", self.sentence_per_line.to_string()),
            ("--all-sections", self.all_sections.to_string()),
            ("--encoding", setting(&self.encoding)),
            ("--text-field", setting(&self.text_field)),
            ("--summary-field", setting(&self.summary_field)),
            ("--title-field", setting(&self.title_field)),
            ("--id-field", setting(&self.id_field)),
            ("--max-bytes", self.max_bytes.to_string()),
            ("--max-depth", self.max_depth.to_string()),
        ]
    }

    pub(crate) fn reader(&self) -> Outcome<Reader> {
        let splitter = Splitter::new()
            .with_sentence_per_line(self.sentence_per_line)
            .with_all_sections(self.all_sections);
        let mut reader = Reader::new()
            .with_splitter(splitter)
            .with_max_bytes(self.max_bytes)
            .with_max_depth(self.max_depth.into());
        let fields = [
            (Field::Text, &self.text_field),
            (Field::Summary, &self.summary_field),
            (Field::Title, &self.title_field),
            (Field::Id, &self.id_field),
        ];
        for (field, name) in fields {
            reader = name.iter().fold(reader, |reader, name| reader.with_field(field, name));
        }
        Ok(self.encoding.iter().try_fold(reader, |reader, label| reader.with_encoding(label))?)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Query {
    /// The title, and without one the topic and keywords
    Title,
    /// The topic and TextRank keywords, even if there is a title
    #[value(alias = "title-like", alias = "keywords")]
    Textrank,
    /// The topic and KeyBERT keywords
    Keybert,
    /// "What is the summary?"
    Question,
}

#[derive(Args)]
pub(crate) struct QueryFlags {
    /// What guides an MRCSum model [default: title]
    #[arg(long, value_enum)]
    query: Option<Query>,
}

impl QueryFlags {
    pub(crate) fn kind(&self) -> Option<QueryKind> {
        self.query.map(|query| match query {
            Query::Title => QueryKind::Title,
            Query::Textrank => QueryKind::TextRank,
            Query::Keybert => QueryKind::KeyBert,
            Query::Question => QueryKind::Question,
        })
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Tokenizer {
    /// compatible for Latin text, any-script for the rest
    Auto,
    /// rouge-score's: only a-z and 0-9 count
    Compatible,
    /// Words of any script
    #[value(alias = "words")]
    AnyScript,
    /// Each letter and digit
    Characters,
}

#[derive(Args)]
pub(crate) struct RougeFlags {
    /// How ROUGE cuts text into units
    #[arg(long, value_enum, default_value_t = Tokenizer::Auto)]
    tokenizer: Tokenizer,
    /// Do not stem English words
    #[arg(long)]
    no_stem: bool,
}

impl RougeFlags {
    pub(crate) fn scorer(&self) -> Rouge {
        let rouge = Rouge::new().with_stemming(!self.no_stem);
        match self.tokenizer {
            Tokenizer::Auto => rouge,
            Tokenizer::Compatible => rouge.with_tokenizer(Compatible),
            Tokenizer::AnyScript => rouge.with_tokenizer(AnyScript),
            Tokenizer::Characters => rouge.with_tokenizer(Characters).with_stemming(false),
        }
    }

    pub(crate) fn is_ascii_only(&self) -> bool {
        self.tokenizer == Tokenizer::Compatible
    }
}
