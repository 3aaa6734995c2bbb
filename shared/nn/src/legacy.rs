//! What version 0.1 had in place of [`AnyOp`] and [`StabilizeLogSumExp`].

use mountain_goat_bridge::{Builder, Canonicalize, Value};

use crate::*;

// Programs match on these ops, so there can be no more.
mountain_goat_bridge::__any_op! {
    NnOp:
    Constant(ConstantOp) = "nn.constant",
    Iota(IotaOp) = "nn.iota",
    Map(MapOp) = "nn.map",
    Broadcast(BroadcastOp) = "nn.broadcast",
    Reshape(ReshapeOp) = "nn.reshape",
    Transpose(TransposeOp) = "nn.transpose",
    Slice(SliceOp) = "nn.slice",
    Pad(PadOp) = "nn.pad",
    Concat(ConcatOp) = "nn.concat",
    Gather(GatherOp) = "nn.gather",
    Windows(WindowsOp) = "nn.windows",
    Reduce(ReduceOp) = "nn.reduce",
    Matmul(MatmulOp) = "nn.matmul",
    Conv(ConvOp) = "nn.conv",
    Expect(ExpectOp) = "nn.expect",
}

/// `Nn.td` declares no such hook, so only a direct call gets here.
#[doc(hidden)]
impl<'c> Canonicalize<'c> for MapOp<'c> {
    fn canonicalize(self, b: &Builder<'c>) -> Option<Vec<Value<'c>>> {
        stabilize::replacement(b, self)
    }
}
