//! `--input`, `--output` and the other flags of chapter 6, against files that numpy writes and reads.

use indoc::indoc;
use mountain_goat_driver::tensors::npy;
use mountain_goat_runtime::Tensor;

use crate::support::{Shell, assert_contains, python};

/// A shell in which `same TYPE FLAGS...` calls a function that returns its argument of that type.
fn same(shell: &Shell, r#type: &str, flags: &str) -> String {
    shell.write(
        "same.mlir",
        format!("func.func @main(%x: {type}) -> {type} {{ return %x : {type} }}"),
    );
    format!("ch06 same.mlir {flags}")
}

fn numpy(shell: &Shell, script: &str) -> Option<String> {
    let python = python()?;
    shell.write("script.py", format!("import numpy as np\n{script}"));
    Some(shell.stdout(&format!("'{}' script.py", python.display())))
}

#[test]
fn results_are_numpys_on_static_and_dynamic_shapes() {
    let shell = Shell::new();
    let write = "r = np.random.default_rng(1); np.save('a', r.normal(size=(5, 7))); np.save('b', r.normal(size=(7, 3)))";
    let Some(_) = numpy(&shell, write) else { return };
    for (a, b, c) in [("5x7", "7x3", "5x3"), ("?x?", "?x?", "?x?")] {
        shell.write(
            "f.mlir",
            format!(
                "!a = tensor<{a}xf64> !b = tensor<{b}xf64> !c = tensor<{c}xf64>
             func.func @f(%a: !a, %b: !b) -> (!c, !a) {{
               %c = mg.matmul %a, %b : !a, !b -> !c
               %e = mg.exp %a : !a -> !a
               return %c, %e : !c, !a
             }}"
            ),
        );
        let command = "ch06 f.mlir --entry f --input a.npy --input b.npy --output out/deep";
        assert_eq!(
            shell.stdout(&format!("rm -rf out; {command} && {command} --output-format bin")),
            ""
        );
        numpy(
            &shell,
            indoc! {"
            a, b = np.load('a.npy'), np.load('b.npy')
            for index, expected in enumerate([a @ b, np.exp(a)]):
                actual = np.load(f'out/deep/output_{index}.npy')
                np.testing.assert_allclose(actual, expected, atol=1e-13, strict=True)
                assert open(f'out/deep/output_{index}.bin', 'rb').read() == actual.tobytes()
        "},
        );
    }
}

#[test]
fn every_form_that_numpy_writes_is_read() {
    let shell = Shell::new();
    let Some(names) = numpy(
        &shell,
        indoc! {"
        for version in (1, 2, 3):
            for order in 'CF':
                for number, dtype in enumerate(['<f4', '>f4', '<f8', '>f8', '<f2']):
                    name = f'{version}{order}{number}.npy'
                    array = np.arange(-3, 9).reshape(2, 3, 2).astype(dtype, order=order)
                    np.lib.format.write_array(open(name, 'wb'), array, version=(version, 0))
                    print(name)
        for dtype in ('>i4', '<i8', 'u1', 'bool'):
            np.save(np.dtype(dtype).name, np.array([[0, 1, 1]], dtype))
    "},
    ) else {
        return;
    };
    for name in names.lines() {
        let outcome = shell.run(&same(&shell, "tensor<2x?x2xf32>", &format!("--input {name} -O0")));
        let expected = "[[[-3,-2],[-1,0],[1,2]],[[3,4],[5,6],[7,8]]]";
        assert_eq!(outcome.stdout.split_whitespace().collect::<String>(), expected, "{name}");
        let is_f32 = name.ends_with("0.npy") || name.ends_with("1.npy");
        assert_eq!(outcome.stderr.starts_with("note: converted"), !is_f32, "{outcome:?}");
    }
    for name in ["int32", "int64", "uint8", "bool"] {
        let tensor =
            npy::read(&std::fs::read(shell.path(&format!("{name}.npy"))).unwrap()).unwrap();
        shell.write("back.npy", npy::write(tensor.view()));
        numpy(
            &shell,
            &format!(
                "a = np.load('back.npy'); assert a.dtype.name == '{name}' and a.tolist() == [[0, 1, 1]]"
            ),
        );
    }
}

#[test]
fn scalars_and_empty_arrays_come_back_as_they_went() {
    let shell = Shell::new();
    for (r#type, array) in [
        ("tensor<f32>", "np.float32(2.5)"),
        ("i1", "np.bool_(True)"),
        ("tensor<?x3xf64>", "np.zeros((0, 3))"),
    ] {
        let Some(_) = numpy(&shell, &format!("np.save('x', {array})")) else { return };
        shell.stdout(&same(&shell, r#type, "--input x.npy --output out"));
        let compare = "np.testing.assert_array_equal";
        numpy(&shell, &format!("{compare}(np.load('out/output_0.npy'), {array}, strict=True)"));
    }
}

#[test]
fn a_file_that_does_not_fit_is_refused() {
    let shell = Shell::new();
    let good = npy::write(Tensor::from(vec![1.0_f32, 2.0]).view());
    let header =
        |text: &str| [b"\x93NUMPY\x01\0", &[text.len() as u8, 0][..], text.as_bytes()].concat();
    let claims = |descr, shape| {
        header(&format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}"))
    };
    let cases = [
        (vec![], "is empty"),
        (good[..9].to_vec(), "cut short in its header"),
        (good[..40].to_vec(), "cut short in its header"),
        (good[..good.len() - 1].to_vec(), "takes 8 bytes, and it holds 7"),
        ([&good[..], &[0]].concat(), "1 bytes more than"),
        (b"\x93NUMPY\x02\0\xff\xff\xff\xff{".to_vec(), "cut short in its header"),
        (b"\x93NUMPY\x09\0\0\0".to_vec(), "version 9"),
        (b"1,2\n".to_vec(), "is not a .npy file"),
        (b"PK\x03\x04".to_vec(), ".npz archive"),
        (claims("'<f4'", "(1000000000000,)"), "takes 4000000000000 bytes"),
        (claims("'<f4'", "(4611686018427387904, 4)"), "is cut short"),
        (claims("'<f4'", "(-1,)"), "damaged header"),
        (claims("'|O'", "(0,)"), "numpy type '|O'"),
        (claims("'<c8'", "(0,)"), "numpy type '<c8'"),
        (claims("'<f16'", "(0,)"), "floats of up to 64 bits"),
        (claims("[('a', '<f4')]", "(0,)"), "holds records"),
        (npy::write(Tensor::from(vec![1_i64, 2]).view()), "holds i64; convert it to f32 yourself"),
        (npy::write(Tensor::from(vec![1.0, 1e300]).view()), "element 1 is out of range for f32"),
        (npy::write(Tensor::scalar(1.0_f32).view()), "has the shape []"),
    ];
    let command = same(&shell, "tensor<?xf32>", "--input x.npy --output out");
    for (contents, cause) in cases {
        let stderr = shell.write("x.npy", contents).fails(&command, cause).stderr;
        assert_contains(&stderr, "argument 0 of @main is tensor<?xf32>, but x.npy ");
    }
    assert!(!shell.path("out").exists());
}

#[test]
fn numbers_and_raw_files_fill_an_argument_exactly() {
    let shell = Shell::new();
    shell.write("six.bin", Tensor::from_fn(&[6], |i| i as f32).unwrap().view().as_bytes());
    shell.write("odd.bin", [0; 7]);
    let accepted = [
        ("tensor<2x2xf32>", "1,2,3,4", "[[1, 2],\n [3, 4]]"),
        ("tensor<?x?xf64>", "[[1, 2.5], [3e30, -0]]", "[[1, 2.5],\n [3e30, -0]]"),
        ("tensor<?x1xf32>", "-1 nan -inf", "[[-1],\n [NaN],\n [-inf]]"),
        ("tensor<0x3xf32>", "[]", "[]"),
        ("tensor<f64>", "0.1", "0.1"),
        ("i64", "-9007199254740993", "-9007199254740993"),
        ("i1", "true", "true"),
        ("tensor<?x3xf32>", "six.bin", "[[0, 1, 2],\n [3, 4, 5]]"),
    ];
    for (r#type, input, printed) in accepted {
        assert_eq!(
            shell.stdout(&same(&shell, r#type, &format!("--input '{input}'"))).trim_end(),
            printed
        );
    }
    let refused = [
        ("tensor<2x2xf32>", "1,2,3", "has 3 numbers instead of 4"),
        ("tensor<2x2xf32>", "1,2,3,4,5", "has 5 numbers instead of 4"),
        ("tensor<2x2xf32>", "[1,2,3,4]", "has the shape [4]"),
        ("tensor<?x2xf32>", "1,2,3", "no multiple of 2"),
        ("tensor<?x?xf32>", "1,2,3,4", "does not tell the shape"),
        ("tensor<?x?xf32>", "[[1,2],[3]]", "lists of 2 and of 1"),
        ("tensor<?x?xf32>", "[[1],2]", "mixes numbers and lists"),
        ("tensor<?x?xf32>", "[1,2],[3,4]", "needs brackets"),
        ("tensor<?xf32>", "[1,2", "lacks a `]`"),
        ("tensor<?xf32>", "1,,2", "comma"),
        ("tensor<?xf32>", "1,two", "`two` is not a value of f32"),
        ("tensor<?xf32>", "1e39", "`1e39` is not a value of f32"),
        ("i32", "1.5", "`1.5` is not a value of i32"),
        ("tensor<4xf32>", "six.bin", "has 6 numbers instead of 4"),
        ("tensor<?xf32>", "odd.bin", "no whole number of 4-byte elements"),
        ("tensor<?xf32>", "missing.npy", "missing.npy cannot be read"),
    ];
    for (r#type, input, cause) in refused {
        shell.fails(&same(&shell, r#type, &format!("--input '{input}'")), cause);
    }
}

#[test]
fn the_entry_and_the_number_of_inputs_must_be_right() {
    let (shell, add) = (Shell::new(), "ch06 shared/examples/library/add.mlir");
    shell.fails(add, "there is no @main; the entry can be @add");
    shell.fails(&format!("{add} --entry sum --emit llvm"), "there is no @sum");
    shell
        .fails(&format!("{add} --entry add"), "needs 2 --input, but has 0; or use --random-inputs");
    shell.fails(
        &format!("{add} --entry add --input [[1]] --input [[1]] --input [[1]]"),
        "but has 3",
    );
    assert_contains(
        &shell.stdout(&format!("{add} --entry add --emit llvm")),
        "llvm.func @_mlir_ciface_add(",
    );
    for usage in [
        "--emit shared",
        "--seed 1",
        "--random-inputs --input 1",
        "--emit llvm --bench",
        "--emit shared -o a.h",
    ] {
        assert_eq!(shell.run(&format!("{add} --entry add {usage}")).status, 2, "{usage}");
    }
}

#[test]
fn random_inputs_depend_only_on_the_seed() {
    let shell = Shell::new();
    let random =
        |flags| shell.stdout(&same(&shell, "tensor<3xf32>", &format!("--random-inputs {flags}")));
    assert_eq!(random(""), random("--seed 0"));
    assert_eq!(random("--seed 1"), random("--seed 1"));
    assert_ne!(random("--seed 1"), random("--seed 2"));
    shell.fails(&same(&shell, "tensor<100000000000xf32>", "--random-inputs"), "not enough memory");
}

#[test]
fn a_failed_run_leaves_earlier_results_as_they_were() {
    let (shell, add) =
        (Shell::new(), "ch06 shared/examples/library/add.mlir --entry add --output out");
    shell.stdout("mkdir out; echo precious > out/output_0.npy");
    shell.fails(
        &format!("{add} --input [[1]] --input [[1,2]]"),
        "'mg.add' op needs operands of the same shape",
    );
    assert_eq!(shell.read("out/output_0.npy"), "precious\n");
}

#[test]
fn bench_reports_on_standard_error_and_prints_once() {
    let outcome = Shell::new().run("ch06 example.mlir --bench");
    assert_eq!((outcome.status, outcome.stdout.matches("Unranked").count()), (0, 1));
    for word in ["compile: ", "run: median ", "spread "] {
        assert_contains(&outcome.stderr, word);
    }
}
