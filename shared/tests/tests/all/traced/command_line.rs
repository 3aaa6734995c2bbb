//! `ch10 --example`, and the flags of earlier chapters.

use crate::support::{Example, Shell, assert_contains, assert_lacks};

const PRODUCT: &str = "ch10 book/programs/ch10/product.mlir";

#[test]
fn each_example_gives_the_same_on_both_pipelines() {
    let shell = Shell::new();
    for (name, part) in [("add", "11, 22, 33"), ("mlp", "["), ("conv", "["), ("lenet", "reads 3")] {
        let printed = shell.stdout(&format!("ch10 --example {name}"));
        assert_contains(&printed, part);
        assert_eq!(shell.stdout(&format!("ch10 --example {name} -O2")), printed);
    }
}

#[test]
fn an_example_takes_other_inputs() {
    let printed = Shell::new().stdout("ch10 --example add --input 1,2 --input 5,5");
    assert_eq!(Example::data(&printed), "[6,7]");
}

#[test]
fn it_takes_one_file_or_one_known_example() {
    for words in ["", "--example peak", "--example add example.mlir"] {
        assert_eq!(Shell::new().run(&format!("ch10 {words}")).status, 2, "{words}");
    }
}

#[test]
fn the_level_chooses_the_pipeline() {
    let stages = |level| Shell::new().stdout(&format!("ch10 --list-stages {level}"));
    assert_contains(&stages(""), "kernels");
    for level in ["-O0", "-O1", "-O2"] {
        assert_lacks(&stages(level), "kernels");
    }
}

#[test]
fn a_file_takes_the_flags_of_chapter_6() {
    let shell = Shell::new();
    shell.stdout(&format!("{PRODUCT} --input '[[[1,2]]]' --input '[[[3],[4]]]' --output out"));
    let square = shell.stdout(&format!("{PRODUCT} --input out/output_0.npy --input '[[[2]]]'"));
    assert_eq!(Example::data(&square), "[[[22]]]");
    shell.stdout(&format!("{PRODUCT} --entry main --random-inputs --seed 3 -O2 2>&1"));
    shell.stdout(&format!("{PRODUCT} --emit shared -o libproduct.so"));
    assert_contains(&shell.read("libproduct.h"), "_mlir_ciface_main");
}
