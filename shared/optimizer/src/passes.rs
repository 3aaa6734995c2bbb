//! One module for each pass. [`STAGES`](crate::STAGES) has their order.

pub mod admit;
pub mod arena;
pub mod attention;
pub mod blocks;
pub mod borrow;
pub mod bounds;
pub mod chains;
pub mod constants;
pub mod copies;
pub mod dims;
pub mod emit;
pub mod form;
pub mod fuse;
pub mod hoist;
pub mod in_place;
pub mod inline;
pub mod join;
pub mod layouts;
pub mod lookups;
pub mod math;
pub mod merge;
pub mod pack;
pub mod pairs;
pub mod paths;
pub mod peel;
pub mod reshapes;
pub mod rows;
pub mod scale;
pub mod strides;
pub mod symbols;
pub mod threads;
pub mod tiles;
pub mod timers;
pub mod transpose;
pub mod versions;
pub mod views;
pub mod widen;
pub mod winograd;

use mountain_goat_bridge::Dialect;
use mountain_goat_bridge::upstream::{ARITH, TENSOR};

/// What any pass on the plan may make: kernels, their destinations, and arithmetic on sizes.
const CREATES: &[Dialect] = &[ARITH, TENSOR, crate::DIALECT];
