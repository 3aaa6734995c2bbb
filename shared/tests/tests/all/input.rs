//! Input as people bring it. `Shell` fails any test in which a command ends in a signal or a panic.

use std::fs::File;

use mountain_goat_driver::{MAX_FILE_SIZE, MAX_NESTING};

use crate::support::{Example, Shell, assert_contains, assert_lacks, emit};

/// The two ways in which a file is read.
const READERS: [&str; 2] = ["ch05", "ch05 opt"];

fn example() -> String {
    Example::read("example.mlir").text
}

#[track_caller]
fn assert_refused(contents: impl AsRef<[u8]>, cause: &str) {
    let shell = Shell::new();
    shell.write("f.mlir", contents);
    for reader in READERS {
        shell.fails(&format!("{reader} f.mlir"), cause);
    }
}

#[test]
fn other_forms_of_a_file_give_the_same_result() {
    let (shell, text) = (Shell::new(), example());
    let marked = format!("\u{feff}// größer, 山羊 🐐\n{text}");
    let windows = marked.replace('\n', "\r\n");
    shell.stdout("ch01 opt example.mlir --mlir-print-op-generic -o generic.mlir");
    shell.stdout("ch01 opt example.mlir --emit-bytecode -o bytecode.mlirbc");
    let forms: [(&str, Vec<u8>); 9] = [
        ("mark.mlir", marked.clone().into()),
        ("crlf.mlir", text.replace('\n', "\r\n").into()),
        ("cr.mlir", text.replace('\n', "\r").into()),
        ("utf16le.mlir", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("utf16be.mlir", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("utf32.mlir", marked.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect()),
        ("latin1.mlir", [b"// caf\xe9\n", text.as_bytes()].concat()),
        ("Ziege 山羊.mlir", text.trim_end().into()),
        ("module.mlir", format!("module {{\n{text}}}").into()),
    ];
    for (name, contents) in &forms {
        shell.write(name, contents);
    }
    let clean = shell.stdout("ch05 opt example.mlir");
    for name in forms.map(|(name, _)| name).into_iter().chain(["generic.mlir", "bytecode.mlirbc"]) {
        assert_eq!(Example::data(&shell.stdout(&format!("ch05 '{name}'"))), "[[6,8],[10,12]]");
        assert_eq!(shell.stdout(&format!("ch05 opt - < '{name}'")), clean, "{name}");
    }
}

#[test]
fn the_caret_is_under_the_op_whatever_comes_before() {
    let shell = Shell::new();
    shell.write("é: 1:2: ü.mlir", "\u{feff}func.func @\"山羊\"() {\tmg.oops }\r\n");
    let stderr = shell.fails("ch01 'é: 1:2: ü.mlir'", "mg.oops").stderr;
    assert_contains(&stderr, "func.func @\"山羊\"() {\tmg.oops }\n                     \t^\n");

    let failing = Example::read("shared/examples/rejected/wrong-cast.mlir").text;
    let stderr = shell.write("a: b.mlir", failing).fails("ch04 'a: b.mlir'", "tensor.cast").stderr;
    assert!(
        stderr.starts_with("a: b.mlir:7:12: error: ") && stderr.ends_with("\n           ^\n"),
        "{stderr}"
    );
}

#[test]
fn what_is_not_a_program_is_named() {
    assert_refused("", "f.mlir is empty");
    assert_refused("\u{feff} \r\n", "f.mlir is empty");
    assert_refused(b"\x7fELF\x02\x01\x01\0\0\0", "neither MLIR text nor bytecode");
    assert_refused(b"f\0u\0n\0c\0", "UTF-16 without a byte-order mark");
    assert_refused(b"\xff\xfef\0u", "not valid UTF-16");
    for reader in READERS {
        Shell::new().fails(&format!("{reader} book"), "cannot read book: it is a folder");
        Shell::new()
            .fails(&format!("{reader} nothing.mlir"), "cannot read nothing.mlir: No such file");
        Shell::new().fails(&format!("{reader} -"), "<stdin> is empty");
    }
}

#[test]
fn damaged_bytecode_is_an_error() {
    let shell = Shell::new().expecting_upstream_to_crash();
    shell.stdout("ch01 opt example.mlir --emit-bytecode -o good.mlirbc");
    let good = std::fs::read(shell.path("good.mlirbc")).unwrap();
    let mut refused = 0;
    for at in (5..good.len()).step_by(11) {
        assert_eq!(shell.write("cut", &good[..at]).run("ch05 cut").status, 1);
        let mut flipped = good.clone();
        flipped[at] ^= 0xf1;
        // A changed number or name can still be a program.
        let outcome = shell.write("flipped", flipped).run("ch05 flipped");
        assert!(outcome.status == 0 || outcome.stderr.contains("error: "), "{outcome:#?}");
        refused += outcome.status;
    }
    assert!(refused > 0);
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    let shell = Shell::new();
    File::create(shell.path("huge.mlir")).unwrap().set_len(MAX_FILE_SIZE as u64 + 1).unwrap();
    for reader in READERS {
        shell.fails(&format!("{reader} huge.mlir"), "larger than the limit of 256 MiB");
        shell.fails(&format!("{reader} /dev/zero"), "larger than the limit of 256 MiB");
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let with_attribute =
        |value: &str| format!("func.func @main() attributes {{a = {value}}} {{ return }}");
    let brackets = |depth| with_attribute(&("[".repeat(depth) + &"]".repeat(depth)));
    assert_eq!(Shell::new().write("f.mlir", brackets(MAX_NESTING - 1)).stdout("ch05 f.mlir"), "");

    let too_deep = "nests deeper than the limit of 256 levels";
    assert_refused(brackets(MAX_NESTING), too_deep);
    assert_refused(brackets(100_000), too_deep);
    assert_refused("module {".repeat(100_000), too_deep);
    assert_refused(with_attribute(&"tuple<".repeat(100_000)), too_deep);
    assert_refused(with_attribute(&"(() -> ".repeat(100_000)), too_deep);

    let aliases = |count, body: fn(usize) -> String| {
        let definitions: String =
            (0..count).map(|i| format!("#a{} = {}\n", i + 1, body(i))).collect();
        format!("#a0 = 1\n{definitions}{}", with_attribute(&format!("#a{count}")))
    };
    assert_refused(aliases(100_000, |i| format!("[#a{i}]")), too_deep);
    assert_refused(aliases(60, |i| format!("[#a{i}, #a{i}]")), "stands for more than the limit");
}

#[test]
fn brackets_in_comments_and_strings_do_not_nest() {
    let many = "[".repeat(1_000);
    let program =
        format!("// {many}\nfunc.func @main() attributes {{a = \"\\\"{many}\"}} {{ return }}");
    assert_eq!(Shell::new().write("f.mlir", program).stdout("ch05 f.mlir"), "");
}

#[test]
fn recursion_without_brackets_is_an_error_too() {
    let shell = Shell::new().expecting_upstream_to_crash();
    shell.write("f.mlir", format!("#map = affine_map<(i) -> ({}i)>", "-".repeat(8_000_000)));
    for reader in READERS {
        shell.fails(&format!("{reader} f.mlir"), "nests too deeply");
    }
}

#[test]
fn folding_stops_at_its_limit_and_never_expands_a_splat() {
    let canonical = |elements: String, sizes: String| {
        let t = format!("tensor<{sizes}xf32>");
        let program = format!(
            "func.func @f() -> {t} {{ %c = mg.constant dense<{elements}> : {t}
             %sum = mg.add %c, %c : {t}, {t} -> {t}  return %sum : {t} }}"
        );
        emit(&ch02::chapter(), &program, "canonical").unwrap()
    };
    let counting = |count: usize| {
        canonical(
            format!("{:?}", (0..count).map(|i| i as f32).collect::<Vec<_>>()),
            count.to_string(),
        )
    };
    assert_lacks(&counting(mg::MAX_FOLDED_ELEMENTS), "mg.add");
    assert_contains(&counting(mg::MAX_FOLDED_ELEMENTS + 1), "mg.add");
    assert_contains(&canonical("1.0".into(), "1000000x1000000".into()), "dense<2.000000e+00>");
}

#[test]
fn what_no_chapter_can_lower_is_named() {
    let in_main = |body: &str| format!("func.func @main() {{ {body}\n return }}");
    let constant = |t: &str| in_main(&format!("%c = mg.constant dense<1.0> : tensor<{t}>"));
    let cases = [
        (constant(&format!("{}f64", "1x".repeat(mg::MAX_RANK + 1))), "the limit is 32"),
        (constant("4294967296x4294967296xf64"), "its size in bytes overflows"),
        (constant("2xf64, \"sparse\""), "a program has only"),
        (in_main("%c = arith.constant 1.0 : f16"), "uses f16"),
        (in_main("%c = arith.constant dense<1> : tensor<2xi32>"), "uses tensor<2xi32>"),
        (in_main("%c = arith.constant dense<1.0> : tensor<99999x99999xf32>"), "use mg.constant"),
        (
            in_main(
                "%c = arith.constant dense<1.0> : tensor<2xf32> %d = arith.negf %c : tensor<2xf32>",
            ),
            "use an mg op",
        ),
        (in_main("%m = memref.alloc() : memref<2xf32>"), "'memref.alloc' op cannot be lowered"),
        (in_main("call @main() : () -> ()"), "@main -> @main"),
        (in_main("return ^unreachable:"), "a program has no branches"),
        ("module { module {} }".to_owned(), "holds only `func.func`"),
        ("func.func @free() { return }".to_owned(), "cannot be named @free"),
        ("func.func private @main()".to_owned(), "@main has no body"),
        (
            "func.func @main() -> f32 { %c = arith.constant 1.0 : f32 return %c : f32 }".to_owned(),
            "@main returns f32",
        ),
    ];
    for (program, cause) in cases {
        Shell::new().write("f.mlir", program).fails("ch04 f.mlir", cause);
    }
}

#[test]
fn attributes_that_would_steer_the_lowering_are_refused() {
    let shell = Shell::new();
    let with =
        |attribute| example().replace(") {\n", &format!(") attributes {{{attribute}}} {{\n"));
    for attribute in [
        "() attributes {llvm.bareptr}",
        "() attributes {passthrough = [\"naked\"]}",
        "(%x: f64 {llvm.inreg})",
    ] {
        let program = format!("func.func @f{attribute} {{ return }}");
        shell.write("f.mlir", program).fails("ch05 f.mlir", "it would change the lowering");
    }
    for attribute in ["llvm.emit_c_interface", "note = \"harmless\""] {
        let stdout = shell.write("f.mlir", with(attribute)).stdout("ch05 f.mlir");
        assert_eq!(Example::data(&stdout), "[[6,8],[10,12]]");
    }
}
