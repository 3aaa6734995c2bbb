//! A compiler for each front end. They differ only in the stages that lead to `linalg`.

use std::ffi::OsString;
use std::path::Path;

use mountain_goat_bridge::{Registry, Result};
use mountain_goat_driver::{Chapter, Compilation, Stage, add_c_wrapper};
use mountain_goat_optimizer::SCHEDULED;
use mountain_goat_runtime::{DType, Prototype, find_prototype};

use crate::command::BACK_END;
use crate::{Options, register, stages};

const ABOUT: &str = "Compile an mg, linalg, Toy or ONNX program for a GPU, and run it there";

/// The compiler for `mg` and `linalg`, which also admits `f16`.
pub fn chapter() -> Chapter {
    let gate = Stage::new(
        "mg",
        "parsed and verified",
        "check-gpu-program, convert-elementwise-to-linalg, add-bounds-checks{casts=false}",
    );
    for_gpu(ch08::chapter(), ch08::registry(), Some(gate)).calling(choose_entry)
}

/// The compiler for Toy, with chapter 14's gradients.
pub fn toy_chapter() -> Chapter {
    for_gpu(ch14::chapter(), ch14::registry(), None)
}

/// The compiler for ONNX.
pub fn onnx_chapter() -> Chapter {
    for_gpu(ch09::chapter(), ch09::registry(), None)
}

/// The compiler for the file that a command line names.
pub fn chapter_for(words: &[OsString]) -> fn() -> Chapter {
    let has = |extension: &str| {
        words
            .iter()
            .filter_map(|word| Path::new(word).extension())
            .any(|it| it.eq_ignore_ascii_case(extension))
    };
    match (has("toy"), has("onnx")) {
        (true, _) => toy_chapter,
        (_, true) => onnx_chapter,
        _ => chapter,
    }
}

/// Keeps all of a chapter up to its first stage for a CPU.
fn for_gpu(chapter: Chapter, registry: Registry, gate: Option<Stage>) -> Chapter {
    let front = chapter.pipeline().iter().copied().take_while(|&stage| stage != SCHEDULED);
    let front = gate.into_iter().chain(front.skip(gate.iter().len()));
    let pipeline = front.chain(stages(&Options::default())).collect();
    chapter.remade("ch16", ABOUT, register(registry), pipeline).targeting(BACK_END)
}

/// Chapter 6's, for any type of element. As there, an `i8` has no sign.
fn choose_entry(program: &mut Compilation, name: &str) -> Result<Prototype> {
    let mut entry = find_prototype(program.module(), name)?;
    for port in
        entry.arguments.iter_mut().chain(&mut entry.results).filter(|port| port.dtype == DType::I8)
    {
        port.dtype = DType::U8;
    }
    add_c_wrapper(program, name).map(|()| entry)
}
