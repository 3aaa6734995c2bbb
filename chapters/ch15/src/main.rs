//! The `ch15` command.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    mountain_goat_driver::main(ch15::chapter)
}
