//! The `ch14` command.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    let is_model = std::env::args_os().any(|word| ch14::onnx::is_asked_for_by(&word));
    mountain_goat_driver::main(if is_model { ch14::onnx::chapter } else { ch14::chapter })
}
