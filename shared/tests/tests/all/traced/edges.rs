//! TOSA that upstream's passes alone get wrong or refuse, with results that are known beforehand.

use super::files::{check, one_op, rescale};
use crate::support::Shell;

const NO_SHIFT: (&str, &str) = ("0", "1xi8");
const IGNORE: &str = "nan_mode = #tosa.nan_mode<IGNORE>";
const STEPS: &str = "stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>";

#[track_caller]
fn gives(program: &str, inputs: &[&str], result: &str) {
    check(program, &[(inputs, Ok(result))]);
}

#[track_caller]
fn is_refused(program: &str, cause: &str) {
    Shell::new().write("f.mlir", program).fails("ch10 f.mlir --emit checked", cause);
}

#[test]
fn constants_are_cast_and_multiplied_as_arguments_are() {
    let cast = |constant, to| one_op("cast", &[], &[constant], to);
    gives(&cast(("true", "1xi1"), "1xf32"), &[], "[1]");
    gives(&cast(("0.25", "1xf32"), "1xi1"), &[], "[true]");
    gives(&cast(("6", "1xi32"), "1xi1"), &[], "[true]");
    let factors = [("-90", "1xi8"), ("70", "1xi8"), NO_SHIFT];
    gives(&one_op("mul", &[], &factors, "1xi32"), &[], "[-6300]");
}

#[test]
fn a_constant_zero_is_computed_with() {
    let zero = ("0.0", "3xf32");
    let product = one_op("mul", &["3xf32"], &[zero, NO_SHIFT], "3xf32");
    gives(&product, &["-inf,nan,-5"], "[NaN,NaN,-0]");
    gives(&one_op("add", &["3xf32"], &[zero], "3xf32"), &["-0.0,1,2"], "[0,1,2]");
    let quotient = one_op("intdiv", &[], &[("0", "1xi32"); 2], "1xi32");
    check(&quotient, &[(&[], Err("divides by zero"))]);
}

#[test]
fn a_nan_is_cast_to_zero() {
    for to in ["2xi8", "2xi32", "2xi64"] {
        gives(&one_op("cast", &["2xf32"], &[], to), &["nan,3"], "[0,3]");
    }
}

/// The places are -1/4, 1/4, 3/4 and 5/4, and the weights are quarters.
#[test]
fn a_resize_rounds_a_negative_place_down() {
    let steps = [("[1, 1, 4, 2]", "4xindex"), ("[0, -1]", "2xindex"), ("[0, 1]", "2xindex")];
    let op = "resize mode = #tosa.resize_mode<BILINEAR>";
    let program = one_op(op, &["1x1x2x1xi8"], &steps, "1x1x4x1xi32");
    gives(&program, &["10,50"], "[[[[40],[80],[160],[200]]]]");
}

#[test]
fn a_programs_own_padding_is_kept() {
    let program = indoc::indoc! {r#"
        func.func @main(%x: tensor<1x1x1x1xf32>) -> tensor<1x2x1x1xf32> {
          %lowest = "tosa.const"() {values = dense<0xFF7FFFFF> : tensor<1xf32>} : () -> tensor<1xf32>
          %s = tosa.const_shape {values = dense<[0, 0, 0, 1, 0, 0, 0, 0]> : tensor<8xindex>}
              : () -> !tosa.shape<8>
          %p = tosa.pad %x, %s, %lowest
              : (tensor<1x1x1x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x2x1x1xf32>
          %r = tosa.max_pool2d %p
              {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
              : (tensor<1x2x1x1xf32>) -> tensor<1x2x1x1xf32>
          return %r : tensor<1x2x1x1xf32>
        }"#};
    gives(program, &["-inf"], "[[[[-inf]],[[-3.4028235e38]]]]");
}

#[test]
fn a_nan_that_is_ignored_loses_to_every_number() {
    let window =
        "kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 0>";
    let pool =
        one_op(&format!("max_pool2d {window}, {IGNORE}"), &["1x1x3x1xf32"], &[], "1x1x3x1xf32");
    gives(&pool, &["nan,-inf,2"], "[[[[NaN],[-inf],[2]]]]");
    let argmax = one_op(&format!("argmax axis = 1 : i32, {IGNORE}"), &["2x3xf32"], &[], "2xi32");
    gives(&argmax, &["nan,nan,-inf,nan,nan,nan"], "[2,0]");
}

#[test]
fn padding_is_the_zero_point() {
    let op = format!("depthwise_conv2d acc_type = i32, pad = array<i64: 0, 0, 0, 1>, {STEPS}");
    let constants = [("3", "1x1x1x1xi8"), ("100", "1xi32"), ("5", "1xi8"), ("1", "1xi8")];
    gives(
        &one_op(&op, &["1x1x2x1xi8"], &constants, "1x1x3x1xi32"),
        &["6,9"],
        "[[[[102],[108],[100]]]]",
    );
}

#[test]
fn a_zero_point_may_be_an_argument() {
    let op = format!("conv2d acc_type = i32, pad = array<i64: 0, 0, 1, 0>, {STEPS}");
    let arguments = ["1x1x2x1xi8", "1x1x2x1xi8", "1xi32", "1xi8", "1xi8"];
    let program = one_op(&op, &arguments, &[], "1x1x2x1xi32");
    gives(&program, &["127,0", "2,3", "1000", "-128", "1"], "[[[[1510],[1511]]]]");

    let negate = one_op("negate", &["2xf32", "1xf32", "1xf32"], &[], "2xf32");
    let cause = Err("a zero point that is out of range");
    check(&negate, &[(&["1,2", "0", "0"], Ok("[-1,-2]")), (&["1,2", "0", "1"], cause)]);
}

#[test]
fn a_transposed_convolution_keeps_an_infinity_to_its_window() {
    let op = "transpose_conv2d acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>";
    let constants = [("1.0", "1x1x3x1xf32"), ("0.0", "1xf32"), ("0.0", "1xf32"), ("0.0", "1xf32")];
    let program = one_op(op, &["1x1x2x1xf32"], &constants, "1x1x5x1xf32");
    gives(&program, &["inf,2"], "[[[[inf],[inf],[inf],[2],[2]]]]");
}

#[test]
fn dynamic_sizes_can_be_padded_and_tiled() {
    let pad =
        one_op("pad", &["?x?xf32"], &[("[0, 0, 1, 2]", "4xindex"), ("7.0", "1xf32")], "?x?xf32");
    gives(&pad, &["[[1,2]]"], "[[7,1,2,7,7]]");
    let tile = one_op("tile", &["?x?xf32"], &[("2", "2xindex")], "?x?xf32");
    gives(&tile, &["[[1,2]]"], "[[1,2,1,2],[1,2,1,2]]");
}

#[test]
fn dynamic_sizes_are_checked() {
    let slice = one_op("slice", &["?xf32"], &[("1", "1xindex"), ("2", "1xindex")], "2xf32");
    check(&slice, &[(&["1,2,3"], Ok("[2,3]")), (&["1,2"], Err("must stay inside its input"))]);

    let op = "max_pool2d kernel = array<i64: 1, 2>, stride = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 0>";
    let cases: &[(&[_], _)] = &[
        (&["[[[[1],[2]]]]"], Ok("[[[[2]]]]")),
        (&["[[[[1]]]]"], Err("an image that is too small")),
        (&["[[[[1],[2],[3]]]]"], Err("its steps cross exactly")),
    ];
    check(&one_op(op, &["1x1x?x1xf32"], &[], "1x1x?x1xf32"), cases);

    let cases: &[(&[_], _)] = &[
        (&["[[[5],[6]]]", "[[1]]"], Ok("[[[6]]]")),
        (&["[[[5],[6]]]", "[[2]]"], Err("an index that is out of range")),
        (&["[[[5],[6]]]", "[[0],[0]]"], Err("batches of one size")),
    ];
    check(&one_op("gather", &["?x?x1xf32", "?x1xi32"], &[], "?x1x1xf32"), cases);
}

/// The sum folds to a view of the first row, whose stride is 0.
#[test]
fn a_broadcast_can_be_returned_and_scattered_into() {
    let program = indoc::indoc! {r#"
        func.func @main(%x: tensor<1x?x2xi32>, %at: tensor<1x1xi32>, %row: tensor<1x1x2xi32>)
            -> tensor<1x2x?xi32> {
          %zero = "tosa.const"() {values = dense<0> : tensor<1x2x1xi32>} : () -> tensor<1x2x1xi32>
          %a = tosa.abs %x : (tensor<1x?x2xi32>) -> tensor<1x?x2xi32>
          %b = tosa.add %a, %zero : (tensor<1x?x2xi32>, tensor<1x2x1xi32>) -> tensor<1x2x?xi32>
          %c = tosa.scatter %b, %at, %row
              : (tensor<1x2x?xi32>, tensor<1x1xi32>, tensor<1x1x2xi32>) -> tensor<1x2x?xi32>
          return %c : tensor<1x2x?xi32>
        }"#};
    let inputs = ["[[[1,2]]]", "1", "8,9"];
    gives(program, &inputs, "[[[1,2],[8,9]]]");
    gives(&program.replace("return %c", "return %b"), &inputs, "[[[1,2],[1,2]]]");
}

#[test]
fn a_slice_of_dynamic_rows_can_be_returned() {
    let first_rows = [("0", "3xindex"), ("[-1, 1, -1]", "3xindex")];
    let program = one_op("slice", &["?x?x?xf32"], &first_rows, "?x1x?xf32");
    gives(&program, &["[[[1,2],[3,4]],[[5,6],[7,8]]]"], "[[[1,2]],[[5,6]]]");
}

#[test]
fn a_type_that_tosa_lacks_is_named_at_its_op() {
    let to_i64 = rescale("1xi32", "1xi64", [false; 2], ["0"; 2]);
    is_refused(&to_i64, "'tosa.rescale' op cannot make i64 from i32");
    for (op, input, result, cause) in [
        ("exp", "2xi32", "2xi32", "'tosa.exp' op cannot take i32"),
        ("clz", "2xf32", "2xf32", "'tosa.clz' op cannot take f32"),
        ("reduce_any axis = 0 : i32", "2xi32", "1xi32", "'tosa.reduce_any' op cannot take i32"),
        ("reduce_max axis = 0 : i32", "2xi1", "1xi1", "'tosa.reduce_max' op cannot take i1"),
        ("argmax axis = 0 : i32", "129xf32", "i8", "more indices than i8 can hold"),
        ("identity", "2xi32", "2x1xi32", "'tosa.identity' op must keep the shape"),
        ("identity", "2xi32", "2xf32", "'tosa.identity' op cannot make f32 from i32"),
    ] {
        is_refused(&one_op(op, &[input], &[], result), cause);
    }
    let product = one_op("matmul", &["1x1x1xf32"; 2], &[("0.0", "1xf32"); 2], "1x1x1xi32");
    is_refused(&product, "'tosa.matmul' op cannot make i32 from f32");
    let op = format!("conv2d acc_type = f32, pad = array<i64: 0, 0, 0, 0>, {STEPS}");
    let arguments = ["1x1x1x1xf64", "1x1x1x1xf64", "1xf64"];
    let convolution = one_op(&op, &arguments, &[("0.0", "1xf64"); 2], "1x1x1x1xf64");
    is_refused(&convolution, "'tosa.conv2d' op cannot sum f64");
}

#[test]
fn a_shape_must_be_a_constant() {
    let program = indoc::indoc! {"
        func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
          %s = tosa.dim %x {axis = 0 : i32} : (tensor<2xf32>) -> !tosa.shape<1>
          %r = tosa.reshape %x, %s : (tensor<2xf32>, !tosa.shape<1>) -> tensor<2xf32>
          return %r : tensor<2xf32>
        }"};
    is_refused(program, "each shape must be a `tosa.const_shape`");
}
