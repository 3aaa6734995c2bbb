//! One library for every size, against a library for each size and against ONNX Runtime.

use std::process::Command;

use anyhow::{Context, Result};
use indoc::formatdoc;
use mountain_goat_runtime::Tensor;

use super::Benchmark;
use crate::kernel::Kernel;
use crate::peer::Peer;
use crate::report::{Table, ratio, time};
use crate::turns::take_turns;
use crate::workbench::{Workbench, output, root};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "dynamic", about: "MiniLM with --dynamic, at several sizes", run };

/// How long each side of a race runs.
const SECONDS: f64 = 2.0;
/// Sentences, and tokens in each.
const SIZES: [[usize; 2]; 7] = [[1, 7], [1, 9], [4, 7], [1, 32], [4, 50], [1, 200], [8, 128]];

fn run(bench: &Workbench) -> Result<String> {
    let ([ch09], model) = (bench.chapters(["ch09"])?, root().join("target/models/minilm.onnx"));
    model.metadata().context("`./run-all.sh models` fetches MiniLM")?;
    let command = || {
        let mut command = Command::new(&ch09);
        command.arg(&model).args(["--threads", "1"]);
        command
    };
    let library = bench.path("minilm.dynamic.so");
    output(command().args(["--dynamic", "--emit", "shared", "-o"]).arg(&library))?;

    let mut peer = Peer::onnx_runtime(1)?;
    let mut table = Table::new(
        &["sentences × tokens"],
        &["`--dynamic`", "one shape", "ratio", "ONNX Runtime", "ratio"],
    );
    for [batch, length] in SIZES {
        eprintln!("{batch} × {length}");
        let input = |token: fn(usize) -> i64| Tensor::from_fn(&[batch, length], token);
        let inputs = [input(|i| 1_000 + 23 * i as i64)?, input(|_| 1)?, input(|_| 0)?];
        let expected = peer.prepare(&model.to_string_lossy(), &inputs)?;
        let sizes =
            [format!("--dim=batch_size={batch}"), format!("--dim=sequence_length={length}")];
        let mut fixed =
            Kernel::compile(command().args(sizes), "main", &inputs)?.agreeing_with(&expected)?;
        let mut dynamic =
            Kernel::load(&library, "main", &inputs, false)?.agreeing_with(&expected)?;

        let seconds = take_turns(&mut [&mut dynamic, &mut fixed, &mut peer], SECONDS)?;
        let [a, b, c] = [0, 1, 2].map(|side| time(seconds[side].median()));
        let [of_fixed, of_peer] = [1, 2].map(|side| ratio(&seconds[side], &seconds[0]));
        table.row(&[&format!("{batch} × {length}"), &a, &b, &of_fixed, &c, &of_peer]);
    }
    Ok(formatdoc! {"
        {table}
        Median times for MiniLM on one thread. A ratio is the speed of the one `--dynamic` library over
        that of the column before it. The peer is {}.
    ", peer.description})
}
