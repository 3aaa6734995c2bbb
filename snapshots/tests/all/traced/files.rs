//! TOSA that the API did not write.

use indoc::indoc;

use crate::support::{Example, Shell};

/// On both pipelines, each list of inputs must print some numbers, or fail for some cause.
#[track_caller]
fn check(program: &str, cases: &[(&[&str], Result<&str, &str>)]) {
    let shell = Shell::new();
    shell.write("f.mlir", program);
    for level in ["-O2", "-O3"] {
        for (inputs, expected) in cases {
            let inputs: String = inputs.iter().map(|it| format!(" --input='{it}'")).collect();
            let command = format!("ch10 f.mlir {level}{inputs}");
            match expected {
                Ok(numbers) => assert_eq!(Example::data(&shell.stdout(&command)), *numbers),
                Err(cause) => _ = shell.fails(&command, cause),
            }
        }
    }
}

fn program(name: &str) -> String {
    Example::read(&format!("book/programs/ch10/{name}.mlir")).text
}

#[test]
fn a_broadcast_is_checked() {
    let program = indoc! {"
        func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
          %r = tosa.sub %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
          return %r : tensor<?xf32>
        }"};
    let cause = "'tosa.sub' op cannot broadcast";
    check(program, &[(&["5", "1,2"], Ok("[4,3]")), (&["1,2,3", "1,2"], Err(cause))]);
}

#[test]
fn a_product_is_checked() {
    check(&program("product"), &[(&["[[[1,2]]]", "[[[3]]]"], Err("as many columns"))]);
}

#[test]
fn a_reshape_is_checked() {
    let program = indoc! {"
        func.func @main(%x: tensor<?xf32>) -> tensor<2x2xf32> {
          %s = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
          %r = tosa.reshape %x, %s : (tensor<?xf32>, !tosa.shape<2>) -> tensor<2x2xf32>
          return %r : tensor<2x2xf32>
        }"};
    let cause = "cannot give the shape [2, 2]";
    check(program, &[(&["1,2,3,4"], Ok("[[1,2],[3,4]]")), (&["1,2,3"], Err(cause))]);
}

#[test]
fn a_declared_result_is_checked() {
    let program = indoc! {"
        func.func @main(%x: tensor<?xf32>) -> tensor<3xf32> {
          %r = tosa.abs %x : (tensor<?xf32>) -> tensor<3xf32>
          return %r : tensor<3xf32>
        }"};
    check(program, &[(&["1,-2,3"], Ok("[1,2,3]")), (&["1,2"], Err("than it declares"))]);
}

#[test]
fn the_indices_of_a_gather_are_checked() {
    let cause = Err("an index that is out of range");
    let cases: &[(&[_], _)] =
        &[(&["2,0"], Ok("[[[5,6],[1,2]]]")), (&["0,3"], cause), (&["-1,0"], cause)];
    check(&program("lookup"), cases);
}

#[test]
fn depthwise_convolution() {
    let program = indoc! {r#"
        func.func @main(%x: tensor<1x1x3x2xf32>, %w: tensor<1x2x2x1xf32>, %b: tensor<2xf32>) -> tensor<1x1x2x2xf32> {
          %z = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
          %r = tosa.depthwise_conv2d %x, %w, %b, %z, %z
              {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
              : (tensor<1x1x3x2xf32>, tensor<1x2x2x1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x2x2xf32>
          return %r : tensor<1x1x2x2xf32>
        }"#};
    check(program, &[(&["1,2,3,4,5,6", "1,2,3,4", "100,200"], Ok("[[[[110,220],[118,232]]]]"))]);
}

#[test]
fn pad_and_concat() {
    let program = indoc! {r#"
        func.func @main(%x: tensor<2xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
          %nine = "tosa.const"() {values = dense<9.0> : tensor<1xf32>} : () -> tensor<1xf32>
          %s = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
          %p = tosa.pad %x, %s, %nine : (tensor<2xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<5xf32>
          %r = tosa.concat %p, %y {axis = 0 : i32} : (tensor<5xf32>, tensor<?xf32>) -> tensor<?xf32>
          return %r : tensor<?xf32>
        }"#};
    check(program, &[(&["1,2", "3,4"], Ok("[9,1,2,9,9,3,4]"))]);
}

#[test]
fn select_and_a_cast_that_rounds_to_even() {
    let program = indoc! {"
        func.func @main(%x: tensor<4xf32>, %y: tensor<1xf32>) -> tensor<4xi32> {
          %c = tosa.greater %x, %y : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xi1>
          %s = tosa.select %c, %x, %y : (tensor<4xi1>, tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
          %r = tosa.cast %s : (tensor<4xf32>) -> tensor<4xi32>
          return %r : tensor<4xi32>
        }"};
    check(program, &[(&["2.5,3.5,-7,1e20", "-1"], Ok("[2,4,-1,2147483647]"))]);
}

#[test]
fn a_constant_in_a_resource() {
    let program = indoc! {r#"
        func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
          %w = "tosa.const"() {values = dense_resource<weights> : tensor<2xf32>} : () -> tensor<2xf32>
          %r = tosa.add %x, %w : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
          return %r : tensor<2xf32>
        }
        {-# dialect_resources: { builtin: { weights: "0x040000000000803F00000040" } } #-}"#};
    check(program, &[(&["10,20"], Ok("[11,22]"))]);
}

#[test]
fn control_flow_is_refused_by_name() {
    check(&program("branch"), &[(&["1", "2"], Err("'tosa.cond_if' op is not supported"))]);
    let program = indoc! {r#"
        func.func @main(%x: tensor<i1>) -> tensor<i1> {
          %r = "tosa.while_loop"(%x) ({
          ^condition(%a: tensor<i1>):
            tosa.yield %a : tensor<i1>
          }, {
          ^body(%a: tensor<i1>):
            tosa.yield %a : tensor<i1>
          }) : (tensor<i1>) -> tensor<i1>
          return %r : tensor<i1>
        }"#};
    check(program, &[(&["0"], Err("'tosa.while_loop' op is not supported"))]);
}
