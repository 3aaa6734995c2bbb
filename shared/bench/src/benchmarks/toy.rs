//! Chapter 12's language: against numpy, against the same program in `mg`, and in a long loop.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use indoc::{formatdoc, indoc};
use mountain_goat_driver::tensors::npy;
use mountain_goat_runtime::{ElementType, Tensor};

use super::{Benchmark, sweeps};
use crate::kernel::{Kernel, random};
use crate::peer::Peer;
use crate::race::Contender;
use crate::report::{Table, ratio, time};
use crate::turns::{Runner, take_turns};
use crate::workbench::{Workbench, output, root};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "toy", about: "Toy against numpy and mg, and its memory in a loop", run };

const PLATE: usize = 512;
const STEPS: f64 = 100.0;
/// A limit, since the peak memory that is reported for a child is never below its parent's.
const HEAP_KB: usize = 512;

/// What `chapters/ch08/dense.mlir` and `book/programs/ch08/softmax.mlir` compute.
const TWINS: &str = indoc! {"
    def dense(x, w, bias) { return relu(x @ w + bias); }
    def f(x) { var e = exp(x - max(x, 1)); return e / sum(e, 1); }
"};

const SPRING: &str = indoc! {"
    struct State { var position; var velocity; }
    def main() {
      State s = {[1, 0, 0], [0, 1, 0]};
      for i in 0..ROUNDS {
        s.velocity = s.velocity - 0.01 * s.position;
        s.position = s.position + 0.01 * s.velocity;
        if s.position[2] < 0 { s.velocity[2] = 1; }
      }
      print(s);
    }
"};

fn run(bench: &Workbench) -> Result<String> {
    let [ch08, ch12] = bench.chapters(["ch08", "ch12"])?;
    let rounds = long_loops(bench, &ch12)?;

    let mut table = Table::new(&["program", "peer"], &["Toy", "peer", "ratio"]);
    let mut race = |name, peer, ours: &mut Kernel, theirs: &mut dyn Runner| -> Result<()> {
        let seconds = take_turns(&mut [ours, theirs], 2.0)?;
        let [ours, theirs] = [0, 1].map(|it| time(seconds[it].median()));
        table.row(&[name, peer, &ours, &theirs, &ratio(&seconds[1], &seconds[0])]);
        Ok(())
    };

    let mut numpy = Peer::numpy(None)?;
    let inputs = [random(ElementType::F64, &[PLATE, PLATE], 0)?, Tensor::scalar(STEPS)];
    let mut heat =
        compile(bench, &ch12, &root().join("shared/examples/toy/heat.toy"), "heat", &inputs)?;
    for (task, peer) in
        [("heat", "numpy, line for line"), ("heat in place", "numpy, with no temporaries")]
    {
        heat = heat.agreeing_with(&numpy.prepare(task, &inputs)?).context(task)?;
        race("`heat.toy`", peer, &mut heat, &mut numpy)?;
    }

    let twins = bench.write("twins.toy", TWINS)?;
    let size = sweeps::SIZE;
    for (name, mg, entry, shapes) in [
        (
            "a dense layer",
            "chapters/ch08/dense.mlir",
            "dense",
            &[[1024, 1024], [1024, 1024], [1, 1024]][..],
        ),
        ("softmax of each row", "book/programs/ch08/softmax.mlir", "f", &[[size, size]]),
    ] {
        let inputs =
            shapes.iter().zip(0..).map(|(shape, seed)| random(ElementType::F32, shape, seed));
        let inputs: Vec<_> = inputs.collect::<Result<_>>()?;
        let mut theirs = Kernel::compile(Command::new(&ch08).arg(root().join(mg)), entry, &inputs)?;
        let ours = compile(bench, &ch12, &twins, entry, &inputs)?;
        race(
            name,
            "`mg`",
            &mut ours.agreeing_with(&theirs.results()?).context(name)?,
            &mut theirs,
        )?;
    }
    Ok(formatdoc! {"
        {table}
        Median times on one thread. The plate is {PLATE} × {PLATE} in `f64`, for {STEPS} steps, and its peer is
        {}. The other two are chapter 8's programs, in `f32`.

        {rounds}
        One run of an executable whose loop carries a struct of two vectors of three, and has a branch. Its heap and
        its data are limited to {HEAP_KB} kB.
    ", numpy.description})
}

fn compile<'a>(
    bench: &Workbench,
    ch12: &Path,
    file: &Path,
    entry: &str,
    inputs: &'a [Tensor],
) -> Result<Kernel<'a>> {
    let mut command = Command::new(ch12);
    for (index, input) in inputs.iter().enumerate() {
        let path = bench.path(&format!("{entry}-{index}.npy"));
        std::fs::write(&path, npy::write(input.view()))?;
        command.arg("--input").arg(path);
    }
    Kernel::compile(command.arg(file), entry, inputs)
}

fn long_loops(bench: &Workbench, ch12: &Path) -> Result<Table> {
    let mut table = Table::new(&["rounds"], &["time"]);
    for rounds in ["1,000", "1,000,000", "100,000,000"] {
        let file =
            bench.write("spring.toy", &SPRING.replace("ROUNDS", &rounds.replace(',', "")))?;
        let executable = bench.path("spring");
        output(Command::new(ch12).arg(file).args(["--emit", "exe", "-o"]).arg(&executable))?;
        let limited = format!("ulimit -d {HEAP_KB} && exec \"$0\"");
        let run = Contender::new("spring", "sh").args(["-c", &limited]).args([executable]).run()?;
        table.row(&[rounds, &time(run.seconds)]);
    }
    Ok(table)
}
