//! `ch16`, as a reader runs it.

use crate::support::{Gpu, Shell, assert_contains, assert_lacks};

const SQUARE: &str = "book/programs/ch16/square.mlir";

#[test]
fn each_language_gives_what_its_own_chapter_does() {
    let (shell, Some(gpu)) = (Shell::new(), Gpu::open()) else { return };
    for (chapter, words) in [
        ("ch08", "shared/examples/library/add.mlir --entry add --input [[1,2]] --input [[10,20]]"),
        ("ch09", "shared/examples/onnx/lookup.onnx --input [2,0,-1]"),
        ("ch12", "book/programs/ch12/total.toy --input 1,2,3"),
        (
            "ch14",
            "book/programs/ch14/three.toy --entry slope --input [[0,0,0],[0,0,0]] --input [[1,2],[3,4],[5,6],[7,8]]",
        ),
    ] {
        let outcome = shell.run(&format!("ch16 {words} {}", gpu.flags()));
        assert_eq!(outcome.stderr, format!("note: running on {}\n", gpu.0));
        assert_eq!(outcome.stdout, shell.stdout(&format!("{chapter} {words}")));
    }
}

#[test]
fn the_kernels_are_formed_as_for_a_cpu() {
    let shell = Shell::new();
    let formed = |chapter| {
        let text =
            shell.stdout(&format!("{chapter} shared/examples/onnx/lenet.onnx --emit formed"));
        Vec::from_iter(text.lines().filter(|line| !line.starts_with("module")).map(String::from))
    };
    assert!(
        formed("ch16").iter().any(|line| line.contains("plan.pool"))
            && formed("ch16") == formed("ch09")
    );
}

#[test]
fn without_a_device_nothing_runs_but_code_is_still_made() {
    let (shell, none) = (
        Shell::new(),
        "VK_ICD_FILENAMES=none.json VK_DRIVER_FILES=none.json CUDA_VISIBLE_DEVICES=-1",
    );
    assert_eq!(
        shell.fails(&format!("{none} ch16 example.mlir"), "there is no Vulkan device").stdout,
        ""
    );
    assert_eq!(
        shell
            .fails(&format!("{none} ch16 example.mlir --device cuda"), "there is no CUDA device")
            .stdout,
        ""
    );
    assert_contains(
        &shell.stdout(&format!("{none} ch16 example.mlir --emit ptx")),
        ".visible .entry",
    );
    assert_eq!(
        shell.stdout(&format!("{none} ch16 example.mlir --emit spirv -o k.spv && head -c 4 k.spv")),
        "\x03\x02\x23\x07"
    );
}

#[test]
fn flags_that_do_not_go_together_say_so() {
    let shell = Shell::new();
    shell.write("old.ptx", "old");
    for (words, cause) in [
        ("--emit ptx --device vulkan", "use --emit spirv"),
        ("--emit spirv --device cuda", "use --emit ptx"),
        ("--emit spirv --tf32", "tensor cores need --device cuda"),
        ("--emit ptx --rung tensor-cores", "allow it with --tf32"),
    ] {
        shell.fails(&format!("ch16 {SQUARE} {words} -o old.ptx"), cause);
        assert_eq!(shell.read("old.ptx"), "old");
    }
    assert_eq!(shell.run("ch16 example.mlir --emit shared -o a.so").status, 2);
    assert_contains(
        &shell.fails("ch16 shared/examples/bril/gcd.bril --emit ptx", "").stderr,
        "which ch16 does not take",
    );
    shell.write("bad.toy", "def main() { print(x); }");
    assert_lacks(&shell.fails("ch16 bad.toy --emit ptx", "`x`").stderr, "does not take");
}

#[test]
fn bench_and_profile_say_where_the_time_goes() {
    let (shell, Some(gpu)) = (Shell::new(), Gpu::open()) else { return };
    let run = |flag| {
        shell
            .run(&format!(
                "ch16 book/programs/ch16/softmax.toy --random-inputs --output out {flag} {}",
                gpu.flags()
            ))
            .stderr
    };
    let bench = run("--bench");
    assert_contains(&bench, "launches 1\ntransfers: mean ");
    assert_contains(&bench, "bytes up 6400, bytes down 6400\n");
    assert_contains(&run("--profile"), "GB/s  rows [parallel 8, reduction 100]: softmax.toy:");
}

/// lavapipe runs one subgroup as far as it can before it starts the next, so the race is always lost.
#[test]
fn a_missing_barrier_gives_a_wrong_product_on_lavapipe() {
    let (shell, Some(gpu)) = (Shell::new(), Gpu::open()) else { return };
    let words = "book/programs/ch16/product.mlir --entry any --rung shared --input [[1,2],[3,4]] --input [[5,6],[7,8]]";
    let run = |flag| shell.run(&format!("ch16 {words} {flag} {}", gpu.flags())).stdout;
    assert_eq!(run(""), "[[19, 22],\n [43, 50]]\n");
    if gpu.0.to_string().starts_with("llvmpipe") {
        let wrong = run("--drop-barriers");
        assert!(wrong.starts_with("[[") && !wrong.starts_with("[[19, 22]"), "{wrong}");
    }
}

#[test]
fn every_stage_parses_again_and_an_edited_mapping_is_obeyed_or_refused() {
    let shell = Shell::new();
    for stage in ch16::stages(&Default::default()).iter().filter(|stage| stage.name != "llvm-ir") {
        for device in ["vulkan", "cuda --tf32"] {
            shell.stdout(&format!(
                "ch16 {SQUARE} --device {device} --emit {} -o at.mlir && ch16 opt at.mlir",
                stage.name
            ));
        }
    }
    let mapped = shell.stdout(&format!("ch16 {SQUARE} --emit mapped"));
    let edited = |old: &str, new: &str| {
        assert_contains(&mapped, old);
        shell.write("edited.mlir", mapped.replace(old, new));
        "ch16 opt edited.mlir --choose-mappings --emit-launches"
    };
    assert_contains(&shell.stdout(edited("\"vectors\"", "\"naive\"")), "@naive");
    for (old, new, cause) in [
        ("\"vectors\"", "\"quick\"", "which is no mapping"),
        ("\"vectors\"", "\"elements\"", "which takes teams"),
        ("\"vectors\"", "\"teams\"", "needs a power of two"),
        ("\"vectors\"", "\"tensor-cores\"", "by 64 bytes"),
        ("array<i64: 32, 32>", "array<i64: 48, 16>", "two powers of two"),
        ("array<i64: 32, 32>", "array<i64: 128, 128>", "256 to 1024 elements"),
    ] {
        shell.fails(edited(old, new), cause);
    }
}
