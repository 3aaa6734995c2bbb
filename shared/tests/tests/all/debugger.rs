//! `-g`, as gdb sees it.

use crate::support::{Shell, assert_contains, assert_lacks, skip};

const MG: &str = "\
func.func @twice(%x: tensor<2xf32>) -> tensor<2xf32> {
  %twice = mg.add %x, %x : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
  mg.print %twice : tensor<2xf32>
  return %twice : tensor<2xf32>
}
func.func @main() {
  %x = mg.constant dense<[1.5, 2.5]> : tensor<2xf32>
  %y = call @twice(%x) : (tensor<2xf32>) -> tensor<2xf32>
  mg.print %y : tensor<2xf32>
  return
}
";

const BRIL: &str = "\
@twice(x: int): int {
  y: int = add x x;
  print y;
  ret y;
}
@main(n: int) {
  print n;
  m: int = call @twice n;
  print m;
}
";

const TOY: &str = "\
def twice(x) {
  var y = x + x;
  print(y);
  return y;
}
def main() {
  var x = [1, 2]; for i in 0..2 {
    x = twice(x);
    print(x);
  }
  print(x * x);
}
";

/// A folder with the two programs, unless gdb is missing.
fn shell() -> Option<Shell> {
    let shell = Shell::new();
    if shell.run("command -v gdb").status != 0 {
        skip("gdb is missing");
        return None;
    }
    shell.write("f.mlir", MG).write("f.bril", BRIL);
    Some(shell)
}

/// What gdb prints for some commands. It starts in another folder than the compiler did.
fn gdb(shell: &Shell, program: &str, commands: &[&str]) -> String {
    let commands: String = commands.iter().map(|it| format!(" -ex '{it}'")).collect();
    let gdb = "gdb -nx -batch -ex 'set breakpoint pending on' -ex 'set print address off'";
    shell.run(&format!("mkdir -p away && cd away && {gdb}{commands} --args {program} 2>&1")).stdout
}

/// The frames of a backtrace, as in `main () at f.mlir:8`.
fn frames(session: &str) -> Vec<&str> {
    session
        .lines()
        .filter_map(|line| Some(line.strip_prefix('#')?.split_once(' ')?.1.trim()))
        .collect()
}

/// The numbers of the source lines that gdb has shown.
fn lines(session: &str) -> Vec<usize> {
    session.lines().filter_map(|line| line.split_once('\t')?.0.parse().ok()).collect()
}

#[test]
fn an_executable_stops_at_a_line_and_shows_its_callers() {
    let Some(shell) = shell() else { return };
    for chapter in ["ch06", "ch07", "ch08"] {
        shell.stdout(&format!("{chapter} f.mlir -g -O0 --emit exe -o f"));
        let session = gdb(&shell, "../f", &["break f.mlir:3", "run", "bt", "list 9,9"]);
        assert_eq!(frames(&session), ["twice () at f.mlir:3", "main () at f.mlir:8"], "{session}");
        assert_contains(&session, "9\t  mg.print %y");
    }
}

#[test]
fn a_function_that_lines_share_belongs_to_none_of_them() {
    let Some(shell) = shell() else { return };
    shell.stdout("ch08 f.mlir -g -O0 --emit exe -o f");
    let session = gdb(&shell, "../f", &["break f.mlir:2", "run", "step", "step", "bt"]);
    assert_eq!(lines(&session), [2, 3, 4], "{session}");
}

#[test]
fn a_long_function_keeps_its_lines_when_it_is_split() {
    let Some(shell) = shell() else { return };
    let prints = "mg.print %x : tensor<f32>\n".repeat(500);
    let constant = "%x = mg.constant dense<1.0> : tensor<f32>";
    shell.write("f.mlir", format!("func.func @main() {{\n{constant}\n{prints}return }}"));
    shell.stdout("ch06 f.mlir -g -O0 --emit exe -o f");
    let session = gdb(&shell, "../f", &["break f.mlir:400", "run >/dev/null", "bt 1"]);
    let frame = frames(&session).concat();
    assert!(frame.starts_with("mg.part") && frame.ends_with("f.mlir:400"), "{session}");
}

#[test]
fn optimized_code_keeps_its_lines() {
    let Some(shell) = shell() else { return };
    shell.stdout("ch06 f.mlir -g --emit exe -o f");
    let session = gdb(&shell, "../f", &["break f.mlir:3", "run", "bt"]);
    assert_eq!(frames(&session), ["twice () at f.mlir:3", "main () at f.mlir:8"], "{session}");
}

#[test]
fn step_enters_a_call_and_next_passes_over_it() {
    let Some(shell) = shell() else { return };
    shell.stdout("ch11 f.bril -g -O0 --emit exe -o f");
    let visit =
        |command| lines(&gdb(&shell, "../f 3", &["break main", "run", command, command, command]));
    // Some CPUs stop at the head of a function too.
    assert!(matches!(visit("step")[..], [7, 8, 1, 2] | [7, 8, 2, 3]));
    assert_eq!(visit("next")[..3], [7, 8, 9]);
}

#[test]
fn gdb_steps_through_toy() {
    let Some(shell) = shell() else { return };
    shell.write("f.toy", TOY).stdout("ch12 f.toy -g -O0 --emit exe -o f");
    let session = gdb(&shell, "../f", &["break f.toy:3", "run", "bt"]);
    assert_eq!(frames(&session), ["twice () at f.toy:3", "main () at f.toy:8"], "{session}");

    let session = gdb(&shell, "../f", &[&["break main", "run"][..], &["next"; 16]].concat());
    let mut visited = lines(&session);
    assert_eq!(visited[..3], [7, 8, 9], "{session}");
    visited.retain(|&line| line > 8);
    assert_eq!(visited, [9, 9, 11, 12], "{session}");
}

#[test]
fn a_function_has_the_name_that_the_program_gave_it() {
    let Some(shell) = shell() else { return };
    for (chapter, file, words) in [("ch06", "f.mlir", ""), ("ch11", "f.bril", "3")] {
        shell.stdout(&format!("{chapter} {file} -g -O0 --emit exe -o f"));
        let session = gdb(&shell, &format!("../f {words}"), &["break twice", "run", "bt"]);
        let frames = frames(&session);
        assert_eq!(frames.len(), 2, "{session}");
        assert_contains(frames[0], &format!("twice () at {file}:"));
        assert_eq!(frames[1], format!("main () at {file}:8"));
    }
}

#[test]
fn a_library_and_an_object_file_have_lines() {
    let Some(shell) = shell() else { return };
    shell.write("caller.c", "void _mlir_ciface_main(void); int main() { _mlir_ciface_main(); }");
    for (product, file) in [("shared", "libf.so"), ("object", "f.o")] {
        shell.stdout(&format!("ch06 f.mlir -g -O0 --emit {product} -o {file}"));
        shell.stdout(&format!("cc caller.c $PWD/{file} -lm -pthread -o caller"));
        let session = gdb(&shell, "../caller", &["break f.mlir:3", "run", "bt 2"]);
        assert_eq!(frames(&session), ["twice () at f.mlir:3", "main () at f.mlir:8"], "{session}");
    }
}

#[test]
fn a_run_in_memory_has_lines() {
    let Some(shell) = shell() else { return };
    for (chapter, file, words) in
        [("ch04", "f.mlir", ""), ("ch06", "f.mlir", ""), ("ch11", "f.bril", "3")]
    {
        let run = format!("../.bin/cargo run -p {chapter} -- -g -O0 ../{file} {words}");
        let session = gdb(&shell, &run, &[&format!("break {file}:3"), "run", "bt 2"]);
        let expected = [format!("twice () at ../{file}:3"), format!("main () at ../{file}:8")];
        assert_eq!(frames(&session), expected, "{session}");
    }
}

#[test]
fn a_compiler_of_ones_own_has_lines() {
    let Some(shell) = shell() else { return };
    shell.stdout("cargo run -p own-dialect -- book/own-dialect/night.mlir -g -O0 --emit exe -o f");
    let session = gdb(&shell, "../f", &["break earlier", "run", "next", "bt"]);
    let file = "book/own-dialect/night.mlir";
    let expected = [format!("earlier () at {file}:4"), format!("main () at {file}:13")];
    assert_eq!(frames(&session), expected, "{session}");
}

#[test]
fn an_op_may_come_from_another_file_or_from_none() {
    let Some(shell) = shell() else { return };
    let text = MG.replace(
        "%twice : tensor<2xf32>\n  return",
        "%twice : tensor<2xf32> loc(\"f.bril\":3:1)\n  return",
    );
    shell.write(
        "f.mlir",
        text.replace(
            "-> tensor<2xf32>\n  mg.print %y",
            "-> tensor<2xf32> loc(unknown)\n  mg.print %y",
        ),
    );
    shell.stdout("ch06 f.mlir -g -O0 --emit exe -o f");
    let session = gdb(&shell, "../f", &["break f.bril:3", "run", "bt 1"]);
    assert_eq!(frames(&session), ["twice () at f.bril:3"], "{session}");
}

#[test]
fn llvm_ir_has_metadata_only_with_the_flag() {
    let shell = Shell::new();
    let described = shell.stdout("ch04 example.mlir --emit llvm-ir -g");
    assert_contains(&described, "!DISubprogram(name: \"add_and_print\"");
    assert_contains(&described, "!DILocation(line: 4, column: 10");
    assert_lacks(&shell.stdout("ch04 example.mlir --emit llvm-ir"), "!DI");
    assert_lacks(&shell.stdout("ch06 example.mlir --emit asm"), ".debug_line");
}

#[test]
fn results_stay_the_same() {
    let shell = Shell::new();
    for command in [
        "ch05 shared/examples/programs/calls.mlir | grep -v base@",
        "ch09 shared/examples/onnx/add.onnx --random-inputs",
        "ch10 --example lenet --threads 2",
        "ch11 shared/examples/bril/gcd.bril 12 18",
    ] {
        let with_flag = command.replacen(' ', " -g ", 1);
        assert_eq!(shell.stdout(&with_flag), shell.stdout(command), "{command}");
    }
}
