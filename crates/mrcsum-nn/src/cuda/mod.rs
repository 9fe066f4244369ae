//! The layers on mrcsum's CUDA kernels, whose source is in this crate's `cuda` folder.
//!
//! Only `launch` tells a GPU from the emulator, so tests on a CPU run all the rest. A launch is sound
//! when its arguments are those of the kernel's struct, in order, with the sizes that it gives them.

#![allow(unsafe_code)]

pub(crate) mod attention;
mod launch;
pub(crate) mod pool;
pub(crate) mod rows;

pub(crate) use launch::open;
