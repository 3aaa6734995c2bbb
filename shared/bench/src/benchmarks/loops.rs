//! What it costs that a product stands in a loop, behind a call.

use anyhow::Result;
use indoc::formatdoc;
use mountain_goat_runtime::{ElementType, Tensor};

use super::Benchmark;
use crate::kernel::{Kernel, random};
use crate::report::{Table, ratio, time};
use crate::turns::{Runner, take_turns};
use crate::workbench::Workbench;

pub const BENCHMARK: Benchmark =
    Benchmark { name: "loops", about: "products in a loop, against as many single ones", run };

const SIZE: usize = 256;
const ROUNDS: u32 = 20;

fn run(bench: &Workbench) -> Result<String> {
    let [ch08] = bench.chapters(["ch08"])?;
    // A product with this keeps the sizes of the elements as they are.
    let scale = (3.0 / SIZE as f32).sqrt();
    let factor = random(ElementType::F32, &[SIZE, SIZE], 1)?;
    let factor = Tensor::from_fn(&[SIZE, SIZE], |i| {
        factor.as_slice::<f32>().map_or(0.0, |all| all[i] * scale)
    })?;
    let inputs = [random(ElementType::F32, &[SIZE, SIZE], 0)?, factor];

    let mut table = Table::new(&["sizes"], &["in a loop", "one by one", "ratio"]);
    for (name, size) in [("static", SIZE.to_string()), ("dynamic", "?".into())] {
        let (product, looping) = programs(&size);
        let mut expected = inputs.clone();
        for _ in 0..ROUNDS {
            let next = Kernel::of(&ch08, &product, &["--threads", "1"], &expected)?.results()?;
            expected[0] = next.into_iter().next().expect("it has a result");
        }
        let compile = |program| Kernel::of(&ch08, program, &["--threads", "1"], &inputs);
        let mut looping = compile(&looping)?.agreeing_with(&expected[..1])?;
        let seconds = take_turns(&mut [&mut looping, &mut Repeated(compile(&product)?)], 2.0)?;
        table.row(&[
            name,
            &time(seconds[0].median()),
            &time(seconds[1].median()),
            &ratio(&seconds[0], &seconds[1]),
        ]);
    }
    Ok(formatdoc! {"
        {table}
        Median times for {ROUNDS} products of {SIZE} × {SIZE} matrices of `f32`, on one thread.
    "})
}

/// One product, and a loop that gives each product to the next.
fn programs(size: &str) -> (String, String) {
    let product = |header| {
        formatdoc! {"
        !t = tensor<{size}x{size}xf32>
        func.func {header}(%x: !t, %w: !t) -> !t {{
          %y = mg.matmul %x, %w : !t, !t -> !t
          return %y : !t
        }}
    "}
    };
    let looping = formatdoc! {"
        {}
        func.func @f(%start: !t, %w: !t) -> !t {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %rounds = arith.constant {ROUNDS} : index
          %last = scf.for %i = %c0 to %rounds step %c1 iter_args(%x = %start) -> !t {{
            %next = func.call @product(%x, %w) : (!t, !t) -> !t
            scf.yield %next : !t
          }}
          return %last : !t
        }}
    ", product("private @product")};
    (product("@f"), looping)
}

/// One of its calls is [`ROUNDS`] of the kernel's.
struct Repeated<'a>(Kernel<'a>);

impl Runner for Repeated<'_> {
    fn time(&mut self, calls: u32) -> Result<f64> {
        self.0.time(calls * ROUNDS)
    }
}
