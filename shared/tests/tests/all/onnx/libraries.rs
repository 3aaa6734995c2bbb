//! Models under names of their own.

use super::shell_with;
use crate::support::assert_contains;

/// Each has a weight, a kernel and a check, whose names inside the two are the same.
const FIRST: &str =
    "(int64[2] i) => (float[2] y) <float[3] w = {1, 2, 3}> { a = Gather(w, i)  y = Neg(a) }";
const SECOND: &str =
    "(int64[2] i) => (float[2] y) <float[3] w = {4, 5, 6}> { a = Gather(w, i)  y = Add(a, a) }";

const CALLER: &str = r#"
#include <stdio.h>

#include "first.h"
#include "second.h"

int main(void) {
  int64_t indices[] = {2, 0};
  float x[2], y[2];
  memref_1d_i64 i = {indices, indices, 0, {2}, {1}};
  memref_1d_f32 a = {x, x, 0, {2}, {1}}, b = {y, y, 0, {2}, {1}};
  if (first_into(&a, &i) || second_into(&b, &i))
    return 1;
  printf("%g %g %g %g\n", x[0], x[1], y[0], y[1]);
}
"#;

#[test]
fn one_c_program_links_two_models() {
    let Some(shell) = shell_with(&[("first", FIRST), ("second", SECOND)]) else { return };
    shell.write("caller.c", CALLER);
    for (product, extension) in [("shared", "so"), ("object", "o")] {
        for name in ["first", "second"] {
            let flags = format!("--entry {name} --emit {product} -o {name}.{extension}");
            shell.stdout(&format!("ch09 {name}.onnx {flags}"));
        }
        let link =
            format!("cc -Wall -Werror caller.c ./first.{extension} ./second.{extension} -lm");
        assert_eq!(shell.stdout(&format!("{link} && ./a.out")), "-3 -1 12 8\n", "{product}");
    }
}

#[test]
fn a_model_runs_and_reads_back_under_any_name_that_is_free() {
    let Some(shell) = shell_with(&[("m", FIRST)]) else { return };
    for name in ["main", "@f", "exp", "constant"] {
        assert_eq!(shell.stdout(&format!("ch09 m.onnx --entry {name} --input 2,0")), "[-3, -1]\n");
    }
    shell.fails("ch09 m.onnx --entry free --input 2,0", "cannot be named @free");
    shell.fails("ch09 m.onnx --entry a-b --emit shared -o m.so", "not a C identifier");

    shell.stdout("ch09 m.onnx --entry f --emit nn -o m.mlir");
    assert_contains(&shell.read("m.mlir"), "func.func @f(");
    let expected = shell.stdout("ch09 m.onnx --random-inputs");
    for flag in ["", "--entry f", "--entry g"] {
        assert_eq!(shell.stdout(&format!("ch09 m.mlir --random-inputs {flag}")), expected);
    }
}
