//! Demonstrations that the chapters run. There is nothing to solve here.

pub mod forgotten_blocks;
pub mod lying_model;
pub mod shape_error;
pub mod wrong_rule;
