//! In one binary, so that candle is linked once.

mod checkpoints;
mod encoder;
mod families;
mod windows;
