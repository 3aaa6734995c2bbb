//! What the appendix "Your own dialect in Rust" promises.

mod api;
mod language_server;
mod panics;
mod programs;
mod refusals;
