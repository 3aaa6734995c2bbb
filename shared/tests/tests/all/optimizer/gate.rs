//! Programs of upstream's ops that must be refused, or must fail a check before they leave a buffer.

use indoc::formatdoc;

use crate::support::{Shell, assert_contains};

/// `@main` gets `%x` of 3 elements, `%y` of 2, the matrix `%m` of 2 by 3, and `%k`. Its ops start on line 5.
fn shell_with(ops: &str) -> Shell {
    let shell = Shell::new();
    shell.write("f.mlir", formatdoc! {"
        !v = tensor<?xf32>
        !m = tensor<?x?xf32>
        func.func @main(%x: !v, %y: !v, %m: !m, %ks: tensor<i64>) -> !v {{
        %whole = tensor.extract %ks[] : tensor<i64>  %k = arith.index_cast %whole : i64 to index  %zero = arith.constant 0.0 : f32
        {ops}
        return %r : !v }}"});
    shell
}

fn command(k: i64) -> String {
    format!("ch08 f.mlir --input 1,2,3 --input 4,5 --input [[1,2,3],[4,5,6]] --input {k}")
}

fn map(subscript: &str) -> String {
    format!(
        r#"%e = tensor.empty(%k) : !v  %r = linalg.generic {{indexing_maps = [affine_map<(i) -> ({subscript})>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}} ins(%x : !v) outs(%e : !v) {{
           ^bb0(%in: f32, %out: f32): linalg.yield %in : f32 }} -> !v"#
    )
}

/// Each has a `%k` at which it runs, with what it gives, and some at which it must fail.
#[test]
fn a_size_or_a_subscript_that_is_out_of_range_is_an_error_at_its_op() {
    let slice = |text: &str| format!("%r = tensor.extract_slice %x{text} : !v to !v");
    let part = "%p = tensor.extract_slice %x[0] [%k] [1] : !v to !v ";
    for (ops, (good, result), bad, cause) in [
        (slice("[1] [%k] [1]"), (2, "[2,3]"), &[3, 1 << 40][..], "reaches outside its tensor along axis 0"),
        (slice("[0] [%k] [1]"), (0, "[]"), &[-1, i64::MIN], "has a size that is negative"),
        ("%c2 = arith.constant 2 : index ".to_owned() + &slice("[%k] [%c2] [-1]"), (2, "[3,2]"), &[0, 3, i64::MAX], "reaches outside"),
        ("%c3 = arith.constant 3 : index ".to_owned() + &slice("[0] [%c3] [%k]"), (0, "[1,1,1]"), &[2, i64::MIN], "reaches outside"),
        (format!("{part} %r = linalg.add ins(%p, %y : !v, !v) outs(%y : !v) -> !v"), (2, "[5,7]"), &[1, 3], "needs axis 0 of operand 1 to be as long as axis 0 of operand 0"),
        (format!("{part} %r = arith.mulf %p, %y : !v"), (2, "[4,10]"), &[3], "as long as"),
        (format!("{part} %r = linalg.matvec ins(%m, %p : !m, !v) outs(%y : !v) -> !v"), (3, "[18,37]"), &[2], "as long as"),
        (format!("{part} %r = linalg.conv_1d ins(%x, %p : !v, !v) outs(%y : !v) -> !v"), (2, "[9,13]"), &[3], "reaches outside operand 0"),
        (map("2 - i"), (3, "[3,2,1]"), &[4], "reaches outside operand 0 along axis 0"),
        (format!("{part} %r = tensor.insert_slice %y into %x[1] [%k] [1] : !v into !v"), (2, "[1,4,5]"), &[1], "needs a source of the slice's size"),
        ("%r = tensor.insert %zero into %x[%k] : !v".into(), (2, "[1,2,0]"), &[3, -1], "index that is out of range"),
        ("%e = tensor.extract %x[%k] : !v  %r = linalg.fill ins(%e : f32) outs(%y : !v) -> !v".into(), (2, "[3,3]"), &[3, -1], "out of range"),
        ("%n = tensor.dim %m, %k : !m  %r = tensor.splat %zero[%n] : !v".into(), (1, "[0,0,0]"), &[2, -1], "an axis that its tensor lacks"),
        ("%r = tensor.splat %zero[%k] : !v".into(), (1, "[0]"), &[1 << 60], "has too many elements"),
        ("%r = tensor.pad %y low[%k] high[0] { ^bb0(%i: index): tensor.yield %zero : f32 } : !v to !v".into(), (1, "[0,4,5]"), &[-1, i64::MAX], "neither negative nor huge"),
        ("%e = tensor.expand_shape %x [[0, 1]] output_shape [%k, 1] : !v into tensor<?x1xf32>  %r = tensor.collapse_shape %e [[0, 1]] : tensor<?x1xf32> into !v".into(), (3, "[1,2,3]"), &[4], "whose product is that of axis 0"),
        ("%p = tensor.extract_slice %m[0, 0] [1, %k] [1, 1] : !m to tensor<1x?xf32>  %c = tensor.concat dim(0) %m, %p : (!m, tensor<1x?xf32>) -> !m  %r = tensor.collapse_shape %c [[0, 1]] : !m into !v".into(), (3, "[1,2,3,4,5,6,1,2,3]"), &[2], "parts of one size along axis 1"),
        ("%c1 = arith.constant 1 : index  %r = scf.for %i = %c1 to %c1 step %k iter_args(%a = %x) -> !v { %b = mg.neg %a : !v -> !v  scf.yield %b : !v }".into(), (1, "[1,2,3]"), &[0, -1], "needs a step above 0"),
        // Upstream's canonicalizer would carry the 2 back to the first op, and drop the check.
        (format!("{part} %a = arith.addf %p, %p : !v  %two = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>  %r = linalg.add ins(%a, %two : !v, tensor<2xf32>) outs(%a : !v) -> !v"), (2, "[3,6]"), &[0, 3], "as long as"),
    ] {
        let shell = shell_with(&ops);
        assert_eq!(shell.stdout(&command(good)).replace([' ', '\n'], ""), result, "{ops}");
        for &k in bad {
            assert_contains(&shell.fails(&command(k), cause).stderr, "f.mlir:5:");
        }
    }
}

#[test]
fn what_cannot_be_made_safe_is_refused() {
    for (ops, cause) in [
        (
            "%b = memref.alloc() : memref<2xf32>  %r = mg.neg %x : !v -> !v".into(),
            "'memref.alloc' op cannot be lowered",
        ),
        (
            "%r = linalg.softmax dimension(0) ins(%x : !v) outs(%x : !v) -> !v".into(),
            "'linalg.softmax' op cannot be lowered",
        ),
        (
            "%r = scf.execute_region -> !v { scf.yield %x : !v }".into(),
            "'scf.execute_region' op cannot be lowered",
        ),
        (
            "%h = arith.truncf %x : !v to tensor<?xf16>  %r = mg.neg %x : !v -> !v".into(),
            "uses tensor<?xf16>",
        ),
        (map("i floordiv 2"), "needs static sizes"),
        (
            "%r = func.call @main(%x, %y, %m, %ks) : (!v, !v, !m, tensor<i64>) -> !v".into(),
            "no function may call itself",
        ),
        (
            "%r = linalg.abs {llvm.noalias} ins(%x : !v) outs(%x : !v) -> !v".into(),
            "would change the lowering",
        ),
    ] {
        assert_contains(&shell_with(&ops).fails(&command(1), cause).stderr, "f.mlir:5:");
    }
}

#[test]
fn a_map_that_divides_runs_if_it_stays_in_range() {
    let shell = Shell::new();
    let program = |subscript| {
        formatdoc! {r#"
        func.func @main(%x: tensor<2xf32>) -> tensor<4xf32> {{
          %e = tensor.empty() : tensor<4xf32>
          %r = linalg.generic {{indexing_maps = [affine_map<(i) -> ({subscript})>, affine_map<(i) -> (i)>],
                               iterator_types = ["parallel"]}} ins(%x : tensor<2xf32>) outs(%e : tensor<4xf32>) {{
            ^bb0(%in: f32, %out: f32): linalg.yield %in : f32 }} -> tensor<4xf32>
          return %r : tensor<4xf32>
        }}"#}
    };
    assert_eq!(
        shell.write("f.mlir", program("i floordiv 2")).stdout("ch08 f.mlir --input 7,8"),
        "[7, 7, 8, 8]\n"
    );
    shell
        .write("f.mlir", program("i mod 3"))
        .fails("ch08 f.mlir --input 7,8", "keep the map in range");
}

#[test]
fn every_function_of_math_runs() {
    let names = "absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10 \
                 log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc";
    let ops = names.split(' ').map(|name| format!("%{name} = math.{name} %x : tensor<1xf64>\n"));
    let (values, count) = (names.replace(' ', ", %"), names.split(' ').count());
    let types = vec!["tensor<1xf64>"; count].join(", ");
    let text = format!(
        "func.func @main(%x: tensor<1xf64>) -> ({types}) {{\n{}return %{values} : {types} }}",
        String::from_iter(ops)
    );
    let printed = Shell::new().write("f.mlir", text).stdout("ch08 f.mlir --input [0.125]");
    let of = |name| {
        printed.lines().nth(names.split(' ').position(|other| other == name).unwrap()).unwrap()
    };
    for (name, expected) in
        [("cbrt", 0.5), ("log2", -3.0), ("asinh", 0.125_f64.asinh()), ("erfc", libm::erfc(0.125))]
    {
        let value: f64 = of(name).trim_matches(['[', ']']).parse().unwrap();
        assert!((value - expected).abs() < 1e-15, "{name}");
    }
}
