//! Files and corpora as people save them.

mod corpora;
mod documents;
mod formats;
