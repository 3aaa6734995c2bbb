//! Stands in for `cargo run` in this package's tests.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    snapshots::stand_in_for_cargo(&[])
}
