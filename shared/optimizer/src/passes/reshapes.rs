//! Upstream's lowering of a `memref.expand_shape` works the new sizes out again, and crashes if an
//! axis is split into two that are both dynamic.

use mountain_goat_bridge::upstream::{ARITH, MEMREF};
use mountain_goat_bridge::{Buffer, Dialect, Editor, Index, Pass, Result, Size, op_view};

use crate::analysis::tensor_ops::mixed;

op_view!(ExpandShape = "memref.expand_shape");

/// `--lower-expansions`
pub struct LowerExpansions;

impl Pass for LowerExpansions {
    const NAME: &str = "lower-expansions";
    const DESCRIPTION: &str =
        "Turn each memref.expand_shape of a contiguous buffer into a reinterpret_cast";
    const CREATES: &[Dialect] = &[ARITH, MEMREF];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<ExpandShape>(|b, expand| {
            let (source, r#type) =
                (Buffer::new(expand.operand(0)), Buffer::new(expand.result(0)).shape());
            let as_declared = |(size, declared): (_, Size)| {
                declared.known().map_or_else(|| b.index(size).into(), Index::Static)
            };
            let sizes = mixed(*expand, "static_output_shape", expand.operands().skip(1));
            Ok((source.shape() == source.shape().to_memref() && r#type == r#type.to_memref()).then(
                || {
                    vec![*b.reinterpret(
                        source,
                        &Vec::from_iter(sizes.into_iter().zip(r#type.sizes()).map(as_declared)),
                    )]
                },
            ))
        })
    }
}
