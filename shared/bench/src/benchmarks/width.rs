//! Whether time grows in step with a function's results, arguments and branches.

use anyhow::Result;
use indoc::formatdoc;

use super::Benchmark;
use crate::race::{Contender, race};
use crate::report::{Table, ratio, time};
use crate::workbench::Workbench;

pub const BENCHMARK: Benchmark =
    Benchmark { name: "width", about: "time as results, arguments and branches multiply", run };

const ROUNDS: usize = 3;
const TENSOR: &str = "tensor<4xf32>";

fn run(bench: &Workbench) -> Result<String> {
    let [ch06, ch08, ch11] = bench.chapters(["ch06", "ch08", "ch11"])?;
    let mut table = Table::new(&["program", "chapter"], &["few", "ten times as many", "ratio"]);
    for (name, program, few, chapter) in [
        ("results", results as fn(usize) -> String, 100, &ch06),
        ("results", results, 100, &ch08),
        ("arguments", arguments, 100, &ch06),
        ("arguments", arguments, 100, &ch08),
        ("branches", branches, 300, &ch11),
    ] {
        let (extension, flag) =
            if chapter == &ch11 { ("bril", "1000") } else { ("mlir", "--random-inputs") };
        let on = |count: usize| -> Result<_> {
            let file = bench.write(&format!("{name}-{count}.{extension}"), &program(count))?;
            Ok(Contender::new(name, chapter).on(&file).args([flag]))
        };
        let [small, large] =
            race(name, [on(few)?, on(10 * few)?], ROUNDS)?.map(|score| score.seconds);
        let chapter = chapter.file_name().unwrap_or_default().to_string_lossy();
        table.row(&[
            &format!("{few} {name}"),
            &chapter,
            &time(small.median()),
            &time(large.median()),
            &ratio(&large, &small),
        ]);
    }
    Ok(formatdoc! {"
        {table}
        Wall-clock time of one process, from source text to printed result, at `-O3`. Each is the median of {ROUNDS} runs.
    "})
}

/// Each result adds another number to the one argument.
fn results(count: usize) -> String {
    let op = |i| format!("%v{i} = mg.scalar %x {{op = \"add\", value = {i}.5}} : !t -> !t\n");
    let (values, types) = (
        Vec::from_iter((0..count).map(|i| format!("%v{i}"))).join(", "),
        vec!["!t"; count].join(", "),
    );
    let body: String = (0..count).map(op).collect();
    format!(
        "!t = {TENSOR}\nfunc.func @main(%x: !t) -> ({types}) {{\n{body}return {values} : {types}\n}}\n"
    )
}

/// The one result is the sum of the arguments.
fn arguments(count: usize) -> String {
    let more: String = (0..count).map(|i| format!(", %a{i}: !t")).collect();
    let body: String =
        (0..count).map(|i| format!("%v{} = mg.add %v{i}, %a{i} : !t, !t -> !t\n", i + 1)).collect();
    format!(
        "!t = {TENSOR}\nfunc.func @main(%v0: !t{more}) -> !t {{\n{body}return %v{count} : !t\n}}\n"
    )
}

/// Each branch depends on a sum that the one before may have changed.
fn branches(count: usize) -> String {
    let step = |i| {
        format!(
            "k: int = const {i}; c: bool = lt s x; br c .a{i} .b{i};\n.a{i}: s: int = add s k; print s;\n.b{i}:\n"
        )
    };
    format!(
        "@main(x: int) {{\ns: int = const 1;\n{}print s;\n}}\n",
        String::from_iter((0..count).map(step))
    )
}
