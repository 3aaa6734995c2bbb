//! A file that another chapter takes.

use crate::support::{Shell, assert_contains, assert_lacks};

#[test]
fn the_error_says_what_the_file_is_and_which_chapter_takes_it() {
    let shell = Shell::new();
    let (onnx, bril) = ("shared/examples/onnx/softmax-13.onnx", "shared/examples/bril/gcd.bril");
    shell.stdout(&format!("ch09 {onnx} --emit nn -o nn.mlir"));
    shell.stdout(&format!("ch11 {bril} --emit bril -o bril.mlir"));
    shell.stdout("ch10 --example add --emit tosa -o tosa.mlir");
    let toy = "shared/examples/toy/heat.toy";
    shell.stdout(&format!("ch12 {toy} --emit toy -o toy.mlir"));
    for (file, what, taker) in [
        ("example.mlir", "these are `mg` ops", "ch08"),
        ("nn.mlir", "these are `nn` ops", "ch09 or ch14"),
        (onnx, "this is an ONNX model", "ch09 or ch14"),
        ("tosa.mlir", "these are `tosa` ops", "ch10"),
        ("bril.mlir", "these are `bril` ops", "ch11 or ch13"),
        (bril, "this is a Bril program", "ch11 or ch13"),
        ("toy.mlir", "these are `toy` ops", "ch12 or ch14 or ch15"),
        (toy, "this is a Toy program", "ch12 or ch14 or ch15"),
    ] {
        for chapter in ["ch08", "ch09", "ch10", "ch11", "ch12", "ch13"]
            .into_iter()
            .filter(|it| !taker.contains(it))
        {
            let outcome = shell.run(&format!("{chapter} {file}"));
            assert_ne!(outcome.status, 0);
            assert_contains(&outcome.stderr, &format!("{what}, which {chapter} does not take"));
            assert!(outcome.stderr.trim_end().ends_with(taker), "{outcome:#?}");
        }
    }
    let piped = shell.run(&format!("ch11 {bril} --emit json | ch01 -"));
    assert_contains(&piped.stderr, "this is a Bril program");
}

#[test]
fn a_mistake_in_the_right_chapter_is_sent_nowhere() {
    let shell = Shell::new();
    shell.write(
        "stray.mlir",
        "func.func @main(%x: tensor<f32>) {
        %y = mg.neg %x : tensor<f32> -> tensor<f32>
        %z = tosa.abs %y : (tensor<f32>) -> tensor<f32>  return }",
    );
    shell.write("comment.mlir", "// no tosa.add here\nfunc.func @nn.f() {");
    shell.write("names.bril", "@main { print mg.x; }");
    for command in ["ch08 stray.mlir", "ch08 comment.mlir", "ch11 names.bril"] {
        let stderr = shell.run(command).stderr;
        assert_contains(&stderr, "error");
        assert_lacks(&stderr, "does not take");
    }
}
