//! This crate is its `Cargo.toml`, and every binary depends on it.
//!
//! Cargo gives a dependency only the features that the packages on its command line ask for. So
//! `cargo run -p ch05` could want another `itertools` than `cargo build` did, and would then compile
//! bindgen, mlir-sys, melior and all that stands on them again. `.ci/check-commands` finds such a
//! difference, and `cargo tree -e features -i CRATE` shows who makes it.
