//! The `ch11` command.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    mountain_goat_driver::main(ch11::chapter)
}
