//! A slice that is returned must be copied, since a result has no gaps between its rows.
//!
//! One-Shot Bufferize only casts it if the rows have a dynamic length, and so loses its strides.

use mountain_goat_bridge::upstream::MEMREF;
use mountain_goat_bridge::{Buffer, Dialect, Editor, Pass, Result, op_view};

op_view!(Cast = "memref.cast");

/// `--copy-strided-views`
pub struct CopyViews;

impl Pass for CopyViews {
    const NAME: &str = "copy-strided-views";
    const DESCRIPTION: &str = "Copy a strided buffer where a cast would call it contiguous";
    const CREATES: &[Dialect] = &[MEMREF];

    fn run(module: &mut Editor) -> Result {
        let is_contiguous = |buffer: Buffer| buffer.shape() == buffer.shape().to_memref();
        module.rewrite::<Cast>(|b, cast| {
            let (view, result) = (Buffer::new(cast.operand(0)), Buffer::new(cast.result(0)));
            let loses_strides = !is_contiguous(view) && is_contiguous(result);
            Ok(loses_strides.then(|| vec![b.cast(b.duplicate(view), result.shape())]))
        })
    }
}
