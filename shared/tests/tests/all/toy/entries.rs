//! A generic function as an entry: on the command line, as a library, and from Rust.

use mountain_goat_runtime::Function;
use mountain_goat_tensor::{Tensor, TensorType};

use crate::support::{Shell, assert_contains};

const PROGRAM: &str = "
    struct Line { var slope; var offset; }
    def apply(Line line, x) { return {line.slope * x + line.offset, size(x)}; }
    def square(m<2, 2>) { return m @ m; }
    def free(x) { return x + 1; }
    def main() { print(free(1), free([1, 2])); }
";

#[test]
fn an_entry_takes_the_shapes_of_its_inputs() {
    let shell = Shell::new();
    shell.write("f.toy", PROGRAM).write("x.csv", "1,2\n3,4\n");
    let apply = "ch12 f.toy --entry apply --input 2 --input 10,20";
    assert_eq!(shell.stdout(&format!("{apply} --input x.csv")), "[[12, 24],\n [16, 28]]\n4\n");
    assert_eq!(shell.stdout(&format!("{apply} --input 1")), "[12, 22]\n1\n");
    assert_contains(
        &shell.stdout(&format!("{apply} --input x.csv --emit nn")),
        "@apply(%arg0: tensor<f64>, %arg1: tensor<2xf64>, %arg2: tensor<2x2xf64>)",
    );
    shell.fails(apply, "needs 3 --input");
    shell.fails(&format!("{apply} --input 1,2,3"), "cannot broadcast");
    shell.fails("ch12 f.toy --entry apply --random-inputs", "`apply` is generic");
    shell.fails("ch12 f.toy --entry nothing", "--entry can be");
    shell.fails("ch12 f.toy --entry free --input 1", "cannot be named @free");
}

#[test]
fn a_library_and_an_executable_need_no_compiler() {
    let shell = Shell::new();
    shell.write("f.toy", PROGRAM).stdout("ch12 f.toy --entry square --emit shared -o libsquare.so");
    assert_contains(&shell.read("libsquare.h"), "square_into");
    let square = Function::load(shell.path("libsquare.so"), "square").unwrap();
    let m = Tensor::from_fn(&[2, 2], |i| i as f64).unwrap();
    assert_eq!(
        square.call(&[m.view()]).unwrap()[0].as_slice::<f64>().unwrap(),
        [2.0, 3.0, 6.0, 11.0]
    );
    assert_eq!(shell.stdout("ch12 f.toy --emit exe -o f && ./f"), "2\n[2, 3]\n");
}

#[test]
fn an_argument_is_never_written() {
    let x = Tensor::from(vec![1.0_f32, 2.0]);
    let text = "def f(x) { for i in 0..2 { x[i] = x[i] * 3; } return x; }";
    let results =
        ch12::compile(text, "f", &[TensorType::of(x.view())]).unwrap().call(&[x.view()]).unwrap();
    assert_eq!([&x, &results[0]].map(Tensor::to_string), ["[1, 2]", "[3, 6]"]);
}

#[test]
fn an_element_type_that_toy_lacks_is_named() {
    let x = Tensor::from(vec![1_i16]);
    let error =
        ch12::compile("def f(x) { return x; }", "f", &[TensorType::of(x.view())]).err().unwrap();
    assert_contains(&error.message, "holds i16");
}
