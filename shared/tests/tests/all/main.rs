//! The tests that take minutes. `./run-all.sh test` runs them, and `cargo insta test` does not.

mod bridge;
mod bril;
mod calling;
mod command_line;
mod contrasts;
mod crashes;
mod empty_tensors;
mod exercises;
mod explorer;
mod fusion;
mod growth;
mod input;
mod invariants;
mod libraries;
mod onnx;
mod optimizer;
mod oracle;
mod output_files;
mod own_dialect;
mod programs;
mod support;
mod tensor_files;
mod text_inputs;
mod threads;
mod tiny;
mod traced;
