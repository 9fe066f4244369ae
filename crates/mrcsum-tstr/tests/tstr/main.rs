//! In one binary, so that candle is linked once.

mod head;
mod parity;
