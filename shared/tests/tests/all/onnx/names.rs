//! A model's names on the command line, in a header and in a Python module.

use indoc::indoc;

use super::shell_with;
use crate::python_modules::check;
use crate::support::{Shell, assert_contains};

const MODEL: &str = "(float[2] a, float[2] b) => (float[2] less, float[2] more) {
    less = Sub(a, b)  more = Add(a, b) }";

#[test]
fn inputs_may_be_named_in_any_order() {
    let Some(shell) = shell_with(&[("m", MODEL)]) else { return };
    shell.write("b=1.txt", "5 7").write("x.txt", "1 2");
    for inputs in ["b=1,2 --input a=5,7", "b=x.txt --input 5,7", "b=1.txt --input x.txt"] {
        assert_eq!(shell.stdout(&format!("ch09 m.onnx --input {inputs}")), "[4, 5]\n[6, 9]\n");
    }
    for (inputs, cause) in [
        ("c=1,2 --input 1,2", "there is no input `c`, and no file c=1,2; the inputs are `a`, `b`"),
        ("a=1,2 --input a=1,2", "there are two --input for `a`"),
        ("b=1,2", "there is no --input for `a`"),
        ("b=1,2 --input 1,2 --input 1,2", "needs 2 --input, but has 3"),
        ("1,2 --input b=1,2,3", "the input `b` is tensor<2xf32>, but"),
        ("1,2 --input b=x.txt --emit nn -o x.txt", "it is an input"),
    ] {
        shell.fails(&format!("ch09 m.onnx --input {inputs}"), cause);
    }
}

#[test]
fn names_stay_text_whatever_they_hold() {
    let (shell, Some(python)) = (Shell::new(), super::PYTHON.as_ref()) else { return };
    let rename = indoc! {r#"
        import onnx
        from onnx.helper import *
        names = ['*/ #error /*', 'a=b"\\\n??/', '"""\u202eé', 'x.0', 'x:0', 'int']
        ports = [make_tensor_value_info(it, onnx.TensorProto.FLOAT, [1]) for it in names]
        nodes = [make_node('Sub', names[:2], [it]) for it in names[2:]]
        graph = make_graph(nodes, 'g', ports[:2], ports[2:])
        onnx.save(make_model(graph, opset_imports=[make_opsetid('', 17)]), 'm.onnx')
    "#};
    let python = python.display();
    shell.write("make.py", rename).stdout(&format!("OPENBLAS_NUM_THREADS=1 '{python}' make.py"));
    let inputs = "--input 'a=b\"\\\n??/=1' --input '*/ #error /*=3'";
    assert_eq!(shell.stdout(&format!("ch09 m.onnx {inputs}")), "[2]\n".repeat(4));

    shell.stdout("ch09 m.onnx --entry f --emit shared -o f.so");
    assert_contains(&shell.read("f.h"), " * result 1: \"x.0\"\n");
    let caller = indoc! {r#"
        #include "f.h"
        int main(void) {
          static f_results all;
          all.f_out_x_0.offset = 1, all.f_out_x_0_2.offset = 2, all.f_out_int.offset = 3;
          return all.result1.offset != 1 || all.result2.offset != 2 || all.result3.offset != 3;
        }
    "#};
    shell.write("caller.c", caller);
    for compiler in ["cc -std=c99", "c++ -x c++"] {
        shell.stdout(&format!("{compiler} -Wall -pedantic -Werror caller.c && ./a.out"));
    }

    shell.stdout("ch09 m.onnx --emit python -o m.py");
    let script = indoc! {r#"
        assert [it.name for it in m.OUTPUTS] == ['"""\u202eé', 'x.0', 'x:0', 'int']
        assert m.run(**{'a=b"\\\n??/': [1], '*/ #error /*': [3]}) == [2] * 4
    "#};
    check(&shell, script);
}
