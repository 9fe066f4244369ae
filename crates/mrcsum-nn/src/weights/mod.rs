//! Where weights come from and go to.

mod file;
mod params;
mod stored;
mod torch;

pub use file::{Precision, WeightFile, write_weights};
pub use params::{Init, Params, Variables};
pub(crate) use stored::Stored;
