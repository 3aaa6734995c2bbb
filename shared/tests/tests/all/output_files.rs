//! What a command may do to the files around it.

use indoc::indoc;

use crate::support::{Shell, assert_contains};

const ADD: &str = "ch06 add.mlir --entry add";
const TWO_RESULTS: &str = "func.func @main(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
    return %x, %x : tensor<?xf32>, tensor<?xf32>
}";

fn shell() -> Shell {
    let shell = Shell::new();
    shell.write("two.mlir", TWO_RESULTS).stdout(
        "cp shared/examples/{library/add.mlir,onnx/add.onnx,bril/gcd.bril} . && mkdir out tmp &&
         cp chapters/ch08/schedules/1-loops.mlir loops.mlir",
    );
    shell
}

/// Runs a command that must fail, and leave every file as it was.
#[track_caller]
fn refused(shell: &Shell, command: &str, cause: &str) {
    let list = "find . -type f -exec cksum {} + | sort; find . | sort";
    let before = shell.stdout(list);
    let outcome = shell.run(command);
    assert_ne!(outcome.status, 0, "`{command}`");
    assert_contains(&outcome.stderr, cause);
    assert_eq!(shell.stdout(list), before, "`{command}`");
}

#[test]
fn no_output_replaces_an_input_by_any_name() {
    let shell = shell();
    shell.stdout(
        "ln -s add.mlir soft; ln add.mlir hard; ln -s . here; cp add.mlir f.h
         ch06 two.mlir --input 1,2 --output out; ln -s out/output_1.npy x.npy",
    );
    for command in [
        "ch01 add.mlir -o add.mlir",
        "ch02 add.mlir -o out/../add.mlir",
        "ch03 add.mlir -o soft",
        "ch03 soft -o add.mlir",
        "ch05 add.mlir --emit html -o hard",
        "ch01 add.mlir -o here/here/add.mlir",
        "ch01 - -o add.mlir < add.mlir",
        "ch01 add.mlir -o /dev/fd/3 3< add.mlir",
        "ch01 opt add.mlir --cse -o add.mlir",
        "ch01 opt -o=soft < add.mlir",
        "ch08 opt add.mlir --transform-preload-library=transform-library-paths=loops.mlir -o loops.mlir",
        "ch06 add.mlir --entry add --emit shared -o add.mlir",
        "ch06 f.h --entry add --emit shared -o f.so",
        "ch06 two.mlir --input x.npy --output out",
        "ch08 add.mlir --schedule loops.mlir --emit llvm -o loops.mlir",
        "ch09 add.onnx --emit nn -o add.onnx",
        "ch09 add.onnx --input x.npy --input x.npy --emit nn -o x.npy",
        "ch11 gcd.bril --emit exe -o gcd.bril",
    ] {
        refused(&shell, command, " input");
    }
}

#[test]
fn a_header_replaces_only_a_header_of_the_compilers() {
    let shell = shell();
    shell.write("add.h", "int add(int, int);\n").write("add.so", "old");
    refused(&shell, &format!("{ADD} --emit shared -o add.so"), "did not write that header");

    shell.stdout(&format!("ch06 two.mlir --emit shared -o f.so && {ADD} --emit shared -o f.so"));
    assert_contains(&shell.read("f.h"), "add_into");
    shell.stdout("ln -s g.so g.h");
    refused(&shell, &format!("{ADD} --emit shared -o g.so"), "two outputs lead there");
}

#[test]
fn a_stream_that_the_shell_has_opened_is_not_emptied() {
    let shell = shell();
    let expected = format!("before\n{}", shell.stdout("ch01 add.mlir"));
    for output in ["/dev/stderr 2>>log", "/dev/stdout >>log", "/dev/fd/3 3>>log", "link 2>>log"] {
        shell.write("log", "before\n");
        shell.stdout(&format!("ln -sf /dev/stderr link; ch01 add.mlir -o {output}"));
        assert_eq!(shell.read("log"), expected, "{output}");
    }
}

#[test]
fn a_link_to_a_file_that_is_not_there_yet_stays_a_link() {
    let shell = shell();
    shell.stdout("ln -s out/new link; ch01 add.mlir -o link; test -L link");
    assert_contains(&shell.read("out/new"), "mg.add");
}

#[test]
fn results_are_replaced_together_or_not_at_all() {
    for (obstacle, cause) in [("mkdir", "it is a folder"), ("ln -s /dev/full", "No space left")] {
        let shell = shell();
        shell.write("out/output_0.npy", "precious").stdout(&format!("{obstacle} out/output_1.npy"));
        refused(&shell, "ch06 two.mlir --input 1,2 --output out", cause);
    }
}

/// While the third result waits for its pipe to be read, a folder takes the second one's place.
#[test]
fn a_rename_that_fails_takes_back_the_earlier_ones() {
    let shell = shell();
    let types = ["tensor<?xf32>"; 4].join(", ");
    shell.write("out/output_0.npy", "precious").write("x.bin", vec![0; 1 << 20]).write(
        "four.mlir",
        format!(
            "func.func @main(%x: tensor<?xf32>) -> ({types}) {{ return %x, %x, %x, %x : {types} }}"
        ),
    );
    let command = "mkfifo out/output_2.npy
        { mkdir -p out/output_3.npy/full; cat >/dev/null; } <out/output_2.npy &
        ch06 four.mlir --input x.bin --output out";
    shell.fails(command, "cannot write out/output_3.npy");
    assert_eq!(shell.read("out/output_0.npy"), "precious");
    assert_eq!(shell.stdout("ls -A out"), "output_0.npy\noutput_2.npy\noutput_3.npy\n");
}

#[test]
fn a_result_is_not_copied_to_be_written() {
    let program = indoc! {"
        func.func @main(%x: tensor<1x1xf32>) -> tensor<16384x8192xf32> {
          %y = mg.broadcast %x : tensor<1x1xf32> -> tensor<16384x8192xf32>
          return %y : tensor<16384x8192xf32>
        }"};
    // The result is 512 MiB, and the compiler's stack counts for 256.
    let command = "ulimit -d 1100000; ch08 f.mlir --input 1.5 --output out --threads 1
        wc -c <out/output_0.npy; tail -c 4 out/output_0.npy | od -An -tf4";
    let printed = shell().write("f.mlir", program).stdout(command);
    assert_eq!(printed.split_whitespace().collect::<Vec<_>>(), ["536871040", "1.5"]);
}

#[test]
fn a_run_leaves_no_file() {
    let places = "HOME=$PWD/tmp TMPDIR=$PWD/tmp JITDUMPDIR=$PWD/tmp";
    let runs = "ch04 example.mlir; ch08 two.mlir --input 1; ch11 gcd.bril 4 2";
    assert_eq!(
        shell().stdout(&format!("export {places}; {{ {runs}; }} >/dev/null; ls -A tmp")),
        ""
    );
}

#[test]
fn an_interrupted_link_leaves_no_file() {
    for (signal, status) in [("INT", 130), ("TERM", 143), ("HUP", 129)] {
        let shell = shell();
        let linker =
            format!("touch $TMPDIR/its-own; kill -{signal} $PPID; while kill -0 $PPID; do :; done");
        shell.write("linker.sh", linker);
        let link = format!("TMPDIR=$PWD/tmp CC='sh linker.sh' {ADD} --emit shared -o out/add.so");
        let outcome = shell.run(&format!("{link}; echo $?; find tmp out -mindepth 1"));
        assert_eq!(outcome.stdout, format!("{status}\n"), "{outcome:#?}");
    }
}
