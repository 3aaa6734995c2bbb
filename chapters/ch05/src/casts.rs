//! Upstream bufferizes `tensor.cast` to `memref.cast`, which believes any size that it is told.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Buffer, Dialect, Editor, Pass, Result, ShapedType, Value, op_view};

op_view!(MemrefCast = "memref.cast");

/// `--check-casts`
pub struct CheckCasts;

impl Pass for CheckCasts {
    const NAME: &str = "check-casts";
    const DESCRIPTION: &str =
        "Check at run time the sizes that a cast of a contiguous memref states";
    const CREATES: &[Dialect] = ch02::CREATES;

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<MemrefCast>(|b, cast| {
            let (input, result) = (cast.operand(0), cast.result(0));
            let types = contiguous(input).zip(contiguous(result));
            Ok(types.map(|(_, to)| vec![*ch02::checked_cast(b, Buffer::new(input), to)]))
        })
    }
}

/// The type of a value, if it is a ranked memref with the plain layout.
fn contiguous(value: Value) -> Option<ShapedType> {
    ShapedType::of(value.r#type()).filter(|&it| it == it.to_memref())
}
