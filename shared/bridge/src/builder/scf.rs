//! Loops and conditionals: the `scf` dialect.

use melior::ir::ValueLike;

use crate::{Attribute, Builder, Op, Type, Value};

impl<'c> Builder<'c> {
    /// `scf.for %i = 0 to %end iter_args(%carried)`. `body` gets the index and the carried values,
    /// and returns those for the next round.
    pub fn for_loop(
        &self,
        end: Value<'c>,
        carried: &[Value<'c>],
        body: impl FnOnce(&Self, Value<'c>, &[Value<'c>]) -> Vec<Value<'c>>,
    ) -> Vec<Value<'c>> {
        let types: Vec<_> = carried.iter().map(|it| it.r#type()).collect();
        let op = self
            .op("scf.for")
            .operands([self.index(0), end, self.index(1)])
            .operands(carried.iter().copied())
            .results(types.iter().copied())
            .region(&[&[self.index_type()], &types[..]].concat())
            .insert();
        let (b, arguments) = self.enter(op, 0);
        let next = body(&b, arguments[0], &arguments[1..]);
        b.op("scf.yield").operands(next).insert();
        op.results().collect()
    }

    /// Asks LLVM not to unroll an `scf.for`. The lowerings pass the request on to the loop's branch.
    pub fn keep_rolled(&self, r#loop: Op<'c>) {
        self.ask_for_unrolling(r#loop, "disable");
    }

    /// Asks LLVM to unroll all rounds of an `scf.for`.
    pub fn unroll_fully(&self, r#loop: Op<'c>) {
        self.ask_for_unrolling(r#loop, "full");
    }

    fn ask_for_unrolling(&self, r#loop: Op<'c>, how: &str) {
        // The C API has no other way to make this attribute.
        let text = format!("#llvm.loop_annotation<unroll = <{how} = true>>");
        let request = Attribute::parse(self.context(), &text).expect("the llvm dialect is loaded");
        r#loop.set_attribute("loop_annotation", request);
    }

    /// `scf.if %condition`. `branch` is called with `true` for the one side, then with `false`.
    pub fn if_else(&self, condition: Value<'c>, mut branch: impl FnMut(&Self, bool)) {
        let op = self.op("scf.if").operand(condition).region(&[]).region(&[]).insert();
        for (region, holds) in [true, false].into_iter().enumerate() {
            let (b, _) = self.enter(op, region);
            branch(&b, holds);
            b.op("scf.yield").insert();
        }
    }

    /// [`if_else`](Self::if_else), where each side gives a value.
    pub fn if_value(
        &self,
        condition: Value<'c>,
        r#type: Type<'c>,
        mut branch: impl FnMut(&Self, bool) -> Value<'c>,
    ) -> Value<'c> {
        let op =
            self.op("scf.if").operand(condition).result(r#type).region(&[]).region(&[]).insert();
        for (region, holds) in [true, false].into_iter().enumerate() {
            let (b, _) = self.enter(op, region);
            let value = branch(&b, holds);
            b.op("scf.yield").operand(value).insert();
        }
        op.result(0)
    }
}
