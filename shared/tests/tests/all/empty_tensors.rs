//! Every op on tensors without elements, whose types state some sizes and have `?` for others.
//! Chapters 7 and 8 must give what chapter 6 gives.

use std::fmt::Write;

use mountain_goat_driver::{Source, render};
use mountain_goat_runtime::OptLevel;
use snapshots::chapter;

use crate::support::{Shell, run};

const SIZES: [usize; 3] = [0, 1, 3];

/// An op gets at most this many of its cases, unless the variable `MG_ALL_SIZES` is set.
const MAX_CASES: usize = 30;

/// What an op allows in its types.
#[derive(Clone, Copy, PartialEq)]
enum Sizes {
    Any,
    Static,
}

struct Tensor {
    sizes: Vec<usize>,
    r#type: String,
}

#[test]
fn elementwise_ops_agree() {
    for op in ["add", "sub", "mul", "div", "ge"] {
        sweep(&format!("mg.{op} %a, %b : A, B -> R"), "ij ij ij", Sizes::Any);
    }
    for op in ["neg", "relu", "exp", "sqrt", "log"] {
        sweep(&format!("mg.{op} %a : A -> R"), "ij ij", Sizes::Any);
    }
    sweep(r#"mg.scalar %a {op = "mul", value = 2.0 : f64} : A -> R"#, "ij ij", Sizes::Any);
}

#[test]
fn products_and_reductions_agree() {
    sweep("mg.matmul %a, %b : A, B -> R", "ik kj ij", Sizes::Any);
    for kind in ["sum", "max"] {
        for (axis, axes) in ["ij 1j", "ij i1"].into_iter().enumerate() {
            let op = format!(r#"mg.reduce %a {{axis = {axis} : i64, kind = "{kind}"}} : A -> R"#);
            sweep(&op, axes, Sizes::Any);
        }
    }
}

#[test]
fn ops_that_move_elements_agree() {
    sweep("tensor.cast %a : A to R", "ij ij", Sizes::Any);
    sweep("tensor.cast %a : A to R", "ijk ijk", Sizes::Any);
    sweep("mg.transpose %a : A to R", "ij ji", Sizes::Any);
    sweep("mg.broadcast %a : A -> R", "i1 ij", Sizes::Static);
    sweep("mg.reshape %a : A -> R", "ijk kij", Sizes::Static);
    sweep("mg.permute %a {permutation = array<i64: 2, 0, 1>} : A -> R", "ijk kij", Sizes::Static);
}

#[test]
fn an_empty_tensor_is_still_checked() {
    let shell = Shell::new();
    let cast = "func.func @main(%a: tensor<?x0xf32>) -> tensor<2x0xf32> {
        %r = tensor.cast %a : tensor<?x0xf32> to tensor<2x0xf32>
        return %r : tensor<2x0xf32> }";
    shell.write("cast.mlir", cast);
    let expected = shell.stdout("ch06 cast.mlir --input [[],[]]");
    for chapter in ["ch07", "ch08"] {
        assert_eq!(shell.stdout(&format!("{chapter} cast.mlir --input [[],[]]")), expected);
        shell.fails(&format!("{chapter} cast.mlir --input [[]]"), "declares size 2 for axis 0");
    }
}

/// `op` has `A`, `B` and `R` for its types. `axes` has a word for each of those, in which a letter
/// stands for a size.
fn sweep(op: &str, axes: &str, allowed: Sizes) {
    let mut cases = cases(axes, allowed);
    if std::env::var_os("MG_ALL_SIZES").is_none() {
        fastrand::Rng::with_seed(0).shuffle(&mut cases);
        cases.truncate(MAX_CASES);
    }
    for some in cases.chunks(MAX_CASES) {
        let source = Source::new("test.mlir", program(op, some)).unwrap();
        let [expected, others @ ..] = ["ch06", "ch07", "ch08"].map(|name| {
            let (outcome, printed) = run(&chapter(name), &source, OptLevel::O0);
            if let Err(error) = outcome {
                panic!("{name}: {}", render(&error, Some(&source)));
            }
            printed
        });
        assert_eq!(expected.len(), 2 * some.len());
        others.iter().for_each(|printed| assert_eq!(*printed, expected, "{op}"));
    }
}

/// The operands and the result, for each choice of sizes that has a 0 and each choice of `?`s.
fn cases(axes: &str, allowed: Sizes) -> Vec<Vec<Tensor>> {
    let count = axes.replace(' ', "").len();
    let masks = if allowed == Sizes::Any { 0..1_u32 << count } else { 0..1 };
    let mut all = Vec::new();
    for [i, j, k] in SIZES.map(|i| SIZES.map(|j| SIZES.map(|k| [i, j, k]))).concat().concat() {
        let size = |letter| "ijk".find(letter).map_or(1, |index| [i, j, k][index]);
        if (k != 1 && !axes.contains('k')) || ![i, j, k].contains(&0) {
            continue;
        }
        for mask in masks.clone() {
            let mut is_open = (0..count).map(|axis| mask >> axis & 1 == 1);
            let tensor = |word: &str| Tensor::new(word.chars().map(size).collect(), &mut is_open);
            all.push(axes.split(' ').map(tensor).collect());
        }
    }
    all
}

/// Prints each case's result twice: from a function that knows only the types, and from one
/// where the compiler can see through the casts.
fn program(op: &str, cases: &[Vec<Tensor>]) -> String {
    let (mut functions, mut main) = (String::new(), String::new());
    for (number, case) in cases.iter().enumerate() {
        let (result, operands) = case.split_last().unwrap();
        let mut body = format!("%r = {op}\n mg.print %r : R\n").replace('R', &result.r#type);
        let (mut constants, mut names, mut types) = (String::new(), Vec::new(), Vec::new());
        for (tensor, (name, alias)) in operands.iter().zip([("%a", 'A'), ("%b", 'B')]) {
            body = body.replace(alias, &tensor.r#type);
            constants += &tensor.constant(name);
            names.push(name);
            types.push(&*tensor.r#type);
        }
        let parameters: Vec<_> =
            names.iter().zip(&types).map(|(name, it)| format!("{name}: {it}")).collect();
        let (parameters, names, types) =
            (parameters.join(", "), names.join(", "), types.join(", "));
        _ = write!(
            functions,
            "func.func @hidden{number}({parameters}) {{\n {body} return }}
             func.func @seen{number}() {{
               {constants} {body} call @hidden{number}({names}) : ({types}) -> ()
               return }}\n"
        );
        main += &format!("call @seen{number}() : () -> ()\n");
    }
    format!("{functions} func.func @main() {{\n {main} return }}")
}

impl Tensor {
    fn new(sizes: Vec<usize>, is_open: impl Iterator<Item = bool>) -> Self {
        let axis = |(size, is_open)| if is_open { "?x".to_owned() } else { format!("{size}x") };
        let axes: String = sizes.iter().zip(is_open).map(axis).collect();
        Self { sizes, r#type: format!("tensor<{axes}f32>") }
    }

    /// The ops that give a value of its type.
    fn constant(&self, name: &str) -> String {
        let exact = Self::new(self.sizes.clone(), std::iter::repeat(false)).r#type;
        format!(
            "{name}0 = mg.constant dense<2.0> : {exact}
             {name} = tensor.cast {name}0 : {exact} to {}\n",
            self.r#type
        )
    }
}
