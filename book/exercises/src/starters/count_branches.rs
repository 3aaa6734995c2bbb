//! A counter that lives in block arguments.

use ch11::bril::{BrilOp, FuncOp};
use mountain_goat_bridge::{Builder, Editor, Value};

/// Makes a function print, just before it returns, how many `jmp` and `br` ops it has run.
pub fn instrument<'c>(module: &'c Editor, function: FuncOp<'c>) {
    for (index, (block, ops)) in
        function.block_list().into_iter().zip(function.blocks()).enumerate()
    {
        let terminator = ops[ops.len() - 1];
        let b = module.before(terminator);
        // TODO: get the count so far. Pass one more to each successor, or print it.
    }
}

fn constant<'c>(b: &Builder<'c>, number: i64) -> Value<'c> {
    b.op("bril.const").attribute("value", number).value(b.integer_type(64))
}
