//! Upstream's ops trust that sizes agree and that subscripts are in range. This pass has each op
//! check that first, unless it follows from the sizes' expressions.
//!
//! Upstream's canonicalizer trusts the same, and would fold these checks away. So it must not run
//! between here and bufferization.

mod wide;

use std::iter::zip;

use mountain_goat_bridge::upstream::{ARITH, CF, TENSOR};
use mountain_goat_bridge::{
    Affine, AffineOperator, Builder, Dialect, Editor, Op, Pass, PassOption, Result, Shaped, Size,
    Value,
};

use self::wide::{Condition, Wide};
use crate::analysis::extent::Extent;
use crate::analysis::tensor_ops::{Slice, constant, mixed, padding, reassociation};
use crate::plan::{Access, Kernel, Loops, PlanOp, Source, Subscript};
use crate::program::Program;

/// Far more elements than any machine holds, and far fewer than overflow in bytes.
const MAX_ELEMENTS: i128 = 1 << 59;

/// `--add-bounds-checks`
pub struct AddBoundsChecks;

impl Pass for AddBoundsChecks {
    const NAME: &str = "add-bounds-checks";
    const DESCRIPTION: &str =
        "Assert that the sizes and subscripts of tensor, linalg and plan ops are in range";
    const CREATES: &[Dialect] = &[ARITH, CF, TENSOR];

    const OPTIONS: &[PassOption] =
        &[PassOption::new("casts", "true", "Check tensor.cast too, unless a later pass does that")];

    fn run(module: &mut Editor) -> Result {
        let casts: bool = module.option("casts")?;
        Program::edit(module, |program| {
            program.ops.iter().filter(|op| casts || op.name() != "tensor.cast").try_for_each(
                |&op| {
                    // A `plan.rows` holds nothing but nests.
                    let place =
                        op.parent().filter(|parent| parent.dialect() == "plan").unwrap_or(op);
                    Checks { program, b: program.before(place).with_location(op.location()), op }
                        .add()
                },
            )
        })
    }
}

struct Checks<'c> {
    program: &'c Program<'c>,
    b: Builder<'c>,
    op: Op<'c>,
}

impl<'c> Checks<'c> {
    fn add(&self) -> Result {
        let (op, sizes) = (self.op, &self.program.sizes);
        let indices =
            |skipped| Vec::from_iter(op.operands().skip(skipped).map(|index| sizes.index(index)));
        match op.name() {
            "scf.for" => {
                self.require(self.integer(op.operand(2)).is_at_least(1), "needs a step above 0")
            }
            "tensor.cast" | "tensor.empty" | "tensor.generate" | "tensor.splat" => self.result(),
            "tensor.concat" => self.concatenation().and_then(|()| self.result()),
            "tensor.dim" => {
                let rank = Shaped::of(op.operand(0)).map_or(0, |tensor| tensor.shape().rank());
                self.within(&indices(1)[0], &rank.into(), "asks for an axis that its tensor lacks")
            }
            "tensor.expand_shape" => self.result().and_then(|()| self.expansion()),
            "tensor.extract" => self.element(op.operand(0), &indices(1)),
            "tensor.insert" => self.element(op.operand(1), &indices(2)),
            "tensor.pad" => {
                for amount in padding(op).iter().flat_map(|amounts| sizes.indices(amounts)) {
                    self.is_size(
                        self.wide(&amount),
                        "needs padding that is neither negative nor huge",
                    )?;
                }
                self.result()
            }
            _ => match (Slice::of(op), op.view()) {
                (Some(slice), _) => self.slice(&slice),
                (_, Some(PlanOp::Kernel(_) | PlanOp::Nest(_))) => {
                    self.kernel(&Kernel::read(op, |value| sizes.index(value))?)
                }
                _ => self.structured(),
            },
        }
    }

    /// The sizes that follow from the operands must be those that the type states, and sensible.
    fn result(&self) -> Result {
        let Some(result) = Shaped::of(self.op.result(0)) else { return Ok(()) };
        let sizes = self.program.sizes.derive(result).unwrap_or_default();
        for (axis, (declared, size)) in zip(result.shape().sizes(), &sizes).enumerate() {
            if let Size::Static(declared) = declared {
                self.equal(
                    size,
                    &declared.into(),
                    &format!("needs a size of {declared} along axis {axis}"),
                )?;
            }
        }
        if self.op.name() == "tensor.cast" { Ok(()) } else { self.are_sizes(&sizes) }
    }

    fn concatenation(&self) -> Result {
        let joined = self.op.attribute::<i64>("dim").expect("ODS requires it") as usize;
        let (first, mut length) = (self.sizes(self.op.operand(0)), self.number(0));
        for part in self.op.operands() {
            for (axis, size) in self.sizes(part).iter().enumerate() {
                match axis == joined {
                    true => length = length + self.wide(size),
                    false => self.equal(
                        size,
                        &first[axis],
                        &format!("needs parts of one size along axis {axis}"),
                    )?,
                }
            }
        }
        self.is_size(length, "makes a tensor that is too large")
    }

    fn expansion(&self) -> Result {
        let new = self.program.sizes.indices(&mixed(
            self.op,
            "static_output_shape",
            self.op.operands().skip(1),
        ));
        for (axis, (axes, size)) in
            zip(reassociation(self.op), self.sizes(self.op.operand(0))).enumerate()
        {
            let product =
                new[axes].iter().fold(self.number(1), |product, next| product * self.wide(next));
            self.require(
                product.is_equal_to(self.wide(&size)),
                &format!("needs sizes whose product is that of axis {axis}"),
            )?;
        }
        Ok(())
    }

    fn element(&self, tensor: Value<'c>, position: &[Extent]) -> Result {
        zip(position, self.sizes(tensor)).enumerate().try_for_each(|(axis, (index, size))| {
            self.within(
                index,
                &size,
                &format!("has an index that is out of range along axis {axis}"),
            )
        })
    }

    fn slice(&self, slice: &Slice<'c>) -> Result {
        let [offsets, sizes, steps] =
            [&slice.offsets, &slice.sizes, &slice.steps].map(|all| self.program.sizes.indices(all));
        self.are_sizes(&sizes)?;
        if self.op.name() == "tensor.insert_slice" {
            for (axis, size) in zip(slice.kept(), self.sizes(*slice.part)) {
                self.equal(
                    &size,
                    &sizes[axis],
                    &format!("needs a source of the slice's size along axis {axis}"),
                )?;
            }
        }
        let subscript = |(axis, (offset, step)): (usize, (Extent, Extent))| {
            let mut subscript = Subscript::fixed(sizes.len(), offset);
            subscript.steps[axis] = step;
            subscript
        };
        let subscripts: Vec<_> = zip(offsets, steps).enumerate().map(subscript).collect();
        self.access(&Loops::over(&sizes), &subscripts, &self.sizes(*slice.whole), "its tensor")
    }

    /// Each loop is as long as the first axis that follows it alone. All others must agree.
    fn structured(&self) -> Result {
        let Some(maps) = self.op.indexing_maps() else { return Ok(()) };
        let operands: Vec<_> = zip(self.op.operands(), &maps)
            .map(|(operand, &map)| (self.sizes(operand), Affine::results_of(map)))
            .collect();
        let mut lengths = vec![None; maps.first().map_or(0, |map| map.dim_count())];
        for (position, (sizes, subscripts)) in operands.iter().enumerate() {
            for (axis, (size, subscript)) in zip(sizes, subscripts).enumerate() {
                if let &Affine::Dimension(r#loop) = subscript {
                    let (length, first, first_axis) =
                        lengths[r#loop].get_or_insert((size, position, axis));
                    let complaint = format!(
                        "needs axis {axis} of operand {position} to be as long as axis {first_axis} of operand {first}"
                    );
                    self.equal(size, length, &complaint)?;
                }
            }
        }
        let lengths: Vec<_> = lengths
            .into_iter()
            .map(|known| known.expect("the op has verified").0.clone())
            .collect();
        for (position, (sizes, subscripts)) in operands.iter().enumerate() {
            let name = format!("operand {position}");
            for (axis, (size, subscript)) in zip(sizes, subscripts).enumerate() {
                match Subscript::read(subscript, lengths.len(), &[]) {
                    Some(linear) if linear.as_loop().is_some() => {}
                    Some(linear) => {
                        self.subscript(&Loops::over(&lengths), &linear, (size, axis), &name)?
                    }
                    None => self.division(subscript, &lengths, size)?,
                }
            }
        }
        Ok(())
    }

    fn kernel(&self, kernel: &Kernel<'c>) -> Result {
        self.are_sizes(&Vec::from_iter(kernel.loops.iter().map(|r#loop| r#loop.size.clone())))?;
        let written = Access {
            source: Source::Tensor(kernel.destination),
            subscripts: kernel.written.clone(),
        };
        let inputs = kernel
            .inputs
            .iter()
            .enumerate()
            .map(|(position, input)| (input, format!("input {position}")));
        for (access, name) in inputs.chain([(&written, "its result".into())]) {
            let Some(tensor) = access.source.tensor() else { continue };
            let mut sizes = self.sizes(*tensor);
            if sizes.len() != access.subscripts.len() {
                sizes = vec![Extent::product(&sizes)];
            }
            // The result, and what only it needs, are touched even if there is nothing to reduce.
            let mut loops = kernel.loops.clone();
            for (id, r#loop) in loops.iter_mut_enumerated() {
                if !r#loop.role.moves_result()
                    && !access.subscripts.iter().any(|subscript| subscript.moves_with(id))
                {
                    r#loop.size = Extent::ONE;
                }
            }
            self.access(&loops, &access.subscripts, &sizes, &name)?;
        }
        Ok(())
    }

    fn access(
        &self,
        loops: &Loops,
        subscripts: &[Subscript],
        sizes: &[Extent],
        name: &str,
    ) -> Result {
        zip(subscripts, sizes).enumerate().try_for_each(|(axis, (subscript, size))| {
            self.subscript(loops, subscript, (size, axis), name)
        })
    }

    /// A linear subscript is least and greatest where each loop is at one of its ends.
    fn subscript(
        &self,
        loops: &Loops,
        subscript: &Subscript,
        (size, axis): (&Extent, usize),
        name: &str,
    ) -> Result {
        if subscript.as_loop().is_some_and(|id| loops[id].size == *size) {
            return Ok(());
        }
        let (zero, mut is_empty) = (self.number(0), Condition::Known(false));
        let (mut least, mut greatest) =
            (self.wide(&subscript.offset), self.wide(&subscript.offset));
        for (r#loop, step) in zip(loops.iter(), &subscript.steps) {
            let length = self.wide(&r#loop.size);
            let span = self.wide(step) * (length + self.number(-1));
            (least, greatest) = (least + span.min(zero), greatest + span.max(zero));
            is_empty = is_empty.or(length.is_equal_to(zero));
        }
        let is_inside = least.is_at_least(0).and(greatest.is_below(self.wide(size)));
        self.require(is_inside.or(is_empty), &format!("reaches outside {name} along axis {axis}"))
    }

    /// A subscript with `floordiv`, `ceildiv` or `mod`.
    fn division(&self, subscript: &Affine, lengths: &[Extent], size: &Extent) -> Result {
        if lengths.iter().any(|length| length.is(0)) {
            return Ok(());
        }
        let is_inside = range(subscript, lengths)
            .zip(size.known())
            .is_some_and(|((least, greatest), size)| least >= 0 && greatest < size);
        self.require(
            Condition::Known(is_inside),
            "has an indexing map that divides, so it needs static sizes that keep the map in range",
        )
    }

    /// None may be negative, and together they must not be too many.
    fn are_sizes(&self, sizes: &[Extent]) -> Result {
        let (known, unknown): (Vec<_>, Vec<_>) =
            sizes.iter().partition(|size| size.known().is_some());
        let mut count = self.number(1);
        for size in known.into_iter().chain(unknown) {
            if !self.program.sizes.is_measured(size) {
                self.require(self.wide(size).is_at_least(0), "has a size that is negative")?;
            }
            count = count * self.wide(size);
            self.require(
                count.is_below(Wide::known(&self.b, MAX_ELEMENTS)),
                "has too many elements",
            )?;
        }
        Ok(())
    }

    fn is_size(&self, number: Wide<'c>, complaint: &str) -> Result {
        self.require(
            number.is_at_least(0).and(number.is_below(Wide::known(&self.b, MAX_ELEMENTS))),
            complaint,
        )
    }

    /// Without a sign, a negative index is larger than any size. A GPU's kernel can do that comparison too.
    fn within(&self, index: &Extent, size: &Extent, complaint: &str) -> Result {
        let (b, sizes) = (self.b, &self.program.sizes);
        let condition = match (index.known(), size.known()) {
            (Some(..0), _) => Condition::Known(false),
            (Some(index), Some(size)) => Condition::Known(index < size),
            _ => {
                Condition::Computed(b, b.cmpi("ult", sizes.write(&b, index), sizes.write(&b, size)))
            }
        };
        self.require(condition, complaint)
    }

    fn equal(&self, x: &Extent, y: &Extent, complaint: &str) -> Result {
        let (b, sizes) = (self.b, &self.program.sizes);
        let condition = match x == y || x.known().and(y.known()).is_some() {
            true => Condition::Known(x == y),
            false => Condition::Computed(b, b.cmpi("eq", sizes.write(&b, x), sizes.write(&b, y))),
        };
        self.require(condition, complaint)
    }

    /// What is certain to fail is an error now.
    fn require(&self, condition: Condition<'c>, complaint: &str) -> Result {
        match condition {
            Condition::Known(true) => {}
            Condition::Known(false) => return Err(self.op.error(complaint)),
            Condition::Computed(_, holds) => {
                self.b.assert(holds, format!("'{}' op {complaint}", self.op.name()))
            }
        }
        Ok(())
    }

    fn sizes(&self, value: Value<'c>) -> Vec<Extent> {
        Shaped::of(value).map_or(Vec::new(), |tensor| self.program.sizes.of(tensor))
    }

    fn wide(&self, extent: &Extent) -> Wide<'c> {
        extent.known().map_or_else(
            || Wide::of(&self.b, self.program.sizes.write(&self.b, extent)),
            |number| self.number(number),
        )
    }

    fn integer(&self, value: Value<'c>) -> Wide<'c> {
        constant(value).map_or_else(|| Wide::of(&self.b, value), |number| self.number(number))
    }

    fn number(&self, number: i64) -> Wide<'c> {
        Wide::known(&self.b, number.into())
    }
}

/// Bounds on an expression, for loops of known lengths.
fn range(expression: &Affine, lengths: &[Extent]) -> Option<(i64, i64)> {
    let Affine::Binary(operator, lhs, rhs) = expression else {
        return match *expression {
            Affine::Constant(number) => Some((number, number)),
            Affine::Dimension(r#loop) => Some((0, lengths[r#loop].known()? - 1)),
            _ => None,
        };
    };
    let ((least, greatest), (low, high)) = (range(lhs, lengths)?, range(rhs, lengths)?);
    let divisor = Some(low).filter(|&divisor| divisor == high && divisor > 0);
    Some(match operator {
        AffineOperator::Add => (least.checked_add(low)?, greatest.checked_add(high)?),
        AffineOperator::Mul if low == high => {
            let (x, y) = (least.checked_mul(low)?, greatest.checked_mul(low)?);
            (x.min(y), x.max(y))
        }
        AffineOperator::Mod if least >= 0 => (0, greatest.min(divisor? - 1)),
        AffineOperator::Mod => (0, divisor? - 1),
        AffineOperator::FloorDiv => (least.div_euclid(divisor?), greatest.div_euclid(divisor?)),
        AffineOperator::CeilDiv => {
            (least.div_euclid(divisor?), greatest.checked_add(divisor? - 1)?.div_euclid(divisor?))
        }
        _ => return None,
    })
}
