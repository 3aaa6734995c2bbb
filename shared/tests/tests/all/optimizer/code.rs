//! What the generated code is like.

use indoc::formatdoc;

use crate::support::{Shell, assert_contains, assert_lacks};

/// `exp(x * y) * y`, on square matrices.
fn shell_with_products(size: &str) -> Shell {
    let t = format!("tensor<{size}x{size}xf32>");
    let shell = Shell::new();
    shell.write(
        "f.mlir",
        formatdoc! {"
        func.func @f(%x: {t}, %y: {t}) -> {t} {{
          %p = mg.matmul %x, %y : {t}, {t} -> {t}
          %e = mg.exp %p : {t} -> {t}
          %q = mg.matmul %e, %y : {t}, {t} -> {t}
          return %q : {t}
        }}"},
    );
    shell
}

#[test]
fn each_cpu_gets_its_own_vectors_and_calls_no_library() {
    let shell = shell_with_products("384");
    let assembly = |cpu| shell.stdout(&format!("ch08 f.mlir --entry f --emit asm --cpu {cpu}"));
    for (cpu, instruction, last_register, absent) in [
        ("x86-64-v4", "vfmadd231ps", "%zmm24", "fmla"),
        ("x86-64-v3", "vfmadd231ps", "%ymm12", "%zmm"),
        ("neoverse-n1", "fmla", "v24.4s", "vfmadd"),
    ] {
        let assembly = assembly(cpu);
        assert_contains(&assembly, instruction);
        assert_contains(&assembly, last_register);
        [absent, "expf", "gemm", "omp_"].into_iter().for_each(|it| assert_lacks(&assembly, it));
    }
}

/// A convolution's short inner loops are the ones that LLVM would unroll.
#[test]
fn no_micro_kernel_keeps_a_vector_on_the_stack() {
    for (cpu, fma, stack) in [
        ("x86-64-v3", "vfmadd", ["(%rsp)", "%ymm"]),
        ("x86-64-v4", "vfmadd", ["(%rsp)", "%zmm"]),
        ("neoverse-n1", "fmla", ["[sp", "\tq"]),
    ] {
        let command = format!("ch09 shared/examples/onnx/lenet.onnx --emit asm --cpu {cpu}");
        let assembly = Shell::new().stdout(&command);
        let kernels: Vec<_> = innermost_loops(&assembly).filter(|it| it.contains(fma)).collect();
        assert!(kernels.len() >= 5, "{cpu}: each of the five layers has a loop");
        let mut lines = kernels.iter().flat_map(|it| it.lines());
        assert_eq!(lines.find(|line| stack.iter().all(|it| line.contains(it))), None, "{cpu}");
    }
}

/// The instructions between a label and a branch back to it, where no other label intervenes.
fn innermost_loops(assembly: &str) -> impl Iterator<Item = &str> {
    assembly.split("\n.LBB").filter_map(|block| {
        let (label, code) = block.split_once(':')?;
        Some(code.split_once(&format!(".LBB{label}\n"))?.0)
    })
}

#[test]
fn a_consumer_joins_its_product_and_temporaries_share_one_allocation() {
    let planned = shell_with_products("2048").stdout("ch08 f.mlir --emit planned --cpu x86-64-v3");
    assert_eq!(planned.matches("call @mg.product").count(), 2);
    assert_lacks(&planned, "@mg.sweep");
    assert_eq!(planned.matches("memref.alloc(").count(), 2, "one arena and the result");
    assert_lacks(&planned, "memref.alloca");
}

#[test]
fn only_large_work_starts_threads() {
    let kernels = |size| shell_with_products(size).stdout("ch08 f.mlir --emit kernels --threads 2");
    assert_lacks(&kernels("32"), "omp.parallel");
    assert_contains(&kernels("256"), "omp.parallel");
    assert_contains(&kernels("?"), "omp.parallel");
}

#[test]
fn a_library_with_threads_links_openmp_and_gives_the_same_answer() {
    let shell = shell_with_products("128");
    shell.stdout("ch08 f.mlir --entry f --emit shared -o one.so");
    shell.stdout("ch08 f.mlir --entry f --emit shared -o two.so --threads 2");
    assert_lacks(&shell.stdout("ldd one.so"), "libomp");
    assert_contains(&shell.stdout("ldd two.so"), "libomp");

    let x = mountain_goat_runtime::Tensor::from_fn(&[128, 128], |i| (i % 7) as f32 / 40.0).unwrap();
    let [one, two] = ["one.so", "two.so"].map(|name| {
        let function = mountain_goat_runtime::Function::load(shell.path(name), "f").unwrap();
        function.call(&[x.view(), x.view()]).unwrap()
    });
    assert!(one == two);
}

#[test]
fn a_cpu_that_cannot_be_used_is_refused() {
    let shell = shell_with_products("4");
    let foreign = if cfg!(target_arch = "aarch64") { "haswell" } else { "neoverse-n1" };
    shell.fails(&format!("ch08 example.mlir --cpu {foreign}"), "cannot run code for");
    shell.fails(&format!("ch08 example.mlir --cpu {foreign} --emit exe -o e"), "cannot be linked");
    for flags in ["--cpu z80", "--threads 0"] {
        assert_eq!(shell.run(&format!("ch08 example.mlir {flags}")).status, 2);
    }
    assert_eq!(shell.run("ch07 example.mlir --threads 2").status, 2);
}
