//! Matrix products against OpenBLAS.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indoc::formatdoc;
use mountain_goat_runtime::{ElementType, Hardware, Tensor};

use super::Benchmark;
use super::release::Case;
use crate::kernel::{Kernel, random};
use crate::peer::Peer;
use crate::report::{Table, ratio, spread, time};
use crate::turns::take_turns;
use crate::workbench::Workbench;

pub const BENCHMARK: Benchmark =
    Benchmark { name: "matmul", about: "matrix products of many kinds, against OpenBLAS", run };

/// How long each side of a race runs.
const SECONDS: f64 = 1.0;

/// `[m, k, n]`: an m×k matrix times a k×n one.
type Shape = [usize; 3];

const MAIN: &[Shape] = &[[256, 256, 256], [1024, 1024, 1024], [383, 769, 511]];
const ODD: &[Shape] = &[
    [64, 64, 64],
    [65, 67, 69],
    [100, 100, 100],
    [127, 1025, 81],
    [2048, 64, 64],
    [64, 2048, 64],
    [64, 64, 2048],
    [64, 2048, 2048],
    [2048, 64, 2048],
    [2048, 2048, 64],
    [70, 2047, 1999],
    [1000, 70, 1999],
    [2047, 2047, 65],
    [2048, 2048, 2048],
];
const VECTORS: &[Shape] = &[[1024, 1024, 1], [1, 1024, 1024]];

const OTHERS: [(&str, Form, &[Shape]); 5] = [
    ("`f64`", Form::F64, MAIN),
    ("dynamic sizes", Form::Dynamic, MAIN),
    ("left factor transposed", Form::LeftTransposed, MAIN.split_at(1).1),
    ("right factor transposed", Form::RightTransposed, MAIN.split_at(1).1),
    ("matrix and vector", Form::Plain, VECTORS),
];

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    F64,
    Dynamic,
    LeftTransposed,
    RightTransposed,
    Avx2,
}

pub fn cases(bench: &Workbench) -> Result<Vec<Case>> {
    let kinds =
        [("`f32`", Form::Plain, MAIN), ("`f32`", Form::Plain, ODD)].into_iter().chain(OTHERS);
    let rows =
        kinds.flat_map(|(kind, form, shapes)| shapes.iter().map(move |&shape| (kind, form, shape)));
    let case = |(kind, form, shape): (&str, Form, Shape)| {
        Case::of_text(
            bench,
            format!("{kind}, {}", name(shape)),
            &form.program(shape),
            &form.inputs(shape)?,
        )
    };
    rows.map(case).collect()
}

fn run(bench: &Workbench) -> Result<String> {
    let [ch08] = bench.chapters(["ch08"])?;
    let mut track = Track { ch08, peer: Peer::numpy(None)? };
    let description = track.peer.description.clone();

    let (mut main, mut odd, mut others) = (table(), table(), table());
    let ratios = track.race(&mut main, "`f32`", Form::Plain, MAIN)?;
    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    main.row(&["geometric mean", "", "", "", &format!("**{mean:.2}**")]);
    track.race(&mut odd, "`f32`", Form::Plain, ODD)?;
    for (kind, form, shapes) in OTHERS {
        track.race(&mut others, kind, form, shapes)?;
    }
    if cfg!(target_arch = "x86_64") && Hardware::host().vector_bytes >= 32 {
        track.peer = Peer::numpy(Some("Haswell"))?;
        track.race(&mut others, "`--cpu x86-64-v3`", Form::Avx2, MAIN)?;
    }
    let threads = track.threads(MAIN[1])?;

    Ok(formatdoc! {"
        {main}
        Odd and skinny shapes:

        {odd}
        Other kinds of product, in `f32` unless it says otherwise. For `--cpu x86-64-v3`, OpenBLAS
        is held to its AVX2 kernels too.

        {others}
        Our own code at {}, on one thread and on two:

        {threads}
        The peer is {description}, on one thread.
    ", name(MAIN[1])})
}

fn table() -> Table {
    Table::new(&["kind", "m × k × n"], &["ours, GFLOP/s", "OpenBLAS, GFLOP/s", "ratio"])
}

fn name([m, k, n]: Shape) -> String {
    format!("{m} × {k} × {n}")
}

fn rate([m, k, n]: Shape, seconds: f64) -> String {
    format!("{:.0}", 2e-9 * (m * k * n) as f64 / seconds)
}

struct Track {
    ch08: PathBuf,
    peer: Peer,
}

impl Track {
    /// Adds a row for each shape, and gives the rows' ratios.
    fn race(
        &mut self,
        table: &mut Table,
        kind: &str,
        form: Form,
        all: &[Shape],
    ) -> Result<Vec<f64>> {
        let mut ratios = Vec::new();
        for &shape in all {
            eprint!("{kind}, {}: ", name(shape));
            let inputs = form.inputs(shape)?;
            let expected = self.peer.prepare(form.task(), &inputs)?;
            let ours = form.compile(&self.ch08, shape, "1", &inputs)?;
            let mut ours = ours.agreeing_with(&expected).with_context(|| name(shape))?;
            let seconds = take_turns(&mut [&mut ours, &mut self.peer], SECONDS)?;

            let [ours, theirs] = [0, 1].map(|it| seconds[it].median());
            let ratio = ratio(&seconds[1], &seconds[0]);
            eprintln!("{ratio}");
            table.row(&[kind, &name(shape), &rate(shape, ours), &rate(shape, theirs), &ratio]);
            ratios.push(ratio.parse()?);
        }
        Ok(ratios)
    }

    fn threads(&mut self, shape: Shape) -> Result<Table> {
        eprintln!("two threads against one");
        let inputs = Form::Plain.inputs(shape)?;
        let expected = self.peer.prepare(Form::Plain.task(), &inputs)?;
        let on = |threads| {
            Form::Plain.compile(&self.ch08, shape, threads, &inputs)?.agreeing_with(&expected)
        };
        let seconds = take_turns(&mut [&mut on("1")?, &mut on("2")?], 2.0 * SECONDS)?;

        let mut table = Table::new(&["threads"], &["median", "range", "GFLOP/s", "ratio"]);
        for (threads, it) in ["1", "2"].into_iter().zip(&seconds) {
            let (median, rate) = (time(it.median()), rate(shape, it.median()));
            table.row(&[threads, &median, &spread(it), &rate, &ratio(&seconds[0], it)]);
        }
        Ok(table)
    }
}

impl Form {
    /// Its name in `peers/with_numpy.py`.
    fn task(self) -> &'static str {
        match self {
            Self::LeftTransposed => "a.T @ b",
            Self::RightTransposed => "a @ b.T",
            _ => "a @ b",
        }
    }

    /// The shapes of the two arguments.
    fn arguments(self, [m, k, n]: Shape) -> [[usize; 2]; 2] {
        match self {
            Self::LeftTransposed => [[k, m], [k, n]],
            Self::RightTransposed => [[m, k], [n, k]],
            _ => [[m, k], [k, n]],
        }
    }

    fn inputs(self, shape: Shape) -> Result<[Tensor; 2]> {
        let element = if self == Self::F64 { ElementType::F64 } else { ElementType::F32 };
        let [a, b] = self.arguments(shape);
        Ok([random(element, &a, 0)?, random(element, &b, 1)?])
    }

    fn compile<'a>(
        self,
        ch08: &Path,
        shape: Shape,
        threads: &str,
        inputs: &'a [Tensor],
    ) -> Result<Kernel<'a>> {
        let cpu = if self == Self::Avx2 { "x86-64-v3" } else { "host" };
        Kernel::of(ch08, &self.program(shape), &["--cpu", cpu, "--threads", threads], inputs)
    }

    fn program(self, shape @ [m, k, n]: Shape) -> String {
        let r#type = |[rows, columns]: [usize; 2]| match self {
            Self::Dynamic => "tensor<?x?xf32>".to_owned(),
            Self::F64 => format!("tensor<{rows}x{columns}xf64>"),
            _ => format!("tensor<{rows}x{columns}xf32>"),
        };
        let [a, b] = self.arguments(shape).map(r#type);
        let [left, right, c] = [[m, k], [k, n], [m, n]].map(r#type);
        let (transpose, factors) = match self {
            Self::LeftTransposed => (format!("%t = mg.transpose %a : {a} to {left}"), "%t, %b"),
            Self::RightTransposed => (format!("%t = mg.transpose %b : {b} to {right}"), "%a, %t"),
            _ => (String::new(), "%a, %b"),
        };
        formatdoc! {"
            func.func @f(%a: {a}, %b: {b}) -> {c} {{
              {transpose}
              %c = mg.matmul {factors} : {left}, {right} -> {c}
              return %c : {c}
            }}
        "}
    }
}
