//! `-p`

use ch11::syntax::Program;

use super::random::rounds;
use super::{count, generate, interpreter, shell_with};
use crate::support::assert_lacks;

#[test]
fn each_instruction_counts_and_no_label_or_fall_through_does() {
    for (program, expected) in [
        ("@main { }", 0),
        ("@main { .a: .b: nop; .c: }", 1),
        ("@main { jmp .a; nop; .a: ret; nop; }", 2),
        ("@main { call @f; call @f; } @f { nop; }", 4),
        ("@main: int { nop; }", 1),
        (
            "@main { x: int = const 1; u: int = undef; set y x; .a: y: int = get; z: int = id y; }",
            5,
        ),
    ] {
        let shell = shell_with(program);
        for command in ["ch11 -p p.bril", "ch11 p.bril -p --emit exe -o p && ./p"] {
            assert_eq!(count(&shell.run(command).stderr), expected, "{program}");
        }
    }
}

#[test]
fn in_mlir_each_op_counts() {
    let command = "ch11 p.bril --emit bril | ch11 - -p";
    assert_eq!(count(&shell_with("@main { nop; .a: nop; }").run(command).stderr), 4);
}

#[test]
fn a_program_that_fails_reports_no_count_and_one_without_the_flag_has_no_counter() {
    let shell = shell_with("@main(x: int) { y: int = div x x; }");
    for chapter in ["ch11", "ch13"] {
        assert_lacks(&shell.run(&format!("{chapter} p.bril -p 0")).stderr, "total_dyn_inst");
        assert_lacks(&shell.stdout(&format!("{chapter} p.bril --emit llvm-ir")), "bril_count");
    }
}

#[test]
fn the_counts_are_the_interpreters_before_and_after_optimizing() {
    let mut finished = 0;
    for seed in rounds(20) {
        let shell = shell_with(&generate::program(seed));
        let optimized = shell.stdout("ch13 p.bril --emit json");
        for (chapter, text) in [("ch11", shell.read("p.bril")), ("ch13", optimized)] {
            let run = interpreter::run(&Program::parse("p", &text).unwrap(), &[3, 5]);
            if run.failure.is_none() {
                let stderr = shell.run(&format!("{chapter} p.bril -O0 -p 3 5")).stderr;
                assert_eq!(count(&stderr), run.instructions, "{chapter}, seed {seed}");
                finished += 1;
            }
        }
    }
    assert!(finished > 10);
}
