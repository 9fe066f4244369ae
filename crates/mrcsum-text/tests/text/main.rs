//! Sentences, sections and words.

mod languages;
mod sentences;
mod standing;
mod structure;
