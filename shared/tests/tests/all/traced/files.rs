//! TOSA that the API did not write.

use indoc::indoc;

use crate::support::{Example, Shell};

/// On both pipelines, each list of inputs must print some numbers, or fail for some cause.
#[track_caller]
pub fn check(program: &str, cases: &[(&[&str], Result<&str, &str>)]) {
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

/// The result is a copy of a view of the argument, and has a layout until late in the pipeline.
#[test]
fn a_reshape_to_dynamic_sizes_can_be_returned() {
    let program = indoc! {"
        func.func @main(%x: tensor<?x3xf32>) -> tensor<?x?xf32> {
          %s = tosa.const_shape {values = dense<[-1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
          %r = tosa.reshape %x, %s : (tensor<?x3xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
          return %r : tensor<?x?xf32>
        }"};
    check(program, &[(&["[[1,2,3],[4,5,6]]"], Ok("[[1,2],[3,4],[5,6]]"))]);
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
        func.func @main(%x: tensor<1x1x3x2xf32>, %w: tensor<1x2x2x1xf32>, %b: tensor<2xf32>)
            -> tensor<1x1x2x2xf32> {
          %z = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
          %r = tosa.depthwise_conv2d %x, %w, %b, %z, %z
              {acc_type = f32, pad = array<i64: 0, 0, 0, 0>,
               stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
              : (tensor<1x1x3x2xf32>, tensor<1x2x2x1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>)
              -> tensor<1x1x2x2xf32>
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

/// A `@main` of one op. Its operands are the arguments and then some constants, each a value and a type.
pub fn one_op(op: &str, arguments: &[&str], constants: &[(&str, &str)], result: &str) -> String {
    let (name, attributes) = op.split_once(' ').unwrap_or((op, ""));
    let mut types: Vec<_> = arguments.iter().map(|it| format!("tensor<{it}>")).collect();
    let head: Vec<_> = types.iter().enumerate().map(|(i, it)| format!("%v{i}: {it}")).collect();
    let mut text = format!("func.func @main({}) -> tensor<{result}> {{\n", head.join(", "));
    for (value, r#type) in constants {
        let (op, made) = match r#type.strip_suffix("xindex") {
            Some(rank) => ("const_shape", format!("!tosa.shape<{rank}>")),
            None => ("const", format!("tensor<{type}>")),
        };
        let values = format!("values = dense<{value}> : tensor<{type}>");
        text += &format!("%v{} = \"tosa.{op}\"() {{{values}}} : () -> {made}\n", types.len());
        types.push(made);
    }
    let operands: Vec<_> = (0..types.len()).map(|i| format!("%v{i}")).collect();
    let (operands, types) = (operands.join(", "), types.join(", "));
    text += &format!(
        "%r = \"tosa.{name}\"({operands}) {{{attributes}}} : ({types}) -> tensor<{result}>\n"
    );
    text + &format!("return %r : tensor<{result}>\n}}")
}

/// A `tosa.rescale` that only subtracts one zero point and adds another.
pub fn rescale(from: &str, to: &str, [input, output]: [bool; 2], zeros: [&str; 2]) -> String {
    let op = format!(
        "rescale scale32 = true, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, per_channel = false, \
         input_unsigned = {input}, output_unsigned = {output}"
    );
    let constants = [("1073741824", "1xi32"), ("30", "1xi8"), (zeros[0], from), (zeros[1], to)];
    one_op(&op, &[from], &constants, to)
}

#[test]
fn scatter() {
    let program = one_op("scatter", &["1x3x1xf32", "1x2xi32", "1x2x1xf32"], &[], "1x3x1xf32");
    check(
        &program,
        &[
            (&["1,2,3", "2,0", "8,9"], Ok("[[[9],[2],[8]]]")),
            (&["1,2,3", "3,0", "8,9"], Err("an index that is out of range")),
        ],
    );
}

#[test]
fn shifts_are_checked() {
    let cause = Err("a shift that is out of range");
    let cases: &[(&[_], _)] =
        &[(&["1,3", "30,1"], Ok("[1073741824,6]")), (&["1", "32"], cause), (&["1", "0,-1"], cause)];
    check(&one_op("logical_left_shift", &["?xi32"; 2], &[], "?xi32"), cases);
    let product = one_op("mul", &["1xi32", "1xi32", "1xi8"], &[], "1xi32");
    check(&product, &[(&["8", "3", "2"], Ok("[6]")), (&["8", "3", "64"], cause)]);
}

#[test]
fn a_result_may_be_declared_less_exactly_than_it_is_known() {
    let product = one_op("reduce_product axis = 0 : i32", &["?xf32"], &[], "?xf32");
    check(&product, &[(&["2,3"], Ok("[6]"))]);
    check(&one_op("reverse axis = 0 : i32", &["2xf32"], &[], "?xf32"), &[(&["1,2"], Ok("[2,1]"))]);
    let tile = one_op("tile", &["2xf32"], &[("2", "1xindex")], "?xf32");
    check(&tile, &[(&["1,2"], Ok("[1,2,1,2]"))]);
}

#[test]
fn i8_is_signed() {
    let program = one_op("minimum", &["2xi8", "2xi8"], &[], "2xi8");
    check(
        &program,
        &[
            (&["-128,5", "3,127"], Ok("[-128,5]")),
            (&["1,2", "200,1"], Err("`200` is not a value of i8")),
        ],
    );
    let shell = Shell::new();
    shell.write("f.mlir", program).write("x.bin", [0xff, 7]);
    let command = "ch10 f.mlir --input x.bin --input 0,9 --output out";
    shell.stdout(&format!("{command} --output-format bin"));
    assert_eq!(std::fs::read(shell.path("out/output_0.bin")).unwrap(), [0xff, 7]);
}

#[test]
fn only_a_rescale_computes_with_unsigned_numbers() {
    for unsigned in ["1xui8", "1xi8"] {
        check(&rescale(unsigned, "1xi8", [true, false], ["0", "-128"]), &[(&["200"], Ok("[72]"))]);
        check(&rescale("1xi8", unsigned, [false, true], ["-128", "0"]), &[(&["72"], Ok("[200]"))]);
    }
    let unsaid = rescale("1xui8", "1xi8", [false; 2], ["0"; 2]);
    check(&unsaid, &[(&["200"], Err("needs `input_unsigned = true`"))]);
    check(&one_op("cast", &["1xui8"], &[], "1xf32"), &[(&["200"], Err("cannot compute with"))]);
    check(
        &one_op("reverse axis = 0 : i32", &["2xui8"], &[], "2xui8"),
        &[(&["200,1"], Ok("[1,200]"))],
    );
}

#[test]
fn what_would_read_out_of_bounds_is_refused() {
    let table = one_op("table", &["1xi8"], &[("[1, 2, 3]", "3xi8")], "1xi8");
    check(&table, &[(&["100"], Err("needs 256 entries"))]);
    let tile = one_op("tile", &["2xf32"], &[("-1", "1xindex")], "8xf32");
    check(&tile, &[(&["1,2"], Err("multiples of at least 1"))]);
    let steps = [("[2, 1, 2, 1]", "4xindex"), ("0", "2xindex"), ("0", "2xindex")];
    for result in ["3x3x3x1xf32", "1x3x3x4xf32"] {
        let resize =
            one_op("resize mode = #tosa.resize_mode<BILINEAR>", &["1x2x2x1xf32"], &steps, result);
        check(&resize, &[(&["1,2,3,4"], Err("must keep the batch and the channels"))]);
    }
    let op = "depthwise_conv2d acc_type = f32, pad = array<i64: 0, 0, 0, 0>, \
              stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>";
    let arguments = ["1x1x1x2xf32", "1x1x3x1xf32", "1xf32"];
    let depthwise = one_op(op, &arguments, &[("0.0", "1xf32"); 2], "1x1x1x3xf32");
    check(&depthwise, &[(&["1,2", "1,2,3", "0"], Err("as many channels"))]);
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

/// From 2,048 on, an `f16` holds only even numbers, and a tie goes to a multiple of 4.
#[test]
fn each_op_on_halves_rounds_its_result() {
    let program = indoc! {"
        func.func @main(%x: tensor<1x?x2xf16>) -> (tensor<1x?x2xf16>, tensor<1x?x1xf16>, tensor<1x?x2xi32>) {
          %ones = \"tosa.const\"() {values = dense<1.0> : tensor<1x1x1xf16>} : () -> tensor<1x1x1xf16>
          %w = \"tosa.const\"() {values = dense<[[[1.0], [0.5]]]> : tensor<1x2x1xf16>} : () -> tensor<1x2x1xf16>
          %zero = \"tosa.const\"() {values = dense<0.0> : tensor<1xf16>} : () -> tensor<1xf16>
          %a = tosa.add %x, %ones : (tensor<1x?x2xf16>, tensor<1x1x1xf16>) -> tensor<1x?x2xf16>
          %b = tosa.add %a, %ones : (tensor<1x?x2xf16>, tensor<1x1x1xf16>) -> tensor<1x?x2xf16>
          %c = tosa.clamp %b {min_val = 0.5 : f16, max_val = 4096.0 : f16} : (tensor<1x?x2xf16>) -> tensor<1x?x2xf16>
          %p = tosa.matmul %c, %w, %zero, %zero
            : (tensor<1x?x2xf16>, tensor<1x2x1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x?x1xf16>
          %i = tosa.cast %x : (tensor<1x?x2xf16>) -> tensor<1x?x2xi32>
          return %c, %p, %i : tensor<1x?x2xf16>, tensor<1x?x1xf16>, tensor<1x?x2xi32>
        }"};
    let expected = "[[[2048,8],[0.5,3]]][[[2052],[2]]][[[2048,6],[-7,1]]]";
    check(program, &[(&["[[[2048,6],[-7,1]]]"], Ok(expected))]);
}

#[test]
fn every_integer_type_goes_in_and_out() {
    for (r#type, numbers) in [
        ("i16", ["-32768", "32767"]),
        ("ui16", ["1", "65535"]),
        ("ui32", ["1", "4294967295"]),
        ("ui64", ["1", "18446744073709551615"]),
    ] {
        let program = indoc! {"
            func.func @main(%x: tensor<2xT>) -> tensor<2xT> {
              %r = tosa.reverse %x {axis = 0 : i32} : (tensor<2xT>) -> tensor<2xT>
              return %r : tensor<2xT>
            }"};
        let reversed = format!("[{},{}]", numbers[1], numbers[0]);
        check(&program.replace('T', r#type), &[(&[&numbers.join(",")], Ok(&reversed))]);
    }
}
