//! Work that is bound by memory, against numpy.

use anyhow::{Context, Result};
use indoc::{formatdoc, indoc};
use mountain_goat_runtime::{ElementType, Tensor};

use super::Benchmark;
use super::release::Case;
use crate::kernel::{Kernel, random};
use crate::peer::Peer;
use crate::report::{Table, ratio, time};
use crate::turns::take_turns;
use crate::workbench::Workbench;

pub const BENCHMARK: Benchmark =
    Benchmark { name: "sweeps", about: "an elementwise chain and a softmax, against numpy", run };

/// The size of the matrices in both programs.
pub const SIZE: usize = 2048;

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

/// A name, the peer's task, our program, and the number of its inputs.
const ROWS: [(&str, &str, &str, usize); 2] = [
    ("five ops: `relu(x * y + x) * 0.5 - y`", "chain", CHAIN, 2),
    ("softmax of each row", "softmax", SOFTMAX, 1),
];

pub fn cases(bench: &Workbench) -> Result<Vec<Case>> {
    ROWS.iter()
        .map(|&(name, _, program, count)| {
            Case::of_text(bench, name.into(), program, &inputs(count)?)
        })
        .collect()
}

fn inputs(count: usize) -> Result<Vec<Tensor>> {
    (0..count as u8).map(|seed| random(ElementType::F32, &[SIZE, SIZE], seed)).collect()
}

fn run(bench: &Workbench) -> Result<String> {
    let [ch08] = bench.chapters(["ch08"])?;
    let mut peer = Peer::numpy(None)?;
    let mut table = Table::new(&["program"], &["ours", "numpy", "ratio"]);
    for (name, task, program, count) in ROWS {
        let inputs = &inputs(count)?;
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
