//! The kernels that pad a tensor.

use mountain_goat_bridge::{Builder, Shaped, Value};

use crate::analysis::extent::Extent;
use crate::cost::MIN_BORDERED_ELEMENTS;
use crate::plan::{Access, Kernel, Loops, Role, Subscript};
use crate::program::Program;

/// Writes a number at least around a box in a tensor, given where that starts and its sizes. The box
/// is to be written afterwards.
pub fn fill_around<'c>(
    (program, b): (&Program<'c>, &Builder<'c>),
    (mut tensor, number): (Shaped<'c>, Value<'c>),
    starts: &[Extent],
    inner: &[Extent],
) -> Shaped<'c> {
    let sizes = program.sizes.of(tensor);
    let fill = |destination, loops, written| {
        let inputs = [Access::scalar(number)].into_iter().collect();
        let kernel = Kernel { loops, inputs, destination, written };
        program.add_kernel((b, b.location()), &kernel, |_, elements| elements[0]).tensor()
    };
    if Extent::product(inner).estimate() < MIN_BORDERED_ELEMENTS {
        return fill(tensor, Loops::over(&sizes), Subscript::identity(sizes.len()));
    }
    for (axis, (size, before)) in sizes.iter().zip(starts).enumerate() {
        let end = before + &inner[axis];
        for Slabs { first, width, count, spacing } in slabs(size, before, &end) {
            let mut loops = Loops::over(&sizes);
            loops[axis].size = width;
            let side = loops.add(Role::Parallel, count);
            let mut written = Subscript::identity(loops.len());
            written.pop();
            (written[axis].offset, written[axis].steps[side]) = (first, spacing);
            tensor = fill(tensor, loops, written);
        }
    }
    tensor
}

/// One or two stretches of an axis, which one kernel fills.
struct Slabs {
    first: Extent,
    width: Extent,
    count: usize,
    spacing: Extent,
}

/// What covers an axis outside `start..end`.
fn slabs(size: &Extent, start: &Extent, end: &Extent) -> Vec<Slabs> {
    let after = size - end;
    if *start == after && !after.is(0) {
        return vec![Slabs { first: Extent::ZERO, width: after, count: 2, spacing: end.clone() }];
    }
    let sides = [(Extent::ZERO, start.clone()), (end.clone(), after)].into_iter();
    let one = |(first, width)| Slabs { first, width, count: 1, spacing: Extent::ZERO };
    sides.filter(|(_, width)| !width.is(0)).map(one).collect()
}
