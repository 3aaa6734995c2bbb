//! Code compiled ahead of time, and its callers in C and Python.

use indoc::{formatdoc, indoc};
use mountain_goat_bridge::{Module, Result};
use mountain_goat_driver::Source;
use mountain_goat_runtime::{Cpu, Entry, Target, aot};

use crate::support::{Example, Shell, assert_contains, assert_lacks, root, skip};

const ADD_FILE: &str = "shared/examples/library/add.mlir";
const ADD: &str = "ch06 shared/examples/library/add.mlir --entry add";
const CC: &str = "cc -std=c11 -Wall -Wextra -Werror -I.";
const FROM_C: &str = indoc! {"
    11 22 33
    44 55 66
    2 4 6
    8 10 12
    failed: shared/examples/library/add.mlir:3:10: 'mg.add' op needs operands of the same shape, but axis 0 differs
"};

type Emit = fn(&Module, &Entry, &Target) -> Result<Vec<u8>>;

/// Makes a file again for a CPU without extensions. valgrind does not know all that a host may
/// have, such as AVX-512.
fn remake_for_valgrind(shell: &Shell, file: &str, emit: Emit, program: &str, entry: &str) {
    let (chapter, source) = (ch06::chapter(), Source::new(program, shell.read(program)).unwrap());
    let context = chapter.context();
    let (mut program, entry) = chapter.start_entry(&context, &source, entry).unwrap();
    program.finish().unwrap();
    let mut target = Target::default();
    target.cpu = Cpu::Generic;
    shell.write(file, emit(program.module(), &entry, &target).unwrap());
}

/// Runs a program that must not leak or stray out of bounds, and returns valgrind's report.
pub fn valgrind(shell: &Shell, command: &str) -> Option<String> {
    if shell.run("command -v valgrind").status != 0 {
        skip("valgrind is missing");
        return None;
    }
    let outcome = shell.run(&format!("valgrind --leak-check=full {command}"));
    assert_eq!(outcome.status, 0, "{outcome:#?}");
    assert_contains(&outcome.stderr, "ERROR SUMMARY: 0 errors");
    assert_contains(&outcome.stderr, "no leaks are possible");
    Some(outcome.stderr)
}

#[test]
fn a_c_program_links_with_the_library_and_needs_no_mlir() {
    let shell = Shell::new();
    shell.stdout(&format!("{ADD} --emit shared -o libadd.so"));
    shell.stdout(&format!("{CC} shared/examples/library/call.c ./libadd.so -o call"));
    assert_eq!(shell.stdout("./call"), FROM_C);
    shell.stdout("c++ -fsyntax-only -Wall -Werror -x c++ libadd.h");

    if cfg!(target_os = "linux") {
        let needed = shell.stdout("ldd call libadd.so").to_lowercase();
        assert_contains(&needed, "libc.so");
        ["mlir", "llvm", "stdc++"].iter().for_each(|name| assert_lacks(&needed, name));
        let exported = shell.stdout("nm -D --defined-only --format=just-symbols libadd.so | xargs");
        assert_eq!(
            exported,
            "_mlir_ciface_add add_into add_last_error add_packed add_packed_into add_signature\n"
        );
    }
    remake_for_valgrind(&shell, "libadd.so", aot::shared_library, ADD_FILE, "add");
    valgrind(&shell, "./call");
}

#[test]
fn two_object_files_link_into_one_program() {
    let shell = Shell::new();
    shell.stdout(&format!("{ADD} --emit shared -o libadd.so && {ADD} --emit object -o add.o"));
    shell
        .write("g.mlir", "func.func @g() { return }")
        .stdout("ch06 g.mlir --entry g --emit object -o g.o");
    assert_eq!(
        shell.stdout(&format!(
            "{CC} shared/examples/library/call.c add.o g.o -lm -o call && ./call"
        )),
        FROM_C
    );
}

#[test]
fn python_calls_the_library() {
    let shell = Shell::new();
    let stdout = shell.stdout(&format!(
        "{ADD} --emit shared -o libadd.so && python3 shared/examples/library/call.py"
    ));
    assert_contains(&stdout, "[[11.0, 22.0, 33.0], [44.0, 55.0, 66.0]]\nfailed: ");
}

/// The commands are chapter 6's. The scratch folder is outside the checkout, so Cargo reads no
/// setting of the checkout's there.
#[test]
fn a_rust_program_calls_the_library_and_builds_without_mlir() {
    let shell = Shell::new();
    shell.stdout(&format!("{ADD} --emit shared -o libadd.so"));
    let (cargo, goat) = (env!("CARGO"), root().display().to_string());
    let outcome = shell.run(&formatdoc! {r#"
        set -e
        unset MLIR_SYS_220_PREFIX TABLEGEN_220_PREFIX LIBCLANG_PATH CARGO_TARGET_DIR
        export CARGO_NET_OFFLINE=true
        '{cargo}' new caller --vcs none
        cp shared/examples/library/call.rs caller/src/main.rs
        cp libadd.so '{goat}/Cargo.lock' caller
        cd caller
        '{cargo}' add --path '{goat}/shared/tensor'
        '{cargo}' run
    "#});
    assert_eq!(outcome.status, 0, "{outcome:#?}");
    assert_eq!(
        outcome.stdout,
        formatdoc! {"
            (tensor<?x?xf32>, tensor<?x?xf32>) -> (tensor<?x?xf32>)
            [[11, 22, 33],
             [44, 55, 66]]
            {}
        ", FROM_C.lines().last().unwrap()}
    );
    let packages = shell.read("caller/Cargo.lock");
    assert_contains(&packages, "libloading");
    ["mlir", "melior", "llvm"].iter().for_each(|name| assert_lacks(&packages, name));
}

#[test]
fn c_gets_several_results_scalars_and_checked_descriptors() {
    let shell = Shell::new();
    shell.write("f.mlir", indoc! {"
        func.func @f(%x: tensor<2xf64>, %n: i32, %y: tensor<?xf64>) -> (i32, tensor<2xf64>, tensor<2xf64>) {
          %minus = mg.neg %x : tensor<2xf64> -> tensor<2xf64>
          %sum = mg.add %minus, %y : tensor<2xf64>, tensor<?xf64> -> tensor<2xf64>
          return %n, %sum, %x : i32, tensor<2xf64>, tensor<2xf64>
        }
        func.func @half(%x: f32) -> f32 {
          %half = arith.constant 0.5 : f32
          %y = arith.mulf %x, %half : f32
          return %y : f32
        }
    "});
    shell.write(
        "main.c",
        indoc! {r#"
        #include <stdio.h>
        #include <stdlib.h>
        #include "f.h"
        #include "half.h"

        static void call(memref_1d_f64 x, memref_1d_f64 y) {
          f_results r;
          _mlir_ciface_f(&r, &x, 7, &y);
          if (f_last_error())
            puts(f_last_error());
          else
            printf("%d %g %g\n", r.result0, r.result1.aligned[1], r.result2.aligned[1]);
          free(r.result1.allocated);
          free(r.result2.allocated);
        }

        int main(void) {
          double data[] = {1, 2, 30, 40};
          memref_1d_f64 x = {data, data, 0, {2}, {1}}, three = {data, data, 0, {3}, {1}};
          call(x, three);
          call(three, x);
          call(x, (memref_1d_f64){data, data, 0, {2}, {2}});
          call(x, (memref_1d_f64){data, data, 2, {2}, {1}});
          call(x, (memref_1d_f64){data, data + 2, 0, {2}, {1}});
          float result;
          int status = half_into(&result, 3);
          printf("%g %d %g\n", _mlir_ciface_half(5), status, result);
        }
    "#},
    );
    shell
        .stdout("for name in f half; do ch06 f.mlir --entry $name --emit shared -o $name.so; done");
    assert_eq!(
        shell.stdout(&format!("{CC} main.c ./f.so ./half.so -o main && ./main")),
        indoc! {"
        f.mlir:3:10: 'mg.add' op needs operands of the same shape, but axis 0 differs
        argument 0 of @f must be tensor<2xf64>, but has other sizes
        argument 2 of @f must be tensor<?xf64>, but is not contiguous and row-major with offset 0
        argument 2 of @f must be tensor<?xf64>, but is not contiguous and row-major with offset 0
        7 38 2
        2.5 0 1.5
    "}
    );
    for entry in ["f", "half"] {
        remake_for_valgrind(&shell, &format!("{entry}.so"), aot::shared_library, "f.mlir", entry);
    }
    valgrind(&shell, "./main");
}

#[test]
fn a_failed_check_leaves_the_callers_streams_alone() {
    let assembly = Shell::new().stdout(&format!("{ADD} --emit asm"));
    assert_contains(&assembly, "mg_abandon");
    ["puts", "fflush", "abort"].iter().for_each(|name| assert_lacks(&assembly, name));
}

#[test]
fn the_into_variant_allocates_nothing() {
    let shell = Shell::new();
    shell.write(
        "main.c",
        indoc! {r#"
        #include "libadd.h"
        int main(void) {
          float x = 2, y = 0;
          memref_2d_f32 a = {&x, &x, 0, {1, 1}, {1, 1}}, sum = {&y, &y, 0, {1, 1}, {1, 1}};
          return add_into(&sum, &a, &a) || y != 4;
        }
    "#},
    );
    shell.stdout(&format!(
        "{ADD} --emit shared -o libadd.so && {CC} main.c ./libadd.so -o main && ./main"
    ));
    remake_for_valgrind(&shell, "libadd.so", aot::shared_library, ADD_FILE, "add");
    if let Some(report) = valgrind(&shell, "./main") {
        assert_contains(&report, "total heap usage: 0 allocs");
    }
}

#[test]
fn an_executable_prints_what_the_jit_prints() {
    let shell = Shell::new();
    let without_addresses =
        |command: &str| shell.stdout(&format!("{command} | sed 's/0x[0-9a-f]*//'"));
    for program in Example::programs() {
        shell.stdout(&format!("ch06 {} --emit exe -o program", program.path));
        assert_eq!(
            without_addresses("./program"),
            without_addresses(&format!("ch05 {}", program.path))
        );
        assert_lacks(&shell.run("ldd program").stdout.to_lowercase(), "mlir");
    }
    remake_for_valgrind(&shell, "program", aot::executable, "example.mlir", "main");
    valgrind(&shell, "./program");
}

#[test]
fn an_executable_prints_the_results_of_its_entry() {
    let program = indoc! {"
        func.func @f() -> (tensor<1x2xf32>, i1) {
          %row = mg.constant dense<1.5> : tensor<1x2xf32>
          %yes = arith.constant true
          return %row, %yes : tensor<1x2xf32>, i1
        }
    "};
    let shell = Shell::new();
    shell.write("f.mlir", program);
    assert_eq!(
        Example::data(&shell.stdout("ch06 f.mlir --entry f --emit exe -o f && ./f")),
        "[[1.5,1.5]]1"
    );
}

#[test]
fn an_executable_reports_a_failed_check() {
    let shell = Shell::new();
    shell.stdout("ch06 shared/examples/rejected/wrong-cast.mlir --emit exe -o program");
    assert_contains(
        &shell.fails("./program", "wrong-cast.mlir:7:12: 'tensor.cast' op").stdout,
        "[1,  2]",
    );
}

#[test]
fn an_unused_declaration_may_have_any_name() {
    let names = ["entry_packed", "main_into", "mg_allocate", "mg_call", "mg_main", "program.main"];
    let declarations = names.map(|name| format!("func.func private @{name}(f32) -> i64\n"));
    let rest = indoc! {"
        func.func private @in_c() attributes {llvm.emit_c_interface}
        func.func private @main() {
          %x = mg.constant dense<[1.0, 2.0]> : tensor<2xf32>
          mg.print %x : tensor<2xf32>
          return
        }
    "};
    let shell = Shell::new();
    shell.write("f.mlir", declarations.concat() + rest);
    for command in ["ch05 f.mlir -O0", "ch06 f.mlir -O0", "ch06 f.mlir -O0 --emit exe -o f && ./f"]
    {
        assert_eq!(Example::data(&shell.stdout(command)), "[1,2]", "{command}");
    }
    assert_contains(&shell.stdout("ch06 f.mlir --emit asm"), "main_into:");
}

#[test]
fn assembly_goes_to_standard_output() {
    let shell = Shell::new();
    assert_contains(&shell.stdout(&format!("{ADD} --emit asm")), "_mlir_ciface_add:");
    shell.stdout(&format!("{ADD} --emit asm -o add.s && cc -c add.s"));
}

#[test]
fn a_failure_leaves_the_library_and_its_header_as_they_were() {
    let shell = Shell::new();
    shell.write("lib.so", "precious").write("odd.mlir", r#"func.func @"a-b"() { return }"#);
    shell.fails(&format!("CC=false {ADD} --emit shared -o lib.so"), "cannot link with `false`");
    shell.fails(&format!("mkdir lib.h; {ADD} --emit shared -o lib.so"), "cannot write lib.h");
    shell.fails(&format!("{ADD} --emit exe -o lib.so"), "an executable has no inputs");
    shell.fails("ch06 odd.mlir --entry a-b --emit object -o lib.so", "not a C identifier");
    assert_eq!(shell.read("lib.so"), "precious");
}
