//! The `exercises` command.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    exercises::main(std::env::args_os().skip(1).collect())
}
