//! What the loops around a product hand to its packing and its tiles.

use super::code::Int;
use super::cursor::{Axis, Cursor, Pointer};

/// Some panels, over some of the depth.
pub struct Block<'c> {
    /// Where the nest's operands are at the block's first column and first term.
    pub at: Cursor<'c>,
    pub depth: Vec<Axis<'c>>,
    pub columns: Int<'c>,
    pub progress: Option<Progress<'c>>,
}

/// Where tiles read a block's panels.
#[derive(Clone)]
pub struct Panels<'c> {
    pub first: Pointer<'c>,
    /// From one panel to the next.
    pub stride: usize,
    /// One for each reduction loop.
    pub depth_strides: Vec<Int<'c>>,
    /// Whether a panel has room for whole vectors past the last column.
    pub is_padded: bool,
    /// What is to be fetched while tiles work on these.
    pub ahead: Option<Ahead<'c>>,
}

/// A part of the next block. Each term of a sum moves on by `step` elements, and fetches them.
#[derive(Clone, Copy)]
pub struct Ahead<'c> {
    /// From a panel's start to the part's.
    pub distance: Int<'c>,
    pub step: Int<'c>,
}

/// Which piece of the depth a block covers, out of how many.
#[derive(Clone, Copy)]
pub struct Progress<'c> {
    pub piece: Int<'c>,
    pub count: Int<'c>,
}
