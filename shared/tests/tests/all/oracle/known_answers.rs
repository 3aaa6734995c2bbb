//! The interpreter, against answers that follow from the dialect's reference and plain arithmetic.

use indoc::{formatdoc, indoc};
use mountain_goat_bridge::{Registry, Result, parse};
use mountain_goat_interpreter::Precision::{F32, F64};
use mountain_goat_interpreter::{Datum, Interpreter, Liberties, Range, Tensor};

use super::Expected;
use crate::support::assert_contains;

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

pub fn vector(values: &[f64]) -> Tensor {
    tensor(&[values.len()], values)
}

pub fn tensor(sizes: &[usize], values: &[f64]) -> Tensor {
    Tensor::new(F64, sizes, values.iter().copied())
}

pub fn call(program: &str, arguments: &[Tensor], liberties: Liberties) -> Result<Vec<Tensor>> {
    let context = Registry::new().dialect(mg::DIALECT).context();
    let module = parse(&context, "f.mlir", program).unwrap();
    let arguments = arguments.iter().cloned().map(Datum::from).collect();
    let results = Interpreter::new(&module, liberties).call("f", arguments)?;
    Ok(results.iter().filter_map(Datum::tensor).cloned().collect())
}

/// One op, such as `add %0, %1`, on these operands.
pub fn apply(op: &str, operands: &[Tensor], sizes: &[usize], liberties: Liberties) -> Tensor {
    let r#type = |sizes: &[usize]| {
        let axes: String = sizes.iter().map(|size| format!("{size}x")).collect();
        format!("tensor<{axes}{}>", operands[0].precision())
    };
    let types: Vec<_> = operands.iter().map(|it| r#type(it.sizes())).collect();
    let parameters: Vec<_> =
        types.iter().enumerate().map(|(i, it)| format!("%{i}: {it}")).collect();
    let (parameters, types, result) = (parameters.join(", "), types.join(", "), r#type(sizes));
    let arrow = if op.starts_with("transpose") { "to" } else { "->" };
    let program = formatdoc! {"
        func.func @f({parameters}) -> {result} {{
          %r = mg.{op} : {types} {arrow} {result}
          return %r : {result}
        }}
    "};
    call(&program, operands, liberties).unwrap().remove(0)
}

#[track_caller]
fn check<const N: usize>(op: &str, operands: [&Tensor; N], expected: Tensor) {
    let result = apply(op, &operands.map(Tensor::clone), expected.sizes(), Liberties::NONE);
    // As text, the zeros differ and NaN equals itself.
    let text = |it: &Tensor| it.elements().iter().map(Range::to_string).collect::<Vec<_>>();
    assert_eq!(text(&result), text(&expected), "{op}");
}

#[test]
fn elementwise_ops() {
    let a = &vector(&[6.0, -1.0, -0.0, 0.0, INF, NAN]);
    let b = &vector(&[4.0, 0.0, -0.0, -0.0, INF, 1.0]);
    check("add %0, %1", [a, b], vector(&[10.0, -1.0, -0.0, 0.0, INF, NAN]));
    check("sub %0, %1", [a, b], vector(&[2.0, -1.0, 0.0, 0.0, NAN, NAN]));
    check("mul %0, %1", [a, b], vector(&[24.0, -0.0, 0.0, -0.0, INF, NAN]));
    check("div %0, %1", [a, b], vector(&[1.5, -INF, NAN, NAN, NAN, NAN]));
    check("ge %0, %1", [a, b], vector(&[1.0, 0.0, 1.0, 1.0, 1.0, 0.0]));
    check("neg %0", [a], vector(&[-6.0, 1.0, 0.0, -0.0, -INF, NAN]));
    check("relu %0", [a], vector(&[6.0, 0.0, 0.0, 0.0, INF, NAN]));
    check("sqrt %0", [&vector(&[6.25, -1.0, -0.0, INF])], vector(&[2.5, NAN, -0.0, INF]));
    check("exp %0", [&vector(&[0.0, -INF, 1000.0, NAN])], vector(&[1.0, 0.0, INF, NAN]));
    check("log %0", [&vector(&[1.0, -0.0, -1.0, INF])], vector(&[0.0, -INF, NAN, INF]));
}

#[test]
fn scalar_ops() {
    let x = &vector(&[2.0, 8.0]);
    check(r#"scalar %0 {op = "add", value = 4.0}"#, [x], vector(&[6.0, 12.0]));
    check(r#"scalar %0 {op = "mul", value = 4.0}"#, [x], vector(&[8.0, 32.0]));
    check(r#"scalar %0 {op = "sub", value = 4.0, reversed = false}"#, [x], vector(&[-2.0, 4.0]));
    check(r#"scalar %0 {op = "sub", value = 4.0, reversed = true}"#, [x], vector(&[2.0, -4.0]));
    check(r#"scalar %0 {op = "div", value = 4.0}"#, [x], vector(&[0.5, 2.0]));
    check(r#"scalar %0 {op = "div", value = 4.0, reversed = true}"#, [x], vector(&[2.0, 0.5]));
}

#[test]
fn f32_is_rounded_at_every_step() {
    let single = |values: &[f64]| Tensor::new(F32, &[values.len()], values.iter().copied());
    // 2^24 is the first f32 that adding 1 leaves as it is.
    let (big, sum) = (16_777_216.0, r#"reduce %0 {axis = 0, kind = "sum"}"#);
    check(sum, [&single(&[big, 1.0, 1.0])], vector(&[big]));
    check(sum, [&single(&[1.0, 1.0, big])], vector(&[big + 2.0]));
    check(r#"scalar %0 {op = "sub", value = 16777217.0}"#, [&single(&[big])], vector(&[0.0]));
    check("exp %0", [&single(&[1.0, 89.0])], vector(&[std::f32::consts::E.into(), INF]));
    check("log %0", [&single(&[2.0])], vector(&[std::f32::consts::LN_2.into()]));
}

#[test]
fn products_and_reductions() {
    let a = &tensor(&[2, 3], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let b = &tensor(&[3, 2], &[7.0, 8.0, 9.0, 10.0, 11.0, 12.0]);
    let (no_columns, no_rows) = (&tensor(&[2, 0], &[]), &tensor(&[0, 1], &[]));
    check("matmul %0, %1", [a, b], tensor(&[2, 2], &[58.0, 64.0, 139.0, 154.0]));
    check("matmul %0, %1", [no_columns, no_rows], tensor(&[2, 1], &[0.0, 0.0]));

    let reduce = |axis, kind| format!("reduce %0 {{axis = {axis}, kind = {kind:?}}}");
    check(&reduce(0, "sum"), [a], tensor(&[1, 3], &[5.0, 7.0, 9.0]));
    check(&reduce(1, "sum"), [a], tensor(&[2, 1], &[6.0, 15.0]));
    check(&reduce(1, "sum"), [no_columns], tensor(&[2, 1], &[0.0, 0.0]));
    check(&reduce(1, "max"), [no_columns], tensor(&[2, 1], &[-INF, -INF]));
    let pairs = &tensor(&[4, 2], &[-3.0, -2.0, NAN, 1.0, 0.0, -0.0, -0.0, 0.0]);
    check(&reduce(1, "max"), [pairs], tensor(&[4, 1], &[-2.0, NAN, 0.0, 0.0]));
}

#[test]
fn ops_that_move_elements() {
    let counting = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let (matrix, by_columns) = (&tensor(&[2, 3], &counting), [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    check("transpose %0", [matrix], tensor(&[3, 2], &by_columns));
    check("reshape %0", [matrix], tensor(&[3, 1, 2], &counting));
    check("reshape %0", [&vector(&[7.0])], tensor(&[], &[7.0]));
    let (column, row) = (&tensor(&[2, 1], &[1.0, 2.0]), &tensor(&[1, 2], &[1.0, 2.0]));
    check("broadcast %0", [column], tensor(&[2, 2], &[1.0, 1.0, 2.0, 2.0]));
    check("broadcast %0", [row], tensor(&[2, 2], &[1.0, 2.0, 1.0, 2.0]));

    // result[j, k, i] = cube[i, j, k] = 4i + 2j + k
    let cube = &Tensor::new(F64, &[2, 2, 2], (0..8).map(f64::from));
    let rotated = tensor(&[2, 2, 2], &[0.0, 4.0, 1.0, 5.0, 2.0, 6.0, 3.0, 7.0]);
    check("permute %0 {permutation = array<i64: 1, 2, 0>}", [cube], rotated);
}

#[test]
fn constants_calls_and_prints() {
    let program = indoc! {"
        !t = tensor<2xf32>
        func.func @swap(%a: !t, %b: !t) -> (!t, !t) { return %b, %a : !t, !t }
        func.func @main() -> i32 {
          %a = mg.constant dense<[1.0, 2.0]> : !t
          %b = arith.constant dense<0.5> : !t
          %r:2 = call @swap(%a, %b) : (!t, !t) -> (!t, !t)
          mg.print %r#0 : !t
          mg.print %r#1 : !t
          %status = arith.constant -7 : i32
          return %status : i32
        }
    "};
    let run = Expected::of(program, Liberties::NONE);
    assert_eq!(run.to_string(), "[2]: 0.5 0.5\n[2]: 1.0 2.0\nOk(Some(-7))");
}

#[test]
fn wrong_sizes_are_an_error_at_their_op() {
    let program = indoc! {"
        !t = tensor<?xf64>
        func.func @f(%a: !t, %b: !t) {
          %sum = mg.add %a, %b : !t, !t -> !t
          call @pair(%sum) : (!t) -> ()
          return
        }
        func.func @pair(%a: !t) {
          %two = tensor.cast %a : !t to tensor<2xf64>
          call @pair(%a) : (!t) -> ()
          return
        }
    "};
    let (one, two) = (&vector(&[1.0]), &vector(&[1.0, 2.0]));
    let cases = [
        (vec![one, two], "3:10: 'mg.add' op needs operands of the same shape, but has [1] and [2]"),
        (vec![one, one], "8:10: 'tensor.cast' op declares tensor<2xf64> for a tensor of f64"),
        (vec![two, two], "9:3: 'func.call' op @pair calls itself"),
        (vec![one], "2:1: 'func.func' op takes 2 values, not 1"),
    ];
    for (arguments, expected) in cases {
        let arguments: Vec<_> = arguments.into_iter().cloned().collect();
        let error = call(program, &arguments, Liberties::NONE).unwrap_err();
        assert_contains(&error.to_string(), expected);
    }
}
