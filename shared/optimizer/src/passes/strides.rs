//! Obeys the layouts: each `plan.kernel` becomes a `plan.nest`, which reads storage by strides.
//! Reshapes vanish into those strides. Any other op gets its tensors in row-major order.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Builder, Dense, Dialect, Editor, Location, Op, Pass, Result, Shaped, ShapedType, Size, Value,
};

use super::CREATES;
use crate::analysis::arrays::{Array, Arrays, Rearranged, layout_of, row_major};
use crate::analysis::extent::Extent;
use crate::analysis::tensor_ops::{constant, is_empty_op, resized};
use crate::cost::pays_to_transpose;
use crate::plan::{Body, Factors, Heads, InputId, KernelOp, LoopId, Loops, Nest, Role, Subscript};
use crate::program::Program;
use crate::weights;

/// `--apply-layouts`
pub struct ApplyLayouts;

impl Pass for ApplyLayouts {
    const NAME: &str = "apply-layouts";
    const DESCRIPTION: &str = "Replace each plan.kernel with a plan.nest over strided storage";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            let (origins, exports) = Default::default();
            let mut placer = Placer { program, arrays: Arrays::new(program), origins, exports };
            program.ops.iter().for_each(|&op| placer.visit(op));
            Ok(())
        })
    }
}

struct Placer<'c> {
    program: &'c Program<'c>,
    arrays: Arrays<'c>,
    /// For a tensor that takes no nest to make, the ops that it comes from. Both maps are by ids.
    origins: HashMap<usize, Location<'c>>,
    /// For a tensor that has been placed, the same one in row-major order.
    exports: HashMap<usize, Shaped<'c>>,
}

impl<'c> Placer<'c> {
    // ANCHOR: visit
    fn visit(&mut self, op: Op<'c>) {
        let b = self.program.before(op);
        let array = match (self.arrays.rearranged_by(op), op.view::<KernelOp>()) {
            (Some(Rearranged::View(array)), _) => {
                op.remark("needs no kernel: it only changes the strides by which a tensor is read");
                self.origins.insert(op.result(0).id(), self.with_origins(op));
                array
            }
            (Some(Rearranged::Copy(source)), _) => {
                op.remark(
                    "becomes a copy: the axes that it merges do not follow each other in memory",
                );
                let sizes = self.program.sizes.of(Shaped::new(op.result(0)));
                let copy =
                    self.copy(&b.with_location(self.with_origins(op)), &source, type_for(&source));
                Array::dense(copy, sizes.clone(), &row_major(sizes.len()))
            }
            (_, Some(kernel)) => self.place(kernel),
            _ => return self.export_operands(op),
        };
        self.arrays.place(Shaped::new(op.result(0)), array);
    }
    // ANCHOR_END: visit

    fn place(&self, op: KernelOp<'c>) -> Array<'c> {
        let (program, layout, body) = (self.program, layout_of(op), Body::of(*op));
        let (b, old) =
            (program.before(*op).with_location(body.work), self.arrays.get(op.destination()));
        let declared = op.tensor().shape();
        let r#type = resized(declared, layout.iter().map(|&axis| declared.sizes()[axis]));
        let destination = match is_empty_op(op.destination()) {
            true => program.sizes.empty(&b, r#type, &old.permuted(&layout).sizes),
            false => self.in_row_major(&b, &old.permuted(&layout), r#type),
        };
        let result = Array::dense(destination, old.sizes, &layout);
        let mut nest = self.arrays.nest(&program.kernel(op), &result);
        if nest.loops.iter().any(|r#loop| r#loop.role.moves_result() && r#loop.size.is(0)) {
            return result;
        }

        let factors = Factors::of(&nest, &body);
        match factors {
            Some(factors) => self.arrange_product(&b, &mut nest, factors.scalars),
            None if body.attention.is_some() => self.arrange_attention(&b, &mut nest, &body),
            None => self.arrange(&b, &mut nest),
        }
        let place = (&b.with_location(self.with_origins(*op)), body.work);
        let new = program.add_nest(place, &nest, |b, elements| body.copy(b, elements));
        match (op.tile(), factors) {
            (Some(tile), Some(_)) => program.set_attribute(*new, "tile", tile),
            (Some(_), None) => op.remark("takes no tile: it is not a matrix product"),
            (None, _) => {}
        }
        Array { storage: new.tensor(), ..result }
    }

    /// Orders the loops so that the innermost ones go through neighbouring elements.
    fn arrange(&self, b: &Builder<'c>, nest: &mut Nest<'c>) {
        let main = nest.main_input();
        nest.sort_loops(|nest, role| match main {
            Some(main) if role != Role::Parallel => &nest.inputs[main],
            _ => &nest.output,
        });
        // Weights can be given the order that the loops want, at no cost at run time.
        let Some(inner) =
            nest.loops.with(Role::Parallel).next_back().filter(|_| nest.loops.len() > 1)
        else {
            return;
        };
        for input in nest.inputs.indices().filter(|&input| Some(input) != main) {
            let view = &nest.inputs[input];
            if view.source.weights().is_some()
                && nest.moves(view, inner)
                && !view.strides[inner].is(1)
            {
                let others = nest.loops.indices().filter(|&id| id != inner);
                self.rearrange(b, nest, input, others.chain([inner]).collect());
            }
        }
    }

    fn arrange_product(&self, b: &Builder<'c>, nest: &mut Nest<'c>, scalars: InputId) {
        nest.sort_loops(
            |nest, role| if role.moves_result() { &nest.output } else { &nest.inputs[scalars] },
        );
        let (view, depth) =
            (&nest.inputs[scalars], Vec::from_iter(nest.loops.with(Role::Reduction)));
        if let [depth] = depth[..]
            && nest.loops.with(Role::Row).any(|row| view.strides[row].is(1))
            && pays_to_transpose(
                view.strides[depth].estimate(),
                nest.loops[depth].size.estimate(),
                nest.footprint(view),
                nest.loops.with(Role::Column).map(|id| nest.loops[id].size.estimate()).product(),
            )
        {
            self.rearrange(b, nest, scalars, nest.loops.indices().collect());
        }
    }

    /// A mask is read a vector of queries at a time. One that serves several heads is transposed for that.
    fn arrange_attention(&self, b: &Builder<'c>, nest: &mut Nest<'c>, body: &Body<'c>) {
        nest.sort_loops(|nest, _| &nest.output);
        let Some(Heads { op, query, key, .. }) = Heads::of(nest, body) else { return };
        for input in body.inputs_for(op.score()) {
            let (view, batch) =
                (&nest.inputs[input], Vec::from_iter(nest.loops.with(Role::Parallel)));
            let is_shared = batch.iter().any(|&id| !nest.moves(view, id));
            if is_shared
                && nest.moves(view, key)
                && nest.moves(view, query)
                && !view.strides[query].is(1)
            {
                self.rearrange(b, nest, input, [batch, vec![key, query]].concat());
            }
        }
    }

    /// Gives a nest a copy of an input, which loops in this order go through from start to end.
    fn rearrange(
        &self,
        b: &Builder<'c>,
        nest: &mut Nest<'c>,
        input: InputId,
        mut order: Vec<LoopId>,
    ) {
        order.retain(|&id| nest.moves(&nest.inputs[input], id));
        if let Some(array) = Array::along(&nest.loops, &nest.inputs[input], &order) {
            nest.inputs[input] =
                array.view_of_copy(self.copy(b, &array, type_for(&array)), nest, &order);
        }
    }

    fn export_operands(&mut self, op: Op<'c>) {
        for (position, operand) in op.operands().enumerate() {
            let Some(tensor) = Shaped::of(operand).filter(|&tensor| self.arrays.is_placed(tensor))
            else {
                continue;
            };
            if !self.exports.contains_key(&tensor.id()) {
                let (b, array) = (self.program.after_definition(operand), self.arrays.get(tensor));
                let b = b.with_location(*self.origins.get(&tensor.id()).unwrap_or(&b.location()));
                if !self.is_whole(&array) {
                    let maker = tensor.defining_op().expect("it has been placed");
                    maker.remark(format!("is copied into row-major order, for a `{}`", op.name()));
                }
                self.exports.insert(tensor.id(), self.in_row_major(&b, &array, tensor.shape()));
            }
            self.program.set_operand(op, position, *self.exports[&tensor.id()]);
        }
    }

    /// A tensor of some type with an array's sizes and elements: its storage, or else a copy.
    fn in_row_major(
        &self,
        b: &Builder<'c>,
        array: &Array<'c>,
        r#type: ShapedType<'c>,
    ) -> Shaped<'c> {
        if array.sizes.contains(&Extent::ZERO) {
            return self.program.sizes.empty(b, r#type, &array.sizes);
        }
        let storage =
            if self.is_whole(array) { array.storage } else { self.copy(b, array, r#type) };
        self.reshape(b, storage, r#type, &array.sizes)
    }

    fn is_whole(&self, array: &Array<'c>) -> bool {
        array.is_row_major()
            && Extent::product(&array.sizes)
                == Extent::product(&self.program.sizes.of(array.storage))
    }

    /// New storage that has an array's elements in row-major order. Weights stay constants, of rank
    /// 1. Anything else gets the type.
    fn copy(&self, b: &Builder<'c>, array: &Array<'c>, r#type: ShapedType<'c>) -> Shaped<'c> {
        if let Some(bytes) = weights::gather(array) {
            return weights::add_constant(self.program, array.storage, bytes);
        }
        let (rank, destination) =
            (array.sizes.len(), self.program.sizes.empty(b, r#type, &array.sizes));
        if array.sizes.contains(&Extent::ZERO) {
            return destination;
        }
        let (copy, same_place) = (
            Array::dense(destination, array.sizes.clone(), &row_major(rank)),
            Subscript::identity(rank),
        );
        let inputs = [array.at(rank, &same_place)].into_iter().collect();
        let mut nest =
            Nest { loops: Loops::over(&array.sizes), inputs, output: copy.at(rank, &same_place) };
        self.arrange(b, &mut nest);
        self.program.add_nest((b, b.location()), &nest, |_, elements| elements[0]).tensor()
    }

    /// The same elements in the same order, with another type and other sizes.
    fn reshape(
        &self,
        b: &Builder<'c>,
        tensor: Shaped<'c>,
        r#type: ShapedType<'c>,
        sizes: &[Extent],
    ) -> Shaped<'c> {
        let cast = |tensor: Shaped<'c>, r#type: ShapedType<'c>| match tensor.shape() == r#type {
            true => tensor,
            false => Shaped::new(b.op("tensor.cast").operand(tensor).value(r#type)),
        };
        if self.program.sizes.of(tensor) == sizes {
            return cast(tensor, r#type);
        } else if let (Some(_), Some(sizes)) =
            (tensor.shape().static_sizes(), r#type.static_sizes())
        {
            return b.reshape(tensor, &sizes);
        }
        let flat_type =
            resized(r#type, [r#type.element_count().map_or(Size::Dynamic, Size::Static)]);
        let sizes = self.program.sizes.write_for(b, r#type, sizes);
        b.unflatten(cast(b.flatten(tensor), flat_type), &sizes)
    }

    /// An op's location, with those of the constants and the views that it reads.
    fn with_origins(&self, op: Op<'c>) -> Location<'c> {
        let origin = |operand: Value<'c>| match constant::<Dense>(operand) {
            Some(_) => Some(operand.location()),
            None => self.origins.get(&operand.id()).copied(),
        };
        let all: Vec<_> =
            [op.location()].into_iter().chain(op.operands().filter_map(origin)).collect();
        self.program.before(op).fused_location(&all)
    }
}

/// The type that states those of an array's sizes that are known.
fn type_for<'c>(array: &Array<'c>) -> ShapedType<'c> {
    resized(array.storage.shape(), array.sizes.iter().map(Extent::as_size))
}
