//! Single operators that a model's products would hide, and dynamic shapes that turn out to be thin.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use indoc::formatdoc;
use mountain_goat_runtime::{ElementType, Tensor};

use crate::kernel::{Kernel, random};
use crate::peer::Peer;
use crate::report::{Table, ratio, time};
use crate::turns::take_turns;
use crate::workbench::{Workbench, output};

const SECONDS: f64 = 0.5;
/// The long side of a thin matrix.
const N: usize = 1_000_000;

pub fn tables(bench: &Workbench, ch09: &Path, onnx_runtime: &mut Peer) -> Result<String> {
    let mut operators = Table::new(&["operator"], &["ours", "ONNX Runtime", "ratio"]);
    for (name, graph, inputs) in graphs()? {
        let file = bench.path("operator.onnx");
        output(Peer::command("text_model.py").arg(graph).arg(&file))?;
        let expected = onnx_runtime.prepare(&file.to_string_lossy(), &inputs)?;
        let ours =
            Kernel::compile(Command::new(ch09).arg(&file).args(["--threads", "1"]), "f", &inputs)?;
        add_row(
            &mut operators,
            name,
            ours.agreeing_with(&expected).context(name)?.bound()?,
            onnx_runtime,
        )?;
    }

    let ([ch08], mut numpy) = (bench.chapters(["ch08"])?, Peer::numpy(None)?);
    let mut thin = Table::new(&["program"], &["ours", "numpy", "ratio"]);
    for (name, task, op, inputs) in thin_programs()? {
        let names = &["%x", "%y"][..inputs.len()];
        let program = formatdoc! {"
            !matrix = tensor<?x?xf32>
            func.func @f({}: !matrix) -> !matrix {{
              %result = {op} !matrix
              return %result : !matrix
            }}", names.join(": !matrix, ")};
        let expected = numpy.prepare(task, &inputs)?;
        let ours = Kernel::of(&ch08, &program, &["--threads", "1"], &inputs)?;
        add_row(
            &mut thin,
            name,
            ours.agreeing_within(Some(1e-4), &expected).context(name)?,
            &mut numpy,
        )?;
    }
    Ok(formatdoc! {"
        Single operators, on one thread:

        {operators}
        Programs of `mg` that are compiled for `?x?`, where N is {N}. The peer is {}.

        {thin}", numpy.description})
}

fn add_row(table: &mut Table, name: &str, mut ours: Kernel, peer: &mut Peer) -> Result<()> {
    let seconds = take_turns(&mut [&mut ours, peer], SECONDS)?;
    let [ours, theirs] = [0, 1].map(|side| time(seconds[side].median()));
    table.row(&[name, &ours, &theirs, &ratio(&seconds[1], &seconds[0])]);
    Ok(())
}

fn noise(shape: &[usize]) -> Result<Tensor> {
    random(ElementType::F32, shape, shape[0] as u8)
}

/// A name, the text of an ONNX graph, and its inputs.
fn graphs() -> Result<[(&'static str, &'static str, Vec<Tensor>); 7]> {
    let integers = |step: usize| Tensor::from_fn(&[256, 256], |i| (i * step % 199) as i32 - 99);
    let tokens = Tensor::from_fn(&[4, 512], |i| (i * 2_731 % 8_000) as i64)?;
    Ok([
        (
            "cube of 500,000 numbers",
            "(float[500000] x) => (float[500000] cube) <float three = {3}> { cube = Pow(x, three) }",
            vec![noise(&[500_000])?],
        ),
        (
            "GELU with `Pow`, 128×3072",
            "(float[128, 3072] x) => (float[128, 3072] gated) <float three = {3}, float weight = {0.044715}> {
                cube = Pow(x, three)  bend = Mul(cube, weight)  inner = Add(bend, x)
                gate = Tanh(inner)  gated = Mul(gate, x)
            }",
            vec![noise(&[128, 3072])?],
        ),
        (
            "`LogSoftmax`, 32×32000",
            "(float[32, 32000] scores) => (float[32, 32000] logs) { logs = LogSoftmax(scores) }",
            vec![noise(&[32, 32_000])?],
        ),
        (
            "reflecting `Pad`, 64×112×112",
            r#"(float[1, 64, 112, 112] image) => (float[1, 64, 114, 114] framed)
               <int64[8] widths = {0, 0, 1, 1, 0, 0, 1, 1}> { framed = Pad<mode = "reflect">(image, widths) }"#,
            vec![noise(&[1, 64, 112, 112])?],
        ),
        (
            "`Gather` of 2,048 rows of 384",
            "(float[8000, 384] table, int64[4, 512] tokens) => (float[4, 512, 384] rows) { rows = Gather(table, tokens) }",
            vec![noise(&[8_000, 384])?, tokens],
        ),
        (
            "`MaxPool`, 64×112×112",
            "(float[1, 64, 112, 112] image) => (float[1, 64, 56, 56] pooled) {
                pooled = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(image)
            }",
            vec![noise(&[1, 64, 112, 112])?],
        ),
        (
            "`MatMul` of `int32`, 256³",
            "(int32[256, 256] x, int32[256, 256] y) => (int32[256, 256] product) { product = MatMul(x, y) }",
            vec![integers(7)?, integers(11)?],
        ),
    ])
}

/// A name, the peer's task, our op up to the type of its result, and the inputs.
type ThinProgram = (&'static str, &'static str, &'static str, Vec<Tensor>);

fn thin_programs() -> Result<[ThinProgram; 4]> {
    let positive = Tensor::from_fn(&[N, 1], |i| 0.5 + i as f32 / 1024.0)?;
    Ok([
        (
            "maximum of each row of N×1",
            "max",
            r#"mg.reduce %x {kind = "max", axis = 1 : i64} : !matrix ->"#,
            vec![noise(&[N, 1])?],
        ),
        (
            "1×N by N×1",
            "a @ b",
            "mg.matmul %x, %y : !matrix, !matrix ->",
            vec![noise(&[1, N])?, noise(&[N, 1])?],
        ),
        ("`log` of N×1", "log", "mg.log %x : !matrix ->", vec![positive]),
        ("transpose of N×1", "transpose", "mg.transpose %x : !matrix to", vec![noise(&[N, 1])?]),
    ])
}
