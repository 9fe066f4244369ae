//! Files and corpora as people save them.

mod corpora;
mod documents;
mod formats;
mod messages;
mod misreadings;
mod pdf;
