//! Demonstrations that the chapters run. There is nothing to solve here.

pub mod lying_model;
