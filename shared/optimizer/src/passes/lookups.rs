//! A gather is a `linalg.generic` that works out an index, checks it, and extracts one element. Where
//! many elements share an index, the indices are worked out first, and a kernel copies whole vectors.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, LINALG, TENSOR};
use mountain_goat_bridge::{
    AttributeValue, Dense, Dialect, Editor, Indexed, IndexingMap, Op, Pass, Result, Shaped, Value,
};

use crate::analysis::extent::Extent;
use crate::analysis::structured::IndexOp;
use crate::analysis::tensor_ops::constant;
use crate::cost::MIN_LOOKUP_ELEMENTS;
use crate::plan::{Access, Kernel, Loops, PerInput, PickOp, Role, Subscript, check_type};
use crate::program::Program;

const REPLACED: &str = "plan.replaced";

/// `--form-lookups`
pub struct FormLookups;

impl Pass for FormLookups {
    const NAME: &str = "form-lookups";
    const DESCRIPTION: &str = "Split each large gather into loops for its indices, and a kernel";
    const CREATES: &[Dialect] = &[ARITH, LINALG, TENSOR, crate::DIALECT];

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for gather in program.ops.iter().filter_map(|&op| Gather::read(program, op)) {
                program.replace_uses(gather.op.result(0), *gather.write(program));
                gather
                    .op
                    .remark("checks its indices first, and then copies what they pick as a kernel");
                program.set_attribute(gather.op, REPLACED, ());
            }
            Ok(())
        })?;
        // Their checks would keep them alive.
        module.erase_where(|op| op.attribute::<()>(REPLACED).is_some());
        Ok(())
    }
}

struct Gather<'c> {
    op: Op<'c>,
    inputs: Vec<Indexed<'c>>,
    extract: Op<'c>,
    /// The ops that work out the index, and check it.
    steps: Vec<Op<'c>>,
    /// The loop that each axis of the table follows. The index picks along the one that has none.
    followed: Vec<Option<usize>>,
    /// The loops that the index depends on.
    index_loops: Vec<usize>,
}

impl<'c> Gather<'c> {
    fn read(program: &Program<'c>, op: Op<'c>) -> Option<Self> {
        let mut steps =
            (op.name() == "linalg.generic" && op.results().len() == 1).then(|| op.children())?;
        let (end, extract) =
            (steps.pop()?, steps.pop().filter(|op| op.name() == "tensor.extract")?);
        let linear =
            |map| IndexingMap::from_attribute(AttributeValue::into_attribute(map, op.context()));
        let mut maps: Vec<_> =
            op.indexing_maps()?.into_iter().map(linear).collect::<Option<_>>()?;
        let (written, table) = (maps.pop()?, extract.operand(0));
        let inputs = op.operands().zip(maps).map(|(input, map)| Some((Shaped::of(input)?, map)));
        let inputs: Vec<Indexed> = inputs.collect::<Option<_>>()?;

        let as_loop = |value: Value<'c>| Some(value.defining_op()?.view::<IndexOp>()?.r#loop());
        let followed = Vec::from_iter(extract.operands().skip(1).map(as_loop));
        steps.retain(|step| {
            step.results().len() == 0
                || step.result(0).users() != [extract]
                || as_loop(step.result(0)).is_none()
        });
        let counted =
            Vec::from_iter(steps.iter().flat_map(|step| step.results()).filter_map(as_loop));
        let is_needed = |r#loop: &usize| {
            counted.contains(r#loop) || inputs.iter().any(|(_, map)| map.uses(*r#loop))
        };
        let index_loops = Vec::from_iter((0..written.loops).filter(is_needed));

        let sizes = program.sizes.of(Shaped::of(op.result(0))?);
        // A product may pack the table, and then has plain lookups read its panels.
        let is_shared_weights = constant(table).is_some_and(Dense::is_resource)
            && table.users().iter().any(|user| user.name() != "tensor.extract");
        let holds = end.operand(0) == extract.result(0)
            && written == IndexingMap::identity(sizes.len())
            && followed.iter().filter(|axis| axis.is_none()).count() == 1
            && (0..sizes.len())
                .any(|r#loop| !index_loops.contains(&r#loop) && !sizes[r#loop].is(1))
            && Extent::product(&sizes).estimate() >= MIN_LOOKUP_ELEMENTS
            && op.block_arguments().last()?.is_unused()
            && steps.iter().all(|step| step.regions().is_empty())
            && !op.holds(Op::owning(table)?)
            && check_type(op, table.r#type()).is_ok()
            && !is_shared_weights;
        holds.then_some(Self { op, inputs, extract, steps, followed, index_loops })
    }

    fn write(&self, program: &'c Program<'c>) -> Shaped<'c> {
        let (b, result) = (program.before(self.op), Shaped::new(self.op.result(0)));
        let (table, sizes) = (Shaped::new(self.extract.operand(0)), program.sizes.of(result));
        let axis = self.followed.iter().position(Option::is_none).expect("there is one");

        let mut loops = Loops::over(&sizes);
        let lookup = loops.add(Role::Lookup, program.sizes.of(table).swap_remove(axis));
        let of_loop = |r#loop: usize| Subscript::of_loop(loops.len(), r#loop.into());
        let inputs = [
            Access::tensor(
                table,
                self.followed
                    .iter()
                    .map(|r#loop| of_loop(r#loop.unwrap_or(lookup.index())))
                    .collect(),
            ),
            Access::tensor(
                self.write_indices(program, &sizes, axis),
                self.index_loops.iter().copied().map(of_loop).collect(),
            ),
        ];
        let kernel = Kernel {
            inputs: inputs.into_iter().collect(),
            destination: program.empty_like(&b, result),
            written: (0..sizes.len()).map(of_loop).collect(),
            loops,
        };
        let pick = |b: &_, elements: &PerInput<Value<'c>>| {
            PickOp::build(b, elements[0], elements[1], elements[0].r#type()).picked()
        };
        program.add_kernel((&b, self.op.location()), &kernel, pick).tensor()
    }

    fn write_indices(&self, program: &'c Program<'c>, sizes: &[Extent], axis: usize) -> Shaped<'c> {
        let (b, count) = (program.before(self.op), self.index_loops.len());
        let position = |r#loop| self.index_loops.iter().position(|&kept| kept == r#loop);
        let narrowed = IndexingMap::select(count, (0..sizes.len()).map(position));
        let inputs =
            Vec::from_iter(self.inputs.iter().map(|(input, map)| (*input, map.after(&narrowed))));
        let kept = Vec::from_iter(self.index_loops.iter().map(|&r#loop| sizes[r#loop].clone()));
        let output = (program.empty(&b, &kept, b.index_type()), IndexingMap::identity(count));
        b.generic(&inputs, &[output], |b, elements| {
            let mut copies: HashMap<_, _> = self
                .op
                .block_arguments()
                .iter()
                .map(|old| old.id())
                .zip(elements.iter().copied())
                .collect();
            for &step in &self.steps {
                let results = match step.view::<IndexOp>() {
                    Some(index) => {
                        vec![b.loop_index(position(index.r#loop()).expect("it is kept"))]
                    }
                    None => b
                        .copy_op(step, |value| *copies.get(&value.id()).unwrap_or(&value))
                        .results()
                        .collect(),
                };
                copies.extend(step.results().map(|old| old.id()).zip(results));
            }
            let index = self.extract.operand(1 + axis);
            vec![*copies.get(&index.id()).unwrap_or(&index)]
        })[0]
    }
}
