//! The `ch16` command.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    mountain_goat_driver::main(ch16::chapter_for(&Vec::from_iter(std::env::args_os().skip(1))))
}
