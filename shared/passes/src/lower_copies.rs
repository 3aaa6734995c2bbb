//! Upstream lowers a `memref.copy` to `memcpy` if both buffers are contiguous, and otherwise to a
//! call into MLIR's runner library, which a standalone library or executable does not have.

use mountain_goat_bridge::upstream::LINALG;
use mountain_goat_bridge::{Buffer, Dialect, Editor, Pass, Result, op_view};

op_view!(MemrefCopy = "memref.copy");

/// `--lower-copies`
pub struct LowerCopies;

impl Pass for LowerCopies {
    const NAME: &str = "lower-copies";
    const DESCRIPTION: &str = "Turn each memref.copy of a strided buffer into a linalg.copy";
    const CREATES: &[Dialect] = &[LINALG];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<MemrefCopy>(|b, copy| {
            let is_strided =
                |it| Buffer::of(it).is_some_and(|it| it.shape() != it.shape().to_memref());
            Ok(copy.operands().any(is_strided).then(|| {
                let [from, to] = [0, 1].map(|index| [copy.operand(index)]);
                b.structured("linalg.copy", &from, &to, &[], |_, elements| vec![elements[0]]);
                vec![]
            }))
        })
    }
}
