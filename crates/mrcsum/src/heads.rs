//! The one place that names each head.

use mrcsum_baselines::{Reranker, SideNet};
use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_head::{Blueprint, Head, Tables};
use mrcsum_span::{Focus, MrcSum};
use mrcsum_tstr::Tstr;

/// The name of a head's table, and what reads it.
type Kind = (&'static str, fn(&Tables) -> Result<Blueprint>);

fn kind<H: Head>() -> Kind {
    (H::NAME, Blueprint::read::<H>)
}

/// The heads that a recipe or a model may name. One that takes in another's table comes before it.
#[derive(Clone, Debug)]
pub(crate) struct Heads(Vec<Kind>);

impl Default for Heads {
    fn default() -> Self {
        Self(vec![
            kind::<Reranker>(),
            kind::<Tstr>(),
            kind::<SideNet>(),
            kind::<Focus>(),
            kind::<MrcSum>(),
        ])
    }
}

impl Heads {
    pub(crate) fn with<H: Head>(mut self) -> Self {
        self.0.insert(0, kind::<H>());
        self
    }

    /// The head of a recipe that has no table for one.
    pub(crate) fn standard() -> Result<Blueprint> {
        Blueprint::read::<MrcSum>(&Tables::default())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|&(name, _)| name)
    }

    /// The head that `tables` describe, if it is one of these.
    pub(crate) fn find(&self, tables: &Tables) -> Result<Option<Blueprint>> {
        let Some((name, read)) = self.0.iter().find(|(name, _)| tables.has(name)) else {
            return Ok(None);
        };
        let head = read(tables)?;
        let own = head.tables()?;
        match self.names().find(|other| tables.has(other) && !own.has(other)) {
            Some(other) => Err(Error::new(
                ErrorKind::Setting,
                format!("give only one of `{name}` and `{other}`"),
            )),
            None => Ok(Some(head)),
        }
    }
}
