//! A counter that lives in block arguments.

use ch11::bril::{BrilOp, FuncOp};
use mountain_goat_bridge::{Builder, Editor, Value};

// ANCHOR: solution
/// Makes a function print, just before it returns, how many `jmp` and `br` ops it has run.
pub fn instrument<'c>(module: &'c Editor, function: FuncOp<'c>) {
    for (index, (block, ops)) in
        function.block_list().into_iter().zip(function.blocks()).enumerate()
    {
        let terminator = ops[ops.len() - 1];
        let b = module.before(terminator);
        let int = b.integer_type(64);
        let count = if index == 0 { constant(&b, 0) } else { module.add_argument(block, int) };
        let next = b.binary("bril.add", count, constant(&b, 1));
        let and_next = |passed: Vec<_>| [passed, vec![next]].concat();
        let groups = match terminator.view() {
            Some(BrilOp::Jmp(it)) => vec![and_next(it.passed())],
            Some(BrilOp::Br(it)) => {
                vec![
                    vec![it.condition()],
                    and_next(it.true_operands()),
                    and_next(it.false_operands()),
                ]
            }
            _ => {
                b.op("bril.print").operand(count).insert();
                continue;
            }
        };
        module.set_operand_groups(terminator, &groups);
    }
}
// ANCHOR_END: solution

fn constant<'c>(b: &Builder<'c>, number: i64) -> Value<'c> {
    b.op("bril.const").attribute("value", number).value(b.integer_type(64))
}
