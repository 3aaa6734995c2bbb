//! `--input` as people type it, and as spreadsheets and numpy write it.

use indoc::indoc;

use crate::support::{Example, Shell, assert_contains, python};

/// A shell whose `same.mlir` returns its argument.
fn returning(r#type: &str) -> Shell {
    let (shell, r#type) = (Shell::new(), format!("tensor<{type}>"));
    let program = format!("func.func @main(%x: {type}) -> {type} {{ return %x : {type} }}");
    shell.write("same.mlir", program);
    shell
}

/// An input must give some numbers, or fail for some cause.
#[track_caller]
fn check(shell: &Shell, input: &str, expected: Result<&str, &str>) {
    let command = format!("ch06 same.mlir -O0 --input='{input}'");
    match expected {
        Ok(numbers) => {
            let outcome = shell.run(&command);
            assert_eq!(Example::data(&outcome.stdout), numbers, "`{command}`: {outcome:#?}");
        }
        Err(cause) => _ = shell.fails(&command, cause),
    }
}

#[test]
fn typed_numbers() {
    for (r#type, input, expected) in [
        ("?xf32", "(1,2,3)", Ok("[1,2,3]")),
        ("?xf32", "(1,)", Ok("[1]")),
        ("?xf32", "{1, 2}", Ok("[1,2]")),
        ("?xf32", "1;2", Ok("[1,2]")),
        ("?xf32", "1.5; 2.5;", Ok("[1.5,2.5]")),
        ("?xf32", "\u{2212}1.5e\u{2212}1 2", Ok("[-0.15,2]")),
        ("?xf32", "1\n2\n3\n", Ok("[1,2,3]")),
        ("?xf32", "1\t2", Ok("[1,2]")),
        ("?xf32", "[1 2 3\n 4 5]", Ok("[1,2,3,4,5]")),
        ("?xf32", "1, 2,\r\n3, 4", Ok("[1,2,3,4]")),
        ("?x?xf32", "[1 2; 3 4]", Ok("[[1,2],[3,4]]")),
        ("?x?xf32", "[1,2;3,4]", Ok("[[1,2],[3,4]]")),
        ("?x?xf32", "1,2\n3,4", Ok("[[1,2],[3,4]]")),
        ("?x?xf32", "((1, 2), (3, 4))", Ok("[[1,2],[3,4]]")),
        ("?x?xf32", "[[1. 2.]\n [3. 4.]]", Ok("[[1,2],[3,4]]")),
        ("?x?xf32", "[[1, 2] [3, 4]]", Ok("[[1,2],[3,4]]")),
        ("2x2xf32", "1,2;3,4", Ok("[[1,2],[3,4]]")),
        ("?xf32", "1,5 2,5", Err("mixes separators")),
        ("4xf32", "[1,5 2,5]", Err("mixes separators")),
        ("?xf32", "1,000 2,000", Err("ambiguous")),
        ("?xf32", "1,000", Err("ambiguous")),
        ("?xf32", "1,5;2,5", Err("decimal marks")),
        ("?xf32", "1,5\n2,5", Err("decimal marks")),
        ("?x?xf32", "[1 2; 3]", Err("rows of 2 and of 1")),
        ("3x2xf32", "[1 2 3; 4 5 6]", Err("2 rows of 3")),
        ("?xf32", "1;;2", Err("without a number before it")),
    ] {
        check(&returning(r#type), input, expected);
    }
}

#[test]
fn a_table_as_any_program_saves_it() {
    let shell = returning("?x?xf64");
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let mut files: Vec<Vec<u8>> = [
        "1.5,-2\n3,4000\n",
        "\u{feff}1.5,-2\r\n3,4000",
        "1.5, -2\r3, 4000\r\r",
        "1.5 \u{2212}2\n\n  3   4e3\n",
        "1.5\t-2\n3\t4000\n",
        "\"1.5\",\"-2\"\n\"3\",\"4,000\"\n",
        "1,5;-2\n3;4000\n",
        "sep=;\n1,50;-2,00\n3,00;4.000,00\n",
        "1,5\t-2\n3\t4\u{202f}000\n",
        "\"1,5\",-2\n3,4000\n",
        "1.5;-2;\n3;4000;\n;;\n",
        ",,\n,1.5,-2\n,3,4000\n",
        "# made by hand\n1.5,-2\n3,4000\n# the end\n",
        "Results for 2024,\n,\nx,\"y, in m\"\n1.5,-2\n3,4000\n",
        "[[1.5, -2],\n [3, 4000]]\n",
    ]
    .map(Into::into)
    .into();
    files.push(utf16("\u{feff}1.5\t-2\r\n3\t4000\r\n"));
    files.push(b"H\xf6he;Breite\n1,5;-2\n3;4000\n".into());
    for (index, file) in files.iter().enumerate() {
        let name = format!("{index}.{}", ["csv", "txt", "CSV"][index % 3]);
        check(shell.write(&name, file), &name, Ok("[[1.5,-2],[3,4000]]"));
    }
    let note = shell.write("x.csv", "x,y\n1,2\n").run("ch06 same.mlir --input x.csv").stderr;
    assert_eq!(note, "note: took line 1 of x.csv for headings\n");
}

#[test]
fn a_table_takes_the_arguments_shape() {
    for (r#type, file, expected) in [
        ("?xf32", "1\n2\n", Ok("[1,2]")),
        ("?xf32", "1,2\n", Ok("[1,2]")),
        ("f32", "7\n", Ok("7")),
        ("?x?xf32", "1\n2\n", Ok("[[1],[2]]")),
        ("1x?x?x1xf32", "1,2\n3,4\n", Ok("[[[[1],[2]],[[3],[4]]]]")),
        ("?x2x2xf32", "1,2,3,4\n5,6,7,8\n", Ok("[[[1,2],[3,4]],[[5,6],[7,8]]]")),
        ("3x2xf32", "1,2,3\n4,5,6\n", Err("has 2 rows of 3 numbers")),
        ("?xf32", "1,5\n2,5\n", Err("if its commas are decimal marks")),
    ] {
        check(returning(r#type).write("x.csv", file), "x.csv", expected);
    }
}

#[test]
fn what_is_unclear_in_a_table_is_refused_with_its_place() {
    let shell = returning("?x?xf32");
    for (file, cause) in [
        ("", "is empty"),
        ("x,y\n", "no line that starts with a number"),
        ("a,1,2\nb,3,4\n", "if its first column is labels"),
        ("1,2\n\n3\n", "only 1 of 2 columns on line 3"),
        ("1,2,3\n4,,6\n", "empty cell on line 2, in column 2"),
        ("x,y\n1,\n2,\n", "empty cell on line 2, in column 2"),
        ("1,2\n,\n3,4\n", "empty cell on line 2"),
        (",0,1\n0,5,6\n", "empty cell on line 1, in column 1"),
        ("1,2\n3,five\n", "on line 2, in column 2: `five` is not a value of f32"),
        ("1,2\n#N/A,4\n", "`#N/A` is not a value"),
        ("#DIV/0!\n1\n", "`#DIV/0!` is not a value"),
        ("NA\n1\n", "`NA` is not a value"),
        ("l,2\n3,4\n", "both words and numbers on line 1"),
        ("1,5 2,5\n", "mixes commas and spaces"),
        ("1,000\n2,500\n", "`1,000` on line 1, which is ambiguous"),
        ("1,234;5\n", "`1,234` on line 1, in column 1, which is ambiguous"),
        ("1.234;5\n", "`1.234` on line 1, in column 1, which is ambiguous"),
        ("1.5;2,5\n", "both a decimal point and a decimal comma"),
        ("PK\x03\x04", "is not text"),
    ] {
        check(shell.write("x.csv", file), "x.csv", Err(cause));
    }
}

#[test]
fn what_numpy_saves_as_text_comes_back_exactly() {
    let Some(python) = python() else { return };
    let script = indoc! {"
        import numpy as np, subprocess, sys
        dice = np.random.default_rng(0)
        x = {'f64': np.append(dice.normal(size=9), [np.nan, -np.inf, 1e-300]),
             'i32': dice.integers(-2**31, 2**31, 12).astype('i4'),
             'i1': dice.random(12) < 0.5}[sys.argv[1]].reshape(3, 4)
        for style in [{}, dict(delimiter=',', header='a,b,c,d', footer='end'),
                      dict(delimiter=';', header='a;b;c;d', comments=''),
                      dict(delimiter='\\t', newline='\\r\\n'), dict(delimiter=', ', fmt='%25.17g')]:
            np.savetxt('x.txt', x, **style)
            subprocess.run('cargo run -p ch10 -- same.mlir --input x.txt --output .'.split(), check=True)
            np.testing.assert_array_equal(np.load('output_0.npy'), x, strict=True)
    "};
    for element in ["f64", "i32", "i1"] {
        let shell = returning(&format!("?x?x{element}"));
        let command = format!("OPENBLAS_NUM_THREADS=1 '{}' save.py {element}", python.display());
        let outcome = shell.write("save.py", script).run(&command);
        assert_eq!(outcome.status, 0, "{outcome:#?}");
    }
}

#[test]
fn another_kind_of_file_gets_the_list_of_formats() {
    let shell = returning("?xf32");
    shell.write("x.png", b"\x89PNG\r\n").write("x.xlsx", "PK\x03\x04");
    for name in ["x.png", "x.xlsx", "missing.png"] {
        let said =
            shell.fails(&format!("ch06 same.mlir --input {name}"), ".npy, .csv or .txt").stderr;
        assert!(!said.contains(".bin"), "{said}");
    }
}

#[test]
fn a_tosa_i8_is_signed_in_every_form() {
    let shell = returning("2xi8");
    shell.write("x.csv", "-1,-128\n").stdout("ch10 same.mlir --input x.csv --output .");
    let file = std::fs::read(shell.path("output_0.npy")).unwrap();
    assert_contains(&String::from_utf8_lossy(&file), "'descr': '|i1'");
    assert!(file.ends_with(&[0xff, 0x80]));
    assert_eq!(shell.stdout("ch10 same.mlir --input output_0.npy"), "[-1, -128]\n");
    shell.fails("ch10 same.mlir --input 1,200", "tensor<2xi8>, but");

    let constants = indoc! {r#"
        func.func @main() -> (tensor<2xi8>, tensor<1xui8>) {
          %s = "tosa.const"() {values = dense<[-1, -128]> : tensor<2xi8>} : () -> tensor<2xi8>
          %u = "tosa.const"() {values = dense<255> : tensor<1xui8>} : () -> tensor<1xui8>
          return %s, %u : tensor<2xi8>, tensor<1xui8>
        }"#};
    for command in ["ch10 f.mlir", "ch10 f.mlir --emit exe -o f && ./f"] {
        assert_eq!(
            Example::data(&shell.write("f.mlir", constants).stdout(command)),
            "[-1,-128][255]"
        );
    }
}

#[test]
fn a_bril_file_that_is_not_text_hears_nothing_of_mlir() {
    let said = Shell::new().write("f.bril", "@main {\n\x01}").run("ch11 f.bril").stderr;
    assert_eq!(said, "error: f.bril is not text: it has the control character 0x01 on line 2\n");
}
