//! Writing a kernel as a function of loops and vector ops, over flat buffers. Nothing here makes a
//! choice that the plan has an attribute for.

mod attention;
mod blocks;
mod cells;
mod code;
mod cursor;
mod lanes;
mod launch;
mod pack;
mod panels;
mod threads;
mod tile;
mod transform;
mod vectorize;

pub use code::{Code, Int, IntoInt};
pub use launch::Launch;
