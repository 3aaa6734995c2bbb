//! Weights that are large enough to be resources.

use indoc::indoc;

use crate::python_modules::check;
use crate::support::{Shell, assert_contains, assert_lacks};

/// `NAME.onnx` looks `ids` up in a table of so many rows, and gives the start of each one's products
/// with the rows. The table holds small whole numbers, so `NAME.txt` has the exact result for `IDS`.
/// `NAME-fixed.onnx` has those ids as a constant, and the table in a file of its own.
const MAKE: &str = indoc! {"
    import sys
    import numpy as np
    import onnx

    name, rows = sys.argv[1], int(sys.argv[2])
    table = np.random.default_rng(rows).integers(-3, 4, (rows, 128)).astype('f4')
    body = '''{
        found = Gather(table, ids)  turned = Transpose(table)  all = MatMul(found, turned)
        most = ReduceMax<axes = [0], keepdims = 0>(all)  y = ReduceSum(most) }'''
    for file, head in [
        (name, '(int64[2] ids) => (float[1] y)'),
        (name + '-fixed', '() => (float[1] y) <int64[2] ids = {5, -1}>'),
    ]:
        model = onnx.parser.parse_model('<ir_version: 8, opset_import: [\"\": 17]> g' + head + body)
        model.graph.initializer.append(onnx.numpy_helper.from_array(table, 'table'))
        onnx.save(model, file + '.onnx', save_as_external_data=file != name, location=name + '.data')
    print([int((table[[5, -1]] @ table.T).max(0).sum())], file=open(name + '.txt', 'w'))
"};
const IDS: &str = "--input 5,-1";
const ROW_BYTES: u64 = 4 * 128;

fn shell_with(models: &[(&str, u64)]) -> Option<Shell> {
    let (shell, python) = (Shell::new(), super::PYTHON.as_ref()?.display());
    shell.write("make.py", MAKE);
    for (name, rows) in models {
        shell.stdout(&format!("OPENBLAS_NUM_THREADS=1 '{python}' make.py {name} {rows}"));
    }
    Some(shell)
}

#[test]
fn they_reach_every_kind_of_program() {
    let Some(shell) = shell_with(&[("m", 1001)]) else { return };
    let expected = shell.read("m.txt");
    for flags in ["", "-O0", "-g", "--threads 2"] {
        assert_eq!(shell.stdout(&format!("ch09 m.onnx {IDS} {flags}")), expected, "{flags}");
    }
    assert_eq!(shell.stdout(&format!("ch09 - {IDS} < m.onnx")), expected);
    assert_eq!(shell.stdout("ch09 m-fixed.onnx"), expected);
    let printed = shell.stdout("ch09 m-fixed.onnx --emit exe -o m && rm m.data && ./m");
    assert_contains(&printed, &expected);
    shell.stdout("ch09 m.onnx --emit python -o m.py && rm m.onnx");
    check(&shell, &format!("assert m.run([5, -1])[0].tolist() == {expected}"));
}

#[test]
fn two_object_files_keep_theirs_apart() {
    let Some(shell) = shell_with(&[("f", 1001), ("g", 900)]) else { return };
    let caller = indoc! {r#"
        #include <stdio.h>
        #include "f.h"
        #include "g.h"

        int main(void) {
          int64_t numbers[] = {5, -1};
          float y[2];
          memref_1d_i64 ids = {numbers, numbers, 0, {2}, {1}};
          memref_1d_f32 first = {y, y, 0, {1}, {1}}, second = {y + 1, y + 1, 0, {1}, {1}};
          if (f_into(&first, &ids) || g_into(&second, &ids))
            return 1;
          printf("[%g]\n[%g]\n", y[0], y[1]);
        }
    "#};
    for name in ["f", "g"] {
        let compile = format!("ch09 {name}.onnx --entry {name} --threads 1 --emit");
        shell.stdout(&format!("{compile} shared -o {name}.so && {compile} object -o {name}.o"));
    }
    let printed = shell.write("caller.c", caller).stdout("cc caller.c f.o g.o -lm && ./a.out");
    assert_eq!(printed, shell.read("f.txt") + &shell.read("g.txt"));
}

#[test]
fn only_a_file_has_them_as_text() {
    let Some(shell) = shell_with(&[("m", 1001)]) else { return };
    let all = shell.stdout("ch09 m.onnx --emit all");
    assert!(all.lines().all(|line| line.len() < 10_000));
    assert_contains(&all, "; The weights are left out");

    shell.stdout("ch09 m.onnx --emit nn > brief.mlir");
    assert_contains(&shell.read("brief.mlir"), "dense_resource<");
    shell.fails(&format!("ch09 brief.mlir {IDS}"), "a stage has those only with -o");

    shell.stdout("ch09 m.onnx --emit nn -o whole.mlir");
    assert_lacks(&shell.read("whole.mlir"), "left out");
    assert_eq!(shell.stdout(&format!("ch09 whole.mlir {IDS}")), shell.read("m.txt"));
}

#[test]
fn a_table_is_stored_once_and_a_page_does_not_have_it() {
    let Some(shell) = shell_with(&[("small", 1024), ("large", 16 * 1024)]) else { return };
    let growth = |product: &str, extension: &str| {
        let [small, large] = ["small", "large"].map(|name| {
            shell.stdout(&format!("ch09 {name}.onnx --emit {product} -o {name}.{extension}"));
            shell.path(&format!("{name}.{extension}")).metadata().unwrap().len()
        });
        large.saturating_sub(small) as f64 / (15 * 1024 * ROW_BYTES) as f64
    };
    let [library, page] = [growth("shared", "so"), growth("html", "html")];
    assert!((0.99..1.05).contains(&library) && page < 0.05, "{library} and {page} of the table");
}
