//! One module for each benchmark.

mod bril;
mod calls;
mod dynamic;
mod gpu;
mod growth;
mod ladder;
mod lenet;
mod llama;
mod loops;
mod matmul;
mod models;
mod passes;
mod release;
mod startup;
mod sweeps;
mod toy;
mod training;
mod width;

use anyhow::Result;

use crate::Workbench;

/// Every benchmark. The book shows one with `{{#benchmark name}}`.
pub const ALL: &[Benchmark] = &[
    startup::BENCHMARK,
    growth::BENCHMARK,
    width::BENCHMARK,
    models::BENCHMARK,
    training::BENCHMARK,
    llama::BENCHMARK,
    dynamic::BENCHMARK,
    lenet::BENCHMARK,
    calls::BENCHMARK,
    ladder::BENCHMARK,
    matmul::BENCHMARK,
    sweeps::BENCHMARK,
    loops::BENCHMARK,
    release::BENCHMARK,
    bril::BENCHMARK,
    toy::BENCHMARK,
    passes::BENCHMARK,
    gpu::BENCHMARK,
];

pub struct Benchmark {
    pub name: &'static str,
    pub about: &'static str,
    /// Measures, and gives the tables and the method in Markdown, or nothing on a machine that it is not for.
    pub run: fn(&Workbench) -> Result<String>,
}
