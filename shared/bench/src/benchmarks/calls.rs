//! What the safe Rust API adds to the cost of a call.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use indoc::{formatdoc, indoc};
use mountain_goat_runtime::{Function, Tensor};

use super::Benchmark;
use crate::race::Samples;
use crate::report::{Table, ratio, spread, time};
use crate::workbench::{Workbench, llvm, output};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "calls", about: "a tiny function, called from Rust and from C", run };

const ROUNDS: usize = 21;
const CALLS: u32 = 1_000_000;

const PROGRAM: &str = indoc! {"
    func.func @add(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
      %sum = mg.add %a, %b : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
      return %sum : tensor<4xf32>
    }
"};

fn run(bench: &Workbench) -> Result<String> {
    let [ch06] = bench.chapters(["ch06"])?;
    let program = bench.write("add.mlir", PROGRAM)?;
    let emit = |what: &str, name: &str| -> Result<PathBuf> {
        let mut command = Command::new(&ch06);
        command.arg(&program).args(["--entry", "add", "--emit", what, "-o"]);
        output(command.arg(bench.path(name)))?;
        Ok(bench.path(name))
    };
    let library = emit("shared", "libadd.so")?;
    let unchecked = compile_with_llvm(&emit("llvm-ir", "add.ll")?)?;

    let c = c_caller(bench, "c", &library, &[])?;
    let c_into = c_caller(bench, "c-into", &library, &["-DINTO"])?;
    let c_unchecked = c_caller(bench, "c-unchecked", &unchecked, &[])?;
    let add = Function::load(&library, "add")?;

    let mut seconds = [(); 5].map(|()| Samples::default());
    for _ in 0..ROUNDS {
        let round =
            [from_c(&c), call(&add), from_c(&c_into), call_into(&add), from_c(&c_unchecked)];
        for (samples, sample) in seconds.iter_mut().zip(round) {
            samples.push(sample?);
        }
    }

    let [c, rust, c_into, rust_into, c_unchecked] = &seconds;
    let mut table = Table::new(&["from", "through"], &["median", "range", "ratio"]);
    for (language, way, seconds, baseline) in [
        ("C", "`_mlir_ciface_add`, then `free`", c, c),
        ("Rust", "`Function::call`, then `drop`", rust, c),
        ("C", "MLIR's wrapper with no checks, then `free`", c_unchecked, c),
        ("C", "`add_into`", c_into, c_into),
        ("Rust", "`Function::call_into`", rust_into, c_into),
    ] {
        let median = time(seconds.median());
        table.row(&[language, way, &median, &spread(seconds), &ratio(seconds, baseline)]);
    }
    Ok(formatdoc! {"
        {table}
        The time of one call that adds two `tensor<4xf32>`, over {ROUNDS} runs of {CALLS} calls each, taken
        in turn. The first three ratios are to the first row, and the last two to the fourth.
    "})
}

/// Makes an object file with LLVM's own tools, so that nothing of the runtime is in it.
fn compile_with_llvm(ir: &Path) -> Result<PathBuf> {
    let [bitcode, object] = ["bc", "o"].map(|extension| ir.with_extension(extension));
    output(Command::new(llvm("bin/opt")).arg(ir).args(["-O3", "-o"]).arg(&bitcode))?;
    let flags = ["-O3", "--relocation-model=pic", "--filetype=obj", "-o"];
    output(Command::new(llvm("bin/llc")).arg(&bitcode).args(flags).arg(&object))?;
    Ok(object)
}

/// Links `direct.c` with some code that defines `add`.
fn c_caller(bench: &Workbench, name: &str, code: &Path, flags: &[&str]) -> Result<PathBuf> {
    let source = bench.write("direct.c", include_str!("calls/direct.c"))?;
    let mut cc = Command::new("cc");
    cc.args(["-O2", &format!("-DCALLS={CALLS}")]).args(flags).args([&source, code]);
    output(cc.arg("-o").arg(bench.path(name)))?;
    Ok(bench.path(name))
}

fn from_c(caller: &Path) -> Result<f64> {
    Ok(output(&mut Command::new(caller))?.parse()?)
}

fn call(add: &Function) -> Result<f64> {
    from_rust(|x| Ok(add.call(&[x.view(), x.view()])?[0].as_slice()?[3]))
}

fn call_into(add: &Function) -> Result<f64> {
    let mut room = Tensor::from(vec![0.0_f32; 4]);
    from_rust(|x| {
        add.call_into(&[x.view(), x.view()], &mut [room.view_mut()])?;
        Ok(room.as_slice()?[3])
    })
}

/// Does what `direct.c` does, and returns the seconds that one call took.
fn from_rust(mut last_of_sum: impl FnMut(&Tensor) -> Result<f32>) -> Result<f64> {
    let x = Tensor::from(vec![1.0_f32, 2.0, 3.0, 4.0]);
    let start = Instant::now();
    for _ in 0..CALLS {
        ensure!(last_of_sum(&x)? == 8.0, "the sum is wrong");
    }
    Ok(start.elapsed().as_secs_f64() / f64::from(CALLS))
}
