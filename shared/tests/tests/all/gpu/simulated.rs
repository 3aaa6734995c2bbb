//! The CUDA route with no GPU: the other tests again, on a stand-in for NVIDIA's driver that interprets
//! the PTX. That checks the launcher and the kernels against our reading of NVIDIA's manuals, and no more.

use std::env;

use crate::support::{Shell, assert_contains, python};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/all/gpu/cuda");

/// A shell that has the stand-in, and the start of a command that uses it.
fn simulator() -> Option<(Shell, String)> {
    let (shell, python) = (Shell::new(), python()?);
    shell.stdout(&format!("cc -shared -fPIC -Wall -Werror -o libcuda.so '{FOLDER}/libcuda.c'"));
    let start =
        format!("OPENBLAS_NUM_THREADS=1 '{}' -B '{FOLDER}/simulator.py' \\$1", python.display());
    Some((shell, format!("LD_LIBRARY_PATH=$PWD MG_SIMULATOR=\"{start}\"")))
}

fn passes(tests: &[&str]) {
    let Some((shell, simulated)) = simulator() else { return };
    let this = env::current_exe().unwrap();
    for test in tests {
        let outcome = shell.run(&format!(
            "{simulated} MG_GPU=cuda ORACLE_CASES=15 '{}' --test-threads 1 {test}",
            this.display()
        ));
        assert!(
            outcome.status == 0 && !outcome.stdout.contains(" 0 passed"),
            "{}{}",
            outcome.stdout,
            outcome.stderr
        );
    }
}

#[test]
fn products_are_right_on_every_rung() {
    passes(&["gpu::products"]);
}

#[test]
fn so_is_the_rest() {
    passes(&[
        "gpu::host",
        "gpu::errors",
        "gpu::reductions",
        "accuracy::gpu",
        "oracle::gpu::the_gpu_agrees_on_wide",
        "onnx::gpu::lenet",
    ]);
}

#[test]
fn an_old_gpu_is_sent_to_vulkan() {
    let Some((shell, simulated)) = simulator() else { return };
    assert_contains(
        &shell.run(&format!("{simulated} ch16 example.mlir --device cuda")).stdout,
        "[10,   12]]",
    );
    shell.fails(
        &format!("{simulated} MG_GENERATION=7 ch16 example.mlir --device cuda"),
        "use --device vulkan",
    );
}
