//! Graphs with thousands of nodes.

use super::shell_with;
use crate::support::{assert_contains, skip};

/// So many rounds of five nodes, of which the optimizer takes all but the `Gather`.
fn chain(rounds: usize) -> String {
    let round = |i| {
        format!(
            "a{i} = MatMul(v{i}, w)  b{i} = Gather(a{i}, order)  s{i} = Shape(b{i})
             c{i} = Reshape(b{i}, s{i})  v{} = Softmax(c{i}) ",
            i + 1
        )
    };
    format!(
        "(float[4, 8] v0, float[8, 8] w) => (float[4, 8] v{rounds})
         <int64[4] order = {{1, 0, 3, 2}}> {{ {} }}",
        (0..rounds).map(round).collect::<String>()
    )
}

#[test]
fn a_long_compilation_shows_progress_on_a_terminal() {
    let Some(shell) = shell_with(&[("m", &chain(800))]) else { return };
    if shell.run("python3 -c 'import os; os.openpty()'").status != 0 {
        return skip("this system has no pseudo-terminals");
    }
    let terminal = "python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])'";
    let shown = shell.stdout(&format!("{terminal} cargo run -p ch09 -- m.onnx --emit asm -o m.s"));
    assert_contains(&shown, "\r\x1b[Kcompiling: ");
    assert!(shown.ends_with("\r\x1b[K"), "the line must be erased: {shown:?}");
}
