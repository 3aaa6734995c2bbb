//! Arguments that a function may write to, since its caller gives them away.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Buffer, Builder, Editor, Function, Op, Result, Value};

/// The attribute of a function that lists them: `donations = array<i64: 2, 0>` says that argument 2
/// may become result 0.
pub const DONATIONS: &str = "donations";

/// The position of each such argument, and of its result.
pub fn donations(function: Function) -> Result<Vec<(usize, usize)>> {
    let numbers: Vec<i64> = function.attribute(DONATIONS).unwrap_or_default();
    let (arguments, results) = (function.argument_types(), function.result_types());
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for pair in numbers.chunks(2) {
        let (argument, result) =
            (pair[0] as usize, pair.get(1).map_or(usize::MAX, |&it| it as usize));
        let given = arguments.get(argument).filter(|it| it.is_ranked_tensor() || it.is_mem_ref());
        let is_new = pairs.iter().all(|it| it.0 != argument && it.1 != result);
        if given.is_none() || given != results.get(result) || !is_new {
            return Err(function.error(
                "must pair each donated argument with a result of its own, of the same type",
            ));
        }
        pairs.push((argument, result));
    }
    Ok(pairs)
}

/// Has a function work on copies of those arguments, for callers that only lend them.
pub(crate) fn take_back(module: &Editor, function: Function) -> Result {
    for (position, _) in donations(function)? {
        let argument = function.block_arguments()[position];
        let users = argument.users();
        let copy = duplicate(
            &module.after_definition(argument).with_location(function.location()),
            argument,
        );
        for user in users {
            let uses =
                Vec::from_iter(user.operands().enumerate().filter(|&(_, it)| it == argument));
            uses.into_iter().for_each(|(index, _)| module.set_operand(user, index, copy));
        }
    }
    module.remove_attribute(*function, DONATIONS);
    Ok(())
}

// ANCHOR: adopt
/// Moves an argument into its result's buffer, unless the caller has passed the same one for both.
pub(crate) fn adopt<'c>(b: &Builder<'c>, argument: Value<'c>, result: Value<'c>) {
    let address = |buffer| {
        b.op("memref.extract_aligned_pointer_as_index").operand(buffer).value(b.index_type())
    };
    let differ = b.cmpi("ne", address(argument), address(result));
    let branch = b.op("scf.if").operand(differ).region(&[]).empty_region().insert();
    let then = b.enter(branch, 0).0;
    then.op("memref.copy").operands([argument, result]).insert();
    then.op("scf.yield").insert();
}
// ANCHOR_END: adopt

/// A new buffer with the same elements.
pub(crate) fn duplicate<'c>(b: &Builder<'c>, buffer: Value<'c>) -> Value<'c> {
    let buffer = Buffer::new(buffer);
    let copy = b.alloc(&b.sizes(buffer), buffer.shape().element());
    b.op("memref.copy").operands([buffer, copy]).insert();
    *copy
}

/// The buffer that a result is the whole of, in this shape or another.
pub(crate) fn whole_buffer(mut buffer: Value<'_>) -> Value<'_> {
    let keeps_all = |op: &Op| {
        ["memref.cast", "memref.expand_shape", "memref.collapse_shape"].contains(&op.name())
    };
    while let Some(view) = buffer.defining_op().filter(keeps_all) {
        buffer = view.operand(0);
    }
    buffer
}
