//! Every test that links MLIR. They share one binary because each link takes seconds.

mod book;
mod bridge;
mod bril;
mod calling;
mod command_line;
mod contrasts;
mod drift;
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
mod own_dialect;
mod programs;
mod rejected;
mod stages;
mod support;
mod tensor_files;
mod tiny;
mod traced;
mod verifiers;
