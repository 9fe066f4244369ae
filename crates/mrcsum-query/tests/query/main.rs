//! Keywords, topics and queries.

mod keybert;
mod queries;
