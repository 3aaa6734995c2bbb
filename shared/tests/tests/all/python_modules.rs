//! `--emit python`.

use indoc::{formatdoc, indoc};

use crate::support::{Shell, python};

const ADD: &str = "ch06 shared/examples/library/add.mlir --entry add";

/// Runs a script that has numpy, the module `m`, and `refuses(kind, cause, call)`.
pub fn check(shell: &Shell, script: &str) {
    let Some(python) = python() else { return };
    let script = formatdoc! {"
        import numpy as np
        import m

        def refuses(kind, cause, call):
            try:
                call()
            except kind as error:
                assert cause in str(error), error
            else:
                raise AssertionError(cause)

        {script}
        print('done')
    "};
    let command = format!("OPENBLAS_NUM_THREADS=1 '{}' -B -W error check.py", python.display());
    assert_eq!(shell.write("check.py", script).stdout(&command), "done\n");
}

fn with_module(command: &str) -> Shell {
    let shell = Shell::new();
    shell.stdout(&format!("{command} --emit python -o m.py"));
    shell
}

#[test]
fn arrays_may_have_any_layout() {
    let script = indoc! {"
        x = np.arange(12, dtype=np.float32).reshape(3, 4)
        unaligned = np.frombuffer(b'.' + x.tobytes(), np.float32, offset=1).reshape(3, 4)
        repeated = np.broadcast_to(x[:1], (3, 4))
        for y in x, x.T, x[::-1, ::2], x[:1, ::-1], x[::-1][:1], x[:0], x.astype('>f4'), unaligned, repeated:
            [twice] = m.run(y, argument1=y)
            assert twice.dtype == np.float32 and np.array_equal(twice, 2 * y) and twice.flags.writeable
        assert m.run([[1, 2.5]], ((1, 1),))[0].tolist() == [[2, 3.5]]
    "};
    check(&with_module(ADD), script);
}

#[test]
fn wrong_calls_raise() {
    let script = indoc! {"
        x = np.ones((2, 2), np.float32)
        refuses(TypeError, 'must hold float32, but holds float64', lambda: m.run(x, np.ones((2, 2))))
        refuses(TypeError, 'must hold float32', lambda: m.run(x, None))
        refuses(ValueError, 'float32 cannot hold', lambda: m.run(x, [[1e300]]))
        refuses(ValueError, 'the shape (None, None), but has (2,)', lambda: m.run(x, x[0]))
        refuses(TypeError, \"['argument1'] are missing\", lambda: m.run(x))
        refuses(TypeError, 'but 3 were given', lambda: m.run(x, x, x))
        refuses(TypeError, \"no input 'y'\", lambda: m.run(x, y=x))
        refuses(TypeError, 'given twice', lambda: m.run(x, x, argument0=x))
        refuses(RuntimeError, \"add.mlir:3:10: 'mg.add' op needs\", lambda: m.run(x, x[:1]))
        assert m.run(x, x)[0].sum() == 8
    "};
    check(&with_module(ADD), script);
}

/// The shell allows 4 GB, and the results come to 16.
#[test]
fn a_result_is_freed_when_its_last_view_goes() {
    let script = indoc! {"
        x = np.ones((2000, 2000), np.float32)
        row = m.run(x, x)[0][7]
        for _ in range(1000):
            m.run(x, row[None, :1] * x)
        assert (row == 2).all()
    "};
    check(&with_module(ADD), script);
}

#[test]
fn an_entry_may_have_any_name_and_plain_numbers() {
    let program = indoc! {r#"
        func.func @"no identifier"(%x: tensor<f64>, %n: i32, %b: i1) -> (i32, tensor<f64>, i1, f32) {
          %half = arith.constant 0.5 : f32
          return %n, %x, %b, %half : i32, tensor<f64>, i1, f32
        }
    "#};
    let shell = Shell::new();
    shell
        .write("f.mlir", program)
        .stdout("ch06 f.mlir --entry 'no identifier' --emit python -o m.py");
    let script = indoc! {"
        results = m.run(2.5, -7, True)
        assert [it.tolist() for it in results] == [-7, 2.5, True, 0.5]
        assert [it.dtype for it in results] == [np.int32, np.float64, bool, np.float32]
        refuses(TypeError, 'must hold int32', lambda: m.run(2.5, 1.5, True))
        refuses(ValueError, 'int32 cannot hold', lambda: m.run(2.5, 2**31, True))
    "};
    check(&shell, script);
}

/// With so long an interval, the main thread runs only while the other has released the lock.
#[test]
fn other_threads_run_during_a_call() {
    let script = indoc! {"
        import sys, threading, time
        x, calls, stop = np.ones((1000, 1000), np.float32), [], []
        def work():
            while not stop and len(calls) < 5000:
                calls.append(m.run(x, x)[0][0, 0])
        sys.setswitchinterval(1000)
        threading.Thread(target=work).start()
        time.sleep(0.01)
        stop.append(True)
        assert len(calls) < 5000
    "};
    check(&with_module(ADD), script);
}

#[test]
fn a_reload_finds_the_new_library_and_a_foreign_one_is_refused() {
    let shell = with_module(ADD);
    shell.write(
        "sub.mlir",
        shell.read("shared/examples/library/add.mlir").replace("mg.add", "mg.sub"),
    );
    shell.stdout("ch06 sub.mlir --entry add --emit python -o sub.py");
    shell.stdout("ch06 book/programs/ch06/negate.mlir --entry negate --emit python -o other.py");
    let script = indoc! {"
        import importlib, os
        assert m.run([[5]], [[2]])[0] == 7
        os.replace('sub.library.so', 'm.library.so')
        assert importlib.reload(m).run([[5]], [[2]])[0] == 3
        os.replace('other.library.so', 'm.library.so')
        refuses(ImportError, 'made for another module', lambda: importlib.reload(m))
    "};
    check(&shell, script);
}

#[test]
fn the_module_needs_a_name_that_python_can_import() {
    for flag in ["", "-o m", "-o -"] {
        let outcome = Shell::new().run(&format!("{ADD} --emit python {flag}"));
        assert!(
            outcome.status == 2 && outcome.stderr.contains("must name the module"),
            "{outcome:?}"
        );
    }
}

#[test]
fn toy_names_its_arguments_after_parameters_and_fields() {
    let shell = Shell::new();
    shell.write(
        "f.toy",
        "struct Line { var w; var b; }\ndef f(Line p, x) { return p.w * x + p.b; }",
    );
    let command = "ch12 f.toy --entry f --input x=1,2 --input p.b=10 --input 3";
    assert_eq!(shell.stdout(command), "[13, 16]\n");
    shell.stdout(&format!("{command} --emit python -o m.py"));
    check(&shell, "assert m.run(2, x=[1, 2], **{'p.b': 1})[0].tolist() == [3, 5]");
}
