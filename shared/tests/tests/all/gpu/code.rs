//! The kernels' code, as the tools of Khronos and of NVIDIA see it. None of this needs a device.

use std::fs;

use crate::support::{Shell, assert_contains, assert_lacks, corpus, python, skip};

const LADDER: &str = "book/programs/ch16/product.mlir --entry";

/// Words that make the chapter compile programs with every kind of kernel.
fn programs() -> Vec<String> {
    let own = [
        "example.mlir",
        "shared/examples/every-op.mlir",
        "shared/examples/onnx/lenet.onnx",
        "shared/examples/onnx/lookup.onnx --dynamic",
        "shared/examples/toy/attention.toy",
        "shared/examples/training/line.toy",
        "book/programs/ch16/softmax.toy",
        "book/programs/ch16/product.mlir",
    ];
    let rungs = ["naive", "coalesced", "shared", "registers", "vectors"]
        .map(|rung| format!("{LADDER} large --rung {rung}"));
    let exported = corpus("exported").into_iter().flat_map(|root| fs::read_dir(root).unwrap());
    let exported =
        exported.map(|it| format!("'{}/model.onnx' --dynamic", it.unwrap().path().display()));
    own.map(String::from).into_iter().chain(rungs).chain(exported).collect()
}

#[test]
fn spirv_val_is_silent() {
    let shell = Shell::new();
    if shell.run("command -v spirv-val").status != 0 {
        return skip("there is no spirv-val; Debian has it in spirv-tools");
    }
    for words in programs() {
        assert_eq!(
            shell.stdout(&format!(
                "ch16 {words} --emit spirv -o k.spv && spirv-val --target-env vulkan1.2 k.spv"
            )),
            ""
        );
    }
}

#[test]
fn ptxas_assembles_every_kernel_and_no_product_spills() {
    let (shell, Some(python)) = (Shell::new(), python()) else { return };
    let found = shell.run(&format!(
        "'{}' -c 'import nvidia.cuda_nvcc as it; print(*it.__path__)'",
        python.display()
    ));
    if found.status != 0 {
        return skip(
            "Python lacks nvidia-cuda-nvcc-cu12, which has ptxas; `./run-all.sh test` installs it",
        );
    }
    let cores = [
        "large --tf32",
        "large --tf32 --tile 64",
        "any --tf32 --tile 128",
        "any --tile 128",
        "halves",
    ]
    .map(|words| format!("{LADDER} {words}"));
    for words in programs().into_iter().chain(cores) {
        shell.stdout(&format!("ch16 {words} --emit ptx -o k.ptx"));
        assert_lacks(&shell.read("k.ptx"), ".extern");
        for chip in ["sm_80", "sm_90"] {
            let ptxas = format!(
                "'{}/bin/ptxas' -v --warning-as-error --warn-on-spills -arch {chip}",
                found.stdout.trim()
            );
            assert_contains(
                &shell.stdout(&format!("{ptxas} k.ptx -o k.cubin 2>&1")),
                " 0 bytes spill stores",
            );
        }
    }
}

#[test]
fn each_rung_brings_its_instruction() {
    let shell = Shell::new();
    let ptx = |words: &str| {
        shell.stdout(&format!("ch16 book/programs/ch16/square.mlir {words} --emit ptx"))
    };
    let rungs = [
        ("--rung coalesced", "fma.rn.f32"),
        ("--rung shared", "bar.sync"),
        ("--rung registers", "ld.shared.v2"),
        ("--rung vectors", "ld.global.v4"),
        ("--tf32", "cp.async"),
    ];
    for pair in rungs.windows(2) {
        let [(lower, _), (higher, instruction)] = [pair[0], pair[1]];
        assert_contains(&ptx(higher), instruction);
        assert_lacks(&ptx(lower), instruction);
    }
    assert_lacks(&ptx(""), "mma.sync");
    assert_contains(&ptx("--tf32"), "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32");
    assert_contains(
        &shell.stdout(&format!("ch16 {LADDER} halves --emit ptx")),
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32",
    );
}
