//! What each of the optimizer's passes starts from.

use std::ops::Deref;

use mountain_goat_bridge::{
    Builder, Editor, Location, Op, Result, Shaped, ShapedType, Trait, Type, Value, View,
};

use crate::analysis::extent::Extent;
use crate::analysis::sizes::Sizes;
use crate::machine::{Machine, is_left_to_schedule};
use crate::plan::{Kernel, KernelOp, Nest, NestOp, PerInput};
use crate::resources::Resources;

/// A module that a pass is changing. It dereferences to the module's editor.
pub struct Program<'c> {
    module: &'c Editor<'c>,
    pub machine: Machine,
    pub sizes: Sizes<'c>,
    pub resources: Resources<'c>,
    /// The ops as they were when the pass began, each after those inside it. The bodies of kernels
    /// are left out.
    pub ops: Vec<Op<'c>>,
}

impl<'c> Program<'c> {
    /// Has a pass do its work, unless a schedule has taken the optimizer's place. A pass only adds
    /// ops and redirects uses, and this then erases what nothing uses any more.
    pub fn optimize(
        module: &mut Editor,
        work: impl for<'a> FnOnce(&'a Program<'a>) -> Result,
    ) -> Result {
        if is_left_to_schedule(module.root()) { Ok(()) } else { Self::edit(module, work) }
    }

    /// [`optimize`](Self::optimize), with or without a schedule.
    pub fn edit(
        module: &mut Editor,
        work: impl for<'a> FnOnce(&'a Program<'a>) -> Result,
    ) -> Result {
        // Most passes find nothing to do in a given program, and the verifier is much of a pass's time.
        module.verify_only_if_edited();
        let mut ops = Vec::new();
        list_ops(module.root(), &mut ops);
        let (machine, sizes) = (Machine::of(module.root()), Sizes::new(module, &ops));
        work(&Program { module, machine, sizes, resources: Resources::default(), ops })?;
        module.erase_unused(|op| op.has(Trait::DeadIfUnused));
        Ok(())
    }

    /// Those of [`ops`](Self::ops) that are of one kind.
    pub fn all<V: View<'c>>(&self) -> impl Iterator<Item = V> {
        self.ops.iter().copied().filter_map(V::of)
    }

    pub fn kernel(&self, op: KernelOp<'c>) -> Kernel<'c> {
        Kernel::read(*op, |value| self.sizes.index(value)).expect("the op has verified")
    }

    pub fn nest(&self, op: NestOp<'c>) -> Nest<'c> {
        Kernel::read(*op, |value| self.sizes.index(value)).expect("the op has verified").into()
    }

    /// Inserts a `plan.kernel`, as [`Kernel::write`] does.
    pub fn add_kernel(
        &self,
        (b, work): (&Builder<'c>, Location<'c>),
        kernel: &Kernel<'c>,
        body: impl FnOnce(&Builder<'c>, &PerInput<Value<'c>>) -> Value<'c>,
    ) -> KernelOp<'c> {
        let op = kernel.write((b, &self.sizes), ("plan.kernel", work), body);
        op.view().expect("it has that name")
    }

    /// Inserts a `plan.nest`.
    pub fn add_nest(
        &self,
        (b, work): (&Builder<'c>, Location<'c>),
        nest: &Nest<'c>,
        body: impl FnOnce(&Builder<'c>, &PerInput<Value<'c>>) -> Value<'c>,
    ) -> NestOp<'c> {
        let op = Kernel::from(nest).write((b, &self.sizes), ("plan.nest", work), body);
        op.view().expect("it has that name")
    }

    /// Gives a `plan.nest` other loops, strides or tensors.
    pub fn update_nest(&self, op: NestOp<'c>, nest: &Nest<'c>) {
        Kernel::from(nest).update(self.module, &self.sizes, *op);
    }

    /// The kernels that a pass may still rewrite. To have a layout is to have been planned.
    pub fn kernels_without_layout(&self) -> impl Iterator<Item = KernelOp<'c>> {
        self.all::<KernelOp>().filter(|op| op.layout().is_none())
    }

    /// A `tensor.empty` whose type states those sizes that are known.
    pub fn empty(&self, b: &Builder<'c>, sizes: &[Extent], element: Type<'c>) -> Shaped<'c> {
        let stated = Vec::from_iter(sizes.iter().map(Extent::as_size));
        self.sizes.empty(b, ShapedType::tensor(&stated, element), sizes)
    }

    /// A `tensor.empty` with the type and the sizes of another tensor.
    pub fn empty_like(&self, b: &Builder<'c>, tensor: Shaped<'c>) -> Shaped<'c> {
        self.sizes.empty(b, tensor.shape(), &self.sizes.of(tensor))
    }
}

impl<'c> Deref for Program<'c> {
    type Target = Editor<'c>;

    fn deref(&self) -> &Editor<'c> {
        self.module
    }
}

fn list_ops<'c>(parent: Op<'c>, ops: &mut Vec<Op<'c>>) {
    for op in parent.children() {
        if op.view::<KernelOp>().is_none() && op.view::<NestOp>().is_none() {
            list_ops(op, ops);
        }
        ops.push(op);
    }
}
