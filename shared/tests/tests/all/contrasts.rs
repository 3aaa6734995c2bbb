//! The three differences between the two routes that chapters 2 and 5 teach.

use crate::support::{Shell, assert_contains, assert_lacks};

#[test]
fn one_shot_bufferize_needs_chapter_5s_models() {
    let shell = Shell::new();
    shell.fails("ch04 opt example.mlir --one-shot-bufferize", "op was not bufferized");
    let bufferized = shell.stdout("ch05 opt example.mlir --one-shot-bufferize");
    assert_lacks(&bufferized, "mg.");
    assert_contains(&bufferized, "arith.addf");
}

#[test]
fn conversion_folds_and_one_shot_bufferize_does_not() {
    let opt =
        |pass| Shell::new().stdout(&format!("ch05 opt shared/examples/programs/fold.mlir {pass}"));
    let converted = opt("--convert-mg-to-affine");
    assert_lacks(&converted, "affine.for");
    assert_contains(&converted, "arith.constant 1.200000e+01");
    let bufferized = opt("--one-shot-bufferize");
    assert_contains(&bufferized, "affine.for");
    assert_contains(&bufferized, "arith.addf");
}

#[test]
fn one_shot_bufferize_gives_arguments_strided_layouts() {
    let opt = |pass| Shell::new().stdout(&format!("ch05 opt example.mlir {pass}"));
    assert_contains(&opt("--convert-mg-to-affine"), "@add_and_print(%arg0: memref<2x2xf64>,");
    assert_contains(
        &opt("--one-shot-bufferize=bufferize-function-boundaries"),
        "@add_and_print(%arg0: memref<2x2xf64, strided<[?, ?], offset: ?>>,",
    );
}
