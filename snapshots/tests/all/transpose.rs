//! The change that chapter 2's last exercise asks for, so that its page can show the diff.

use mg::MgOp;
use mountain_goat_bridge::{Buffer, Builder, Conversion, Editor, Value, print, run_passes};
use snapshots::{Example, Snapshot};

use crate::stages::await_review;

#[test]
fn a_transpose_that_walks_its_input() {
    let snapshot = Snapshot::new("exercises", "transpose.by-input");
    if await_review() {
        return snapshot.pass_over();
    }
    let context = ch02::registry().context();
    context.load_all_available_dialects();
    let program = Example::read("shared/examples/programs/transpose.mlir");
    let mut module = program.source().parse(&context).unwrap();
    run_passes(&mut module, "canonicalize").unwrap();
    let conversion = Conversion::new(ch02::tensor_to_memref)
        .pattern::<MgOp>(|b, op, operands| Ok(lower(b, op, operands)))
        .function_signatures()
        .calls()
        .returns();
    Editor::new(&mut module).convert(&conversion).unwrap();
    snapshot.assert(&print(&module));
}

fn lower<'c>(b: &Builder<'c>, op: MgOp<'c>, operands: &[Value<'c>]) -> Vec<Value<'c>> {
    let MgOp::Transpose(_) = op else { return ch02::lower(b, op, operands) };
    let input = Buffer::new(operands[0]);
    let sizes = b.sizes(input);
    let result = b.alloc(&[sizes[1], sizes[0]], input.shape().element());
    // ANCHOR: by_input
    b.for_each_index(input, |b, [i, j]| b.store(b.load(input, [i, j]), result, [j, i]));
    // ANCHOR_END: by_input
    vec![*result]
}
