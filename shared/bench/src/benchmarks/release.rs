//! The programs of the other benchmarks, as this compiler makes them and as version 0.1 did.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use indoc::formatdoc;
use mountain_goat_runtime::{ElementType, Hardware, Tensor};

use super::{Benchmark, ladder, matmul, models, sweeps};
use crate::kernel::{Kernel, random};
use crate::race::{Contender, Samples};
use crate::report::{Table, ratio, time};
use crate::turns::take_turns;
use crate::workbench::Workbench;

pub const BENCHMARK: Benchmark =
    Benchmark { name: "release", about: "every kernel and model, against version 0.1", run };

const COMMIT: &str = "5be2cd8";
const CHAPTERS: [&str; 3] = ["ch08", "ch09", "ch10"];
/// Where a library is loaded can cost it a few percent, so each is compiled and loaded this often.
const LIBRARIES: usize = 3;
/// How long each library runs.
const SECONDS: f64 = 0.4;

/// A row of another benchmark.
pub struct Case {
    pub name: String,
    pub chapter: &'static str,
    /// The program, and the flags that it needs.
    pub words: Vec<OsString>,
    pub entry: &'static str,
    pub threads: &'static str,
    pub inputs: Vec<Tensor>,
}

impl Case {
    /// The `@f` of an `mg` program, on one thread.
    pub fn of_text(
        bench: &Workbench,
        name: String,
        program: &str,
        inputs: &[Tensor],
    ) -> Result<Self> {
        let file = bench.write(
            &format!("{}.mlir", name.replace(|c: char| !c.is_alphanumeric(), "-")),
            program,
        )?;
        Ok(Self {
            name,
            chapter: "ch08",
            words: vec![file.into()],
            entry: "f",
            threads: "1",
            inputs: inputs.to_vec(),
        })
    }

    /// Gives the library, and the seconds that it took to make.
    fn compile(&self, compiler: &Path, cpu: &str, library: &Path) -> Result<(Kernel<'_>, f64)> {
        let flags = ["--cpu", cpu, "--threads", self.threads, "--entry", self.entry];
        let flags = &flags[..if self.entry == "main" { 4 } else { 6 }];
        let command = Contender::new(self.chapter, compiler).args(&self.words).args(flags);
        let cost = command.args(["--emit", "shared", "-o"]).args([library]).run()?;
        Ok((Kernel::load(library, self.entry, &self.inputs, self.threads != "1")?, cost.seconds))
    }
}

fn run(bench: &Workbench) -> Result<String> {
    let compilers = [bench.chapters(CHAPTERS)?, bench.chapters_at(COMMIT, CHAPTERS)?];
    let traced = Case {
        name: "LeNet from Rust".into(),
        chapter: "ch10",
        words: vec!["--example".into(), "lenet".into()],
        entry: "main",
        threads: "1",
        inputs: vec![random(ElementType::F32, &[1, 28, 28, 1], 0)?],
    };
    let cases = [
        models::cases(bench)?,
        vec![traced],
        ladder::cases()?,
        matmul::cases(bench)?,
        sweeps::cases(bench)?,
    ];
    let has_avx512 = cfg!(target_arch = "x86_64") && Hardware::host().vector_bytes > 32;
    let cpus = if has_avx512 { &["host", "x86-64-v3"][..] } else { &["host"] };

    let figures = ["run, now", "run, 0.1", "speed", "compile, now", "compile, 0.1", "time"];
    let (mut table, mut libraries) = (Table::new(&["program", "`--cpu`"], &figures), 0..);
    for (case, cpu) in
        cases.iter().flatten().flat_map(|case| cpus.iter().map(move |cpu| (case, cpu)))
    {
        let chapter = CHAPTERS.iter().position(|&name| name == case.chapter).expect("it is listed");
        let [mut running, mut compiling]: [[Samples; 2]; 2] = Default::default();
        for _ in 0..LIBRARIES {
            let mut compile = |side: usize| -> Result<_> {
                let library = bench.path(&format!("{}.so", libraries.next().unwrap_or_default()));
                let (kernel, seconds) = case.compile(&compilers[side][chapter], cpu, &library)?;
                compiling[side].push(seconds);
                Ok(kernel)
            };
            let (now, mut then) = (compile(0)?, compile(1)?);
            let mut now = now.agreeing_with(&then.results()?).context(case.name.clone())?;
            let seconds = take_turns(&mut [&mut now, &mut then], SECONDS)?;
            Samples::extend_in_step(&mut running, &seconds);
        }
        let ([now, then], [built_now, built_then]) = (&running, &compiling);
        let [a, b, c, d] = [now, then, built_now, built_then].map(|samples| time(samples.median()));
        eprintln!("{}: {}", case.name, ratio(then, now));
        table.row(&[
            &case.name,
            cpu,
            &a,
            &b,
            &ratio(then, now),
            &c,
            &d,
            &ratio(built_now, built_then),
        ]);
    }
    Ok(formatdoc! {"
        {table}
        *Speed* is above 1 where today's code is faster, and *time* is below 1 where today's compiler is. Each
        side compiles each program to a library {LIBRARIES} times, and the two libraries must give the same results.
    "})
}
