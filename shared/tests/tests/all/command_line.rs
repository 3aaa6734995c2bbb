//! Flags, exit statuses and output files.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Example, Shell, assert_contains, assert_lacks};

const REJECTED: &str = "shared/examples/rejected/shape-mismatch.mlir";

#[test]
fn stages_are_listed_in_order() {
    let names = |chapter| {
        let listing = Shell::new().stdout(&format!("{chapter} --list-stages"));
        listing.lines().flat_map(|line| line.split(' ').next()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names("ch01"), "mg canonical");
    assert_eq!(names("ch04"), "mg canonical affine scf cf llvm llvm-ir");
    assert_eq!(names("ch05"), "mg canonical bufferized deallocated scf cf llvm llvm-ir");
}

#[test]
fn early_chapters_print_their_last_stage() {
    let shell = Shell::new();
    for (chapter, stage) in [("ch01", "canonical"), ("ch02", "affine"), ("ch03", "cf")] {
        let emitted = shell.stdout(&format!("ch04 example.mlir --emit {stage}"));
        assert_eq!(shell.stdout(&format!("{chapter} example.mlir")), emitted);
        assert_eq!(shell.stdout(&format!("{chapter} - < example.mlir")), emitted);
        assert_contains(&shell.stdout("ch04 example.mlir --emit all"), &emitted);
    }
}

#[test]
fn bad_usage_exits_2() {
    for command in [
        "ch01",
        "ch01 example.mlir --emit affine",
        "ch03 example.mlir -O2",
        "ch04 example.mlir -O4",
        "ch04 example.mlir -o out",
        "ch05 example.mlir --no-such-flag",
    ] {
        let outcome = Shell::new().run(command);
        assert_eq!((outcome.status, &*outcome.stdout), (2, ""), "`{command}`");
    }
}

#[test]
fn opt_has_only_the_passes_written_so_far() {
    let shell = Shell::new();
    let outcome = shell.run("ch01 opt example.mlir --convert-mg-to-affine");
    assert_eq!(outcome.status, 1);
    assert_contains(&outcome.stderr, "Unknown command line argument '--convert-mg-to-affine'");
    assert_contains(&shell.stdout("ch02 opt --help"), "--convert-mg-to-affine");
    assert_contains(&shell.stdout("ch01 opt --show-dialects"), ",mg,");
}

#[test]
fn an_output_file_is_replaced_only_on_success() {
    for command in ["ch02", "ch05 --emit llvm", "ch02 opt --convert-mg-to-affine"] {
        let shell = Shell::new();
        shell.write("out", "precious");
        fs::set_permissions(shell.path("out"), PermissionsExt::from_mode(0o640)).unwrap();
        shell.fails(&format!("{command} {REJECTED} -o out"), "same shape");
        shell.fails(&format!("{command} missing.mlir -o out"), "missing.mlir");
        assert_eq!(shell.read("out"), "precious");

        assert_eq!(shell.stdout(&format!("ln -s out link; {command} example.mlir -o link")), "");
        assert_eq!(shell.read("out"), shell.stdout(&format!("{command} example.mlir")));
        assert_eq!(fs::metadata(shell.path("out")).unwrap().permissions().mode() & 0o777, 0o640);
        assert_lacks(&shell.stdout("ls -A"), ".tmp");
    }
}

#[test]
fn an_output_that_cannot_be_written_is_an_error() {
    let shell = Shell::new();
    shell.fails("ch01 example.mlir -o nowhere/out", "cannot write nowhere/out: No such file");
    shell.fails("mkdir folder; ch01 example.mlir -o folder", "cannot write folder");
    if cfg!(target_os = "linux") {
        shell.fails("ch01 example.mlir > /dev/full", "No space left");
        shell.fails("ch05 example.mlir > /dev/full", "cannot write to standard output");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let shell = Shell::new();
    let line =
        "%c = mg.constant dense<1.0> : tensor<1000x1000xf64>\n mg.print %c : tensor<1000x1000xf64>";
    shell.write("big.mlir", format!("func.func @main() {{ {line}\n return }}"));
    let functions: String =
        (0..5_000).map(|i| format!("func.func @f{i}() {{ return }}\n")).collect();
    shell.write("long.mlir", functions);
    for command in ["ch05 big.mlir", "ch01 long.mlir", "ch01 opt long.mlir", "ch01 opt --help"] {
        assert_eq!(shell.stdout(&format!("{command} | head -n 1")).lines().count(), 1);
    }
}

#[test]
fn every_level_gives_the_same_answer() {
    for level in 0..=3 {
        let stdout = Shell::new().stdout(&format!("ch04 example.mlir -O{level}"));
        assert_eq!(Example::data(&stdout), "[[6,8],[10,12]]");
    }
}
