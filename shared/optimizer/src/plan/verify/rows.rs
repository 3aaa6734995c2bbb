//! Which nests may run one row at a time.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Op, Result, Value, VerifyRegions, bail, ensure};

use crate::analysis::sizes::Symbols;
use crate::plan::{Kernel, LoopId, Nest, NestOp, Role, RowsOp, View, YieldOp};

impl VerifyRegions for RowsOp<'_> {
    fn verify_regions(self) -> Result {
        let (mut ops, symbols) = (self.children(), Symbols::default());
        let (end, ops) = (ops.pop().and_then(Op::view::<YieldOp>), ops.into_iter().map(Op::view));
        let (Some(end), Some(ops)) = (end, ops.collect::<Option<Vec<NestOp>>>()) else {
            bail!("holds only `plan.nest` ops, and then a `plan.yield`");
        };
        let is_inner = |value: Value| ops.iter().any(|op| *op.tensor() == value);
        let types = |value: Value| value.r#type().to_raw().ptr;
        ensure!(
            !ops.is_empty()
                && self.block_arguments().is_empty()
                && end.operands().all(is_inner)
                && end.operands().map(types).eq(self.results().map(types)),
            "needs to yield a result of one of its nests for each of its own"
        );

        let mut earlier = Vec::<(NestOp, Nest)>::new();
        for &op in &ops {
            let nest = Nest::from(Kernel::read(*op, |value| symbols.of(value))?);
            ensure!(
                has_rows(&nest)
                    && !is_inner(*op.destination())
                    && op.threads().is_none()
                    && earlier
                        .iter()
                        .all(|(_, other)| other.loops[LoopId::FIRST] == nest.loops[LoopId::FIRST]),
                "needs nests with the same first loop, each of which writes its own result in order"
            );
            for (writer_op, writer) in &earlier {
                let mut reads = nest
                    .inputs
                    .iter()
                    .filter(|view| view.source.tensor() == Some(writer_op.tensor()));
                ensure!(
                    reads.all(|view| stays_in_row(&nest, view, writer)),
                    "has a nest that reads from another row"
                );
            }
            earlier.push((op, nest));
        }
        Ok(())
    }
}

/// Whether a nest's first loop picks a row of its result, and its other loops have work to do there.
pub fn has_rows(nest: &Nest) -> bool {
    let is_across = |view: &View| {
        view.strides[LoopId::FIRST].is(1) && view.strides.iter().skip(1).any(|stride| !stride.is(0))
    };
    nest.loops.len() > 1
        && nest.loops[LoopId::FIRST].role == Role::Parallel
        && nest.is_plain()
        && nest.writes_in_order()
        && !nest.views().any(is_across)
}

/// Whether a reader's view touches, in each round of the first loop, only what the writer has
/// written in that round.
pub fn stays_in_row(reader: &Nest, view: &View, writer: &Nest) -> bool {
    let within_row = |nest: &Nest, view: &View| {
        let axes = nest.loops.iter().zip(&view.strides).skip(1).filter(|(_, stride)| !stride.is(0));
        axes.map(|(r#loop, stride)| (r#loop.size.clone(), stride.clone())).collect::<Vec<_>>()
    };
    view.offset.is(0)
        && view.strides[LoopId::FIRST] == writer.output.strides[LoopId::FIRST]
        && within_row(reader, view) == within_row(writer, &writer.output)
}
