//! All that the optimizer decides is in the text of its stages.

use std::fs;

use mountain_goat_bridge::{StageKind, parse, print};
use mountain_goat_driver::tensors::npy;
use mountain_goat_driver::{Chapter, Compilation, Stage};
use mountain_goat_runtime::{Function, Jit, OptLevel, Target, Tensor, capture_prints};

use crate::support::{Example, Shell, assert_contains, root};

const DENSE: &str = "book/programs/ch08/small.mlir";
const RUN: &str = "--entry dense --random-inputs";

/// Calls `check` with the program at its last stage, once for each stage whose text it has come from.
fn from_each_stage(chapter: &Chapter, program: Compilation, check: impl Fn(&Compilation, &str)) {
    let target = program.target().clone();
    let texts = program.map_stages(|at| Ok((at.stage(), print(at.module())))).unwrap();
    let mut count = 0;
    for (stage, text) in texts.into_iter().filter(|(stage, _)| stage.kind() != StageKind::LlvmIr) {
        let (context, stages) = (chapter.context(), chapter.pipeline());
        let module = parse(&context, stage.name, &text).unwrap_or_else(|error| panic!("{error}"));
        assert!(print(&module) == text, "`{}` is printed differently once parsed", stage.name);
        let next = stages.iter().position(|&other| other == stage).unwrap() + 1;
        let rest = [&[Stage::new("parsed", "", "")], &stages[next..]].concat();
        let mut program = Compilation::new(module, &rest).unwrap();
        program.set_target(target.clone());
        program.finish().unwrap_or_else(|error| panic!("from `{}`: {error}", stage.name));
        check(&program, stage.name);
        count += 1;
    }
    assert!(count > 20);
}

#[test]
fn each_stage_of_each_example_parses_and_finishes_to_the_same_result() {
    let (chapter, target) = (ch08::chapter(), Target::default().with_threads(2));
    let examples = [Example::programs(), Example::folder("models")].into_iter().flatten();
    for example in examples.chain([Example::read("shared/examples/every-op.mlir")]) {
        let context = chapter.context();
        let start = || {
            let mut program = chapter.start(&context, &example.source()).unwrap();
            program.set_target(target.clone());
            program
        };
        let outcome = |program: &Compilation| {
            let (run, printed) =
                capture_prints(|| Jit::new(program.module(), OptLevel::O0)?.run_main());
            (run.unwrap().result, Vec::from_iter(printed.into_iter().map(|tensor| tensor.values)))
        };
        let mut whole = start();
        whole.finish().unwrap();
        let expected = outcome(&whole);
        from_each_stage(&chapter, start(), |program, stage| {
            assert!(
                format!("{:?}", outcome(program)) == format!("{expected:?}"),
                "{} differs from `{stage}` on",
                example.name
            );
        });
    }
}

#[test]
fn each_stage_of_lenet_parses_and_finishes_to_the_same_scores() {
    let (chapter, target) = (ch09::chapter(), Target::default());
    let digit =
        npy::read(&fs::read(root().join("shared/examples/lenet/digit.npy")).unwrap()).unwrap();
    let file = root().join("shared/examples/onnx/lenet.onnx");
    let scores = |function: Function| -> Vec<Tensor> { function.call(&[digit.view()]).unwrap() };
    let expected = scores(ch09::compile(&file, std::slice::from_ref(&digit), &target).unwrap());

    let (context, text) =
        (chapter.context(), Shell::new().stdout(&format!("ch09 {} --emit nn", file.display())));
    let (program, entry) =
        chapter.start_call(parse(&context, "lenet", text).unwrap(), "main", &target).unwrap();
    from_each_stage(&chapter, program, |program, stage| {
        let function = Function::jit(program.module(), &entry, &target).unwrap();
        assert!(scores(function) == expected, "the scores differ from `{stage}` on");
    });
}

#[test]
fn a_printed_plan_runs_as_a_program() {
    let shell = Shell::new();
    let lenet = "shared/examples/onnx/lenet.onnx";
    for (compile, run) in [
        (format!("ch09 {lenet}"), "--input shared/examples/lenet/digit.npy"),
        ("ch08 book/programs/ch08/steps.mlir".into(), "--entry f --random-inputs"),
        ("ch08 shared/examples/every-op.mlir".into(), ""),
    ] {
        let expected = Example::data(&shell.stdout(&format!("{compile} {run}")));
        for stage in [
            "linalg", "fused", "formed", "laid-out", "strided", "merged", "in-place", "tiled",
            "packed", "blocked",
        ] {
            shell.stdout(&format!("{compile} --threads 2 --emit {stage} -o plan.mlir"));
            assert!(
                Example::data(&shell.stdout(&format!("ch08 plan.mlir {run}"))) == expected,
                "{compile}: {stage}"
            );
        }
    }
}

#[test]
fn an_edited_tile_is_obeyed() {
    let shell = Shell::new();
    let tiled = shell.stdout(&format!("ch08 {DENSE} --cpu x86-64-v3 --emit tiled"));
    let expected = shell.stdout(&format!("ch08 {DENSE} {RUN} --cpu generic"));
    for (rows, vectors, lanes) in [(1, 1, 1), (3, 2, 4), (7, 3, 8), (2, 1, 64)] {
        let choice = format!("lanes {lanes} tile <rows = {rows}, vectors = {vectors}>");
        shell.write("edited.mlir", edited(&tiled, "lanes 8 tile <rows = 4, vectors = 2>", &choice));
        let sums = rows * vectors.min(16_usize.div_ceil(lanes));
        let loop_type = format!("-> ({})", vec![format!("vector<{lanes}xf32>"); sums].join(", "));
        assert_contains(&shell.stdout("ch08 edited.mlir --emit kernels"), &loop_type);
        assert_eq!(shell.stdout(&format!("ch08 edited.mlir {RUN} --cpu generic")), expected);
    }
}

#[test]
fn a_plan_that_cannot_be_obeyed_is_refused() {
    let shell = Shell::new();
    let stage = |program, name| {
        shell.stdout(&format!("ch08 {program} --cpu x86-64-v3 --threads 2 --emit {name}"))
    };
    let (formed, blocked) = (stage(DENSE, "laid-out"), stage(DENSE, "blocked"));
    let (packed, rows) = (
        stage("book/programs/ch08/weights.mlir", "packed"),
        stage("book/programs/ch08/softmax.mlir", "blocked"),
    );
    for (text, old, new, cause) in [
        (&blocked, "rows = 4", "rows = 0", "a tile has 1 to 32 rows, not 0"),
        (&blocked, "lanes 8", "lanes 6", "a power of two"),
        (&blocked, "depth = 256", "depth = 0", "a block covers 1 to"),
        (&blocked, "(4, 16, 256)", "(5, 16, 256)", "reaches outside input 0"),
        (&blocked, "(4, 16, 256)", "(4, 16)", "needs a size for each of its 3 loops"),
        (&blocked, "(d0 * 16 + d1)", "(d0 * 16 + d1 + 1)", "reaches outside its result"),
        (&blocked, "(d0 * 16 + d1)", "(d0 + d1 * 4)", "innermost axis"),
        (&blocked, "(d0 * 256 + d2)", "(d0 mod 2)", "not linear"),
        (
            &blocked,
            "[row, column, reduction]",
            "[column, row, reduction]",
            "needs its loops in the order",
        ),
        (
            &blocked,
            "[row, column, reduction]",
            "[parallel, parallel, reduction]",
            "it is no product",
        ),
        (&blocked, "-> (d1)]", "-> (d2)]", "outside its reduction"),
        (&blocked, "\"arith.addf\"", "\"arith.addi\"", "cannot combine terms of f32"),
        (&formed, "layout [0, 1]", "layout [1, 1]", "each of its 2 axes once"),
        (&formed, "layout [0, 1]", "layout [1, 0]", "innermost axis"),
        (&packed, "vectors = 1", "vectors = 2", "change a tile before the stage `packed`"),
        (
            &rows,
            "(d0, d1) -> (d0)]\n         outs(%1",
            "(d0, d1) -> (d1)]\n         outs(%1",
            "reads from another row",
        ),
        (&stage(DENSE, "kernels"), "func.func @dense", "func.func @dense", "error: "),
    ] {
        let outcome = shell
            .write("edited.mlir", edited(text, old, new))
            .fails("ch08 edited.mlir --emit llvm", cause);
        assert!(outcome.stderr.starts_with("edited.mlir:"), "{}", outcome.stderr);
    }
}

#[test]
fn each_pass_runs_alone() {
    let shell = Shell::new();
    shell.stdout(&format!("ch08 {DENSE} --emit scheduled -o now.mlir"));
    let stages = mountain_goat_optimizer::STAGES
        .iter()
        .skip(1)
        .take_while(|stage| stage.name != "bufferized");
    for pass in stages.flat_map(|stage| stage.passes.split(", ")) {
        assert_eq!(
            shell
                .run(&format!("ch08 opt now.mlir --{pass} -o next.mlir && mv next.mlir now.mlir"))
                .status,
            0,
            "{pass}"
        );
    }
    let expected = shell.stdout(&format!("ch08 {DENSE} --emit kernels"));
    assert_eq!(shell.read("now.mlir").trim(), expected.trim());

    shell.stdout(&format!("ch08 {DENSE} --emit fused -o fused.mlir"));
    assert_eq!(
        shell.run("ch08 opt fused.mlir --generate-kernels --cse").stdout.trim(),
        expected.trim()
    );
    shell.fails(
        "ch08 opt fused.mlir --form-kernels --apply-layouts --emit-kernels",
        "needs `choose-tiles` to run first",
    );
}

fn edited(text: &str, old: &str, new: &str) -> String {
    assert_contains(text, old);
    text.replacen(old, new, 1)
}
