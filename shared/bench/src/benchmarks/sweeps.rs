//! Work that is bound by memory, against numpy.

use anyhow::{Context, Result};
use indoc::{formatdoc, indoc};
use mountain_goat_runtime::ElementType;

use super::Benchmark;
use crate::kernel::{Kernel, random};
use crate::peer::Peer;
use crate::report::{Table, ratio, time};
use crate::turns::take_turns;
use crate::workbench::Workbench;

pub const BENCHMARK: Benchmark =
    Benchmark { name: "sweeps", about: "an elementwise chain and a softmax, against numpy", run };

/// The size of the matrices in both programs.
const SIZE: usize = 2048;

const CHAIN: &str = indoc! {r#"
    !matrix = tensor<2048x2048xf32>
    func.func @f(%x: !matrix, %y: !matrix) -> !matrix {
      %a = mg.mul %x, %y : !matrix, !matrix -> !matrix
      %b = mg.add %a, %x : !matrix, !matrix -> !matrix
      %c = mg.relu %b : !matrix -> !matrix
      %d = mg.scalar %c {op = "mul", value = 0.5 : f64} : !matrix -> !matrix
      %e = mg.sub %d, %y : !matrix, !matrix -> !matrix
      return %e : !matrix
    }
"#};

const SOFTMAX: &str = include_str!("../../../../book/programs/ch08/softmax.mlir");

fn run(bench: &Workbench) -> Result<String> {
    let [ch08] = bench.chapters(["ch08"])?;
    let mut peer = Peer::numpy(None)?;
    let matrix = |seed| random(ElementType::F32, &[SIZE, SIZE], seed);
    let inputs = [matrix(0)?, matrix(1)?];

    let mut table = Table::new(&["program"], &["ours", "numpy", "ratio"]);
    for (name, task, program, inputs) in [
        ("five ops: `relu(x * y + x) * 0.5 - y`", "chain", CHAIN, &inputs[..]),
        ("softmax of each row", "softmax", SOFTMAX, &inputs[..1]),
    ] {
        eprintln!("{name}");
        let expected = peer.prepare(task, inputs)?;
        let ours = Kernel::of(&ch08, program, &["--threads", "1"], inputs)?;
        let mut ours = ours.agreeing_with(&expected).context(name)?;
        let seconds = take_turns(&mut [&mut ours, &mut peer], 0.5)?;
        let [ours, theirs] = [0, 1].map(|it| time(seconds[it].median()));
        table.row(&[name, &ours, &theirs, &ratio(&seconds[1], &seconds[0])]);
    }
    Ok(formatdoc! {"
        {table}
        Median times for {SIZE} × {SIZE} matrices of `f32`, on one thread. The peer is
        {}.
    ", peer.description})
}
