//! The zip archives that Word files and books are.

use std::io::Cursor;

use mrcsum_core::{Error, Result};
use zip::ZipArchive;
use zip::result::ZipError;

use crate::invalid;
use crate::options::{Options, Size};

pub(super) struct Archive<'a> {
    pub(super) zip: ZipArchive<Cursor<&'a [u8]>>,
    options: &'a Options,
    unpacked: usize,
}

fn damaged(cause: ZipError) -> Error {
    invalid(format!("the Word file, book or zip archive is cut off or damaged ({cause})"))
        .with_source(cause)
}

impl<'a> Archive<'a> {
    pub(super) fn open(bytes: &'a [u8], options: &'a Options) -> Result<Self> {
        Ok(Self {
            zip: ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?,
            options,
            unpacked: 0,
        })
    }

    /// The file called `name`, within the limits on one and on all.
    pub(super) fn part(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(index) = self.zip.index_for_name(name) else { return Ok(None) };
        let file = self.zip.by_index(index).map_err(damaged)?;
        let bytes = self.options.read(file, Size::Markup, |cause| damaged(cause.into()))?;
        self.unpacked += bytes.len();
        self.options.check(Size::Binary, self.unpacked).map(|()| Some(bytes))
    }
}
