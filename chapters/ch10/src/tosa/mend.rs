//! What upstream's lowering leaves that the rest of the pipeline is better without.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, TENSOR};
use mountain_goat_bridge::{
    Attribute, AttributeValue, Builder, Dialect, Editor, Index, IndexingMap, Op, Pass, Result,
    Shaped, Value,
};

/// `--mend-tosa-lowering`
pub struct MendLowering;

impl Pass for MendLowering {
    const NAME: &str = "mend-tosa-lowering";
    const DESCRIPTION: &str =
        "Broadcast without branches, and start a maximum at negative infinity";
    const CREATES: &[Dialect] = &[ARITH, TENSOR];

    fn run(module: &mut Editor) -> Result {
        locate_bodies(module);
        module.rewrite::<Op>(|b, op| {
            Ok(broadcast_as_slice(b, op).or_else(|| infinite_start(b, op)).map(|it| vec![it]))
        })
    }
}

/// Upstream builds the body of a named op, such as a convolution, without locations.
fn locate_bodies(module: &Editor) {
    for op in module.root().descendants().into_iter().filter(|it| it.dialect() == "linalg") {
        for inside in op.children() {
            module.set_location(inside, op.location());
        }
    }
}

/// Upstream asks at run time whether a dynamic size is 1, and if so makes a larger copy. Then it is
/// not known who owns the result. A slice whose stride is 0 or 1 does the same without a copy.
fn broadcast_as_slice<'c>(b: &Builder<'c>, op: Op<'c>) -> Option<Value<'c>> {
    let inside = Some(op).filter(|op| op.name() == "scf.if")?.children();
    let copy = inside.into_iter().find(|op| op.name() == "linalg.generic")?;
    let (input, destination) = (Shaped::of(copy.operand(0))?, Shaped::of(copy.operand(1))?);
    let read = IndexingMap::from_attribute(copy.attribute::<Vec<Attribute>>("indexing_maps")?[0])?;
    let axis = read.subscripts.iter().position(|it| it.as_loop().is_none())?;

    let (mut sizes, mut strides) = (b.sizes(input), vec![Index::Static(1); read.loops]);
    sizes[axis] = b
        .index(Index::of_type(destination.shape(), destination.defining_op()?.operands())[axis])
        .into();
    strides[axis] = b.select(op.operand(0), b.index(0), b.index(1)).into();
    Some(*b.slice(input, &vec![0; read.loops], &sizes, &strides))
}

/// Upstream starts a maximum at the lowest finite number, which it then gives for negative infinity.
/// Only such a start is filled in: a program's own constants are still whole tensors, or paddings.
fn infinite_start<'c>(b: &Builder<'c>, op: Op<'c>) -> Option<Value<'c>> {
    let number = Some(op).filter(|op| op.name() == "arith.constant")?.attribute::<f64>("value")?;
    let (start, users) = (op.result(0), op.result(0).users());
    let largest = if start.r#type().is_f32() { f32::MAX.into() } else { f64::MAX };
    let is_start = number.abs() == largest && users.iter().any(|it| it.name() == "linalg.fill");
    is_start.then(|| b.float(start.r#type(), f64::INFINITY.copysign(number)))
}
