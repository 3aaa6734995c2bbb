//! What a nest computes at one point of its loops, whichever thread is there.

use std::collections::HashMap;
use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Type, Value, context_of};
use mountain_goat_optimizer::back_end::{
    Combiner, Extent, InputId, LoopId, Origin, PerInput, PerLoop, Role, Signature, Task, View,
};

use crate::grid::{self, Code, Guard, Int};
use crate::wide;

/// The index of each loop.
pub type Point<'c> = PerLoop<Int<'c>>;

/// A nest, and the values that its function has been given for it.
pub struct Work<'c> {
    pub code: Code<'c>,
    pub task: &'c Task<'c>,
    pub sources: PerInput<Source<'c>>,
    /// A nest in a chain of rows may have none.
    pub output: Option<Value<'c>>,
    symbols: Vec<Int<'c>>,
}

#[derive(Clone, Copy)]
pub enum Source<'c> {
    Buffer(Value<'c>),
    Number(Value<'c>),
    /// The element is its own position.
    Counter,
    /// The result of the nest at this place in a chain of rows.
    Earlier(usize),
}

impl<'c> Work<'c> {
    /// One for each of a kernel's nests.
    pub fn all(code: Code<'c>, kernel: &'c Signature<'c>, parameters: &[Value<'c>]) -> Vec<Self> {
        let [inputs, symbols, outputs] = kernel.split(parameters);
        let inputs = Vec::from_iter(inputs.iter().map(|&input| wide::operand(&code.b(), input)));
        let mut outputs = outputs.iter().map(|&output| wide::operand(&code.b(), output));
        let work = |(position, task): (usize, &'c Task<'c>)| {
            let output = kernel.outputs[position].is_stored().then(|| outputs.next()).flatten();
            let source = |view| match (kernel.origin(task, view), output) {
                (Origin::Input(at), _) if inputs[at].r#type().is_mem_ref() => {
                    Source::Buffer(inputs[at])
                }
                (Origin::Input(at), _) => Source::Number(inputs[at]),
                (Origin::Output(maker), Some(output)) if maker == position => {
                    Source::Buffer(output)
                }
                (Origin::Output(maker), _) => Source::Earlier(maker),
                (Origin::Counter, _) => Source::Counter,
            };
            let (sources, symbols) = (task.nest.inputs.iter().map(source), symbols.iter());
            let symbols = symbols.map(|&symbol| Int::of(code, symbol)).collect();
            Self { code, task, sources: sources.collect(), output, symbols }
        };
        kernel.tasks.iter().enumerate().map(work).collect()
    }

    pub fn int(&self, extent: &Extent) -> Int<'c> {
        extent.evaluate(|number| self.code.int(number), |symbol| self.symbols[symbol.index()])
    }

    /// The rounds that some loops make together.
    pub fn count(&self, loops: &[LoopId]) -> Int<'c> {
        self.int(&Extent::product(loops.iter().map(|&id| &self.task.nest.loops[id].size)))
    }

    /// The number of elements that it writes.
    pub fn outputs(&self) -> Int<'c> {
        self.count(&result_loops(self.task))
    }

    /// The number of terms in its reduction.
    pub fn terms(&self) -> Int<'c> {
        self.count(&self.loops(Role::Reduction))
    }

    /// The number of totals that it pools into one element.
    pub fn windows(&self) -> Int<'c> {
        self.count(&self.loops(Role::Window))
    }

    /// The point at which every index is 0.
    pub fn origin(&self) -> Point<'c> {
        self.task.nest.loops.iter().map(|_| self.code.int(0)).collect()
    }

    // ANCHOR: moved
    /// The point at which some loops have made so many rounds together. The last runs fastest.
    pub fn moved(&self, point: &Point<'c>, loops: &[LoopId], rounds: Int<'c>) -> Point<'c> {
        let (mut point, sizes) =
            (point.clone(), Vec::from_iter(loops.iter().map(|&id| self.count(&[id]))));
        zip(loops, rounds.unflatten(&sizes)).for_each(|(&id, index)| point[id] = index);
        point
    }

    pub fn address(&self, view: &View, point: &Point<'c>) -> Int<'c> {
        let steps = zip(&view.strides, point).map(|(stride, &index)| index * self.int(stride));
        steps.fold(self.int(&view.offset), |sum, step| sum + step)
    }
    // ANCHOR_END: moved

    /// Neighbouring numbers give neighbouring elements of the result.
    pub fn point_of_output(&self, number: Int<'c>) -> Point<'c> {
        self.moved(&self.origin(), &result_loops(self.task), number)
    }

    pub fn point_of_term(&self, point: &Point<'c>, term: Int<'c>) -> Point<'c> {
        self.moved(point, &self.loops(Role::Reduction), term)
    }

    /// An input's element at a point.
    pub fn read(&self, input: InputId, point: &Point<'c>) -> Value<'c> {
        let address = || self.address(&self.task.nest.inputs[input], point);
        match self.sources[input] {
            Source::Buffer(buffer) => grid::load(buffer, address()),
            Source::Number(number) => number,
            Source::Counter => wide::operand(&self.code.b(), address().value()),
            Source::Earlier(_) => unreachable!("a chain of rows reads those by itself"),
        }
    }

    /// Computes one of the body's values from its inputs' elements, and from its reduction's total.
    pub fn evaluate(
        &self,
        root: Value<'c>,
        total: Option<Value<'c>>,
        mut read: impl FnMut(InputId) -> Value<'c>,
    ) -> Value<'c> {
        let (body, mut copies) = (&self.task.body, HashMap::new());
        for value in body.needed_for(root) {
            let copy = match (body.as_input(value), total, value.defining_op()) {
                (Some(input), ..) => read(input),
                (_, Some(total), _) if body.reduction.is_some_and(|it| it.total == value) => total,
                (.., op) => {
                    let op = op.expect("an argument is an input");
                    let operands = op.operands().map(|operand| copies[&operand.id()]).collect();
                    wide::copy(&self.code.b(), op, operands)[0]
                }
            };
            copies.insert(value.id(), copy);
        }
        copies[&root.id()]
    }

    /// How it reduces, and the type that it does that in.
    pub fn reduction(&self) -> Option<(Combiner, Type<'c>)> {
        let fold = self.task.body.reduction?;
        Some((fold.combiner, sum_type(wide::type_for(&self.code.b(), fold.total.r#type()))))
    }

    /// A term of its reduction.
    pub fn term(&self, read: impl FnMut(InputId) -> Value<'c>) -> Option<Value<'c>> {
        Some(self.widened(self.evaluate(self.task.body.reduction?.term, None, read)))
    }

    /// The total of a reduction that has no loop, if it has one.
    pub fn only_term(&self, point: &Point<'c>) -> Option<Value<'c>> {
        self.term(|input| self.read(input, point))
    }

    /// A value that follows from the total of its terms, which has yet to meet the reduction's start.
    pub fn after_total(
        &self,
        root: Value<'c>,
        total: Option<Value<'c>>,
        mut read: impl FnMut(InputId) -> Value<'c>,
    ) -> Value<'c> {
        let total = self.task.body.reduction.zip(total).map(|(fold, total)| {
            let start = self.widened(self.evaluate(fold.start, None, &mut read));
            let (b, stated) = (self.code.b(), fold.total.r#type());
            let total = fold.combiner.apply(&b, start, total);
            if stated.is_f16() { b.op("arith.truncf").operand(total).value(stated) } else { total }
        });
        self.evaluate(root, total, read)
    }

    pub fn widened(&self, x: Value<'c>) -> Value<'c> {
        let wide = sum_type(x.r#type());
        if wide == x.r#type() { x } else { self.code.b().op("arith.extf").operand(x).value(wide) }
    }

    pub fn store(&self, value: Value<'c>, point: &Point<'c>) {
        let output = self.output.expect("it is stored");
        grid::store(value, output, self.address(&self.task.nest.output, point));
    }

    /// [`finish`](Self::finish), for one element.
    pub fn finish_one(
        &self,
        guard: Guard<'c>,
        point: &Point<'c>,
        total: impl FnOnce(&Point<'c>) -> Option<Value<'c>>,
    ) {
        self.finish(
            point,
            1,
            |point, _| (guard, point.clone()),
            |point| Vec::from_iter(total(point)),
        );
    }

    /// Computes so many elements of the result from the totals of their reductions, and stores them.
    /// `cell` says where each one is. Both closures get `start`, moved to one place in the pooling window.
    pub fn finish(
        &self,
        start: &Point<'c>,
        count: usize,
        cell: impl Fn(&Point<'c>, usize) -> (Guard<'c>, Point<'c>),
        totals: impl FnOnce(&Point<'c>) -> Vec<Value<'c>>,
    ) {
        let (body, b) = (&self.task.body, || self.code.b());
        let Some(pool) = body.pooling else {
            let totals = totals(start);
            for number in 0..count {
                let (guard, point) = cell(start, number);
                guard
                    .then(|| self.store(self.element(totals.get(number).copied(), &point), &point));
            }
            return;
        };
        let neutral = pool.combiner.neutral(&b(), wide::type_for(&b(), pool.total.r#type()));
        let pooled = self.code.fold(self.windows(), vec![neutral; count], |window, so_far| {
            let start = self.moved(start, &self.loops(Role::Window), window);
            let totals = totals(&start);
            let pool_one = |(number, so_far)| {
                let ((guard, point), total) = (cell(&start, number), totals.get(number).copied());
                guard.or(so_far, || {
                    let term = self.after_total(pool.term, total, |input| self.read(input, &point));
                    pool.combiner.apply(&b(), so_far, term)
                })
            };
            so_far.into_iter().enumerate().map(pool_one).collect()
        });
        for (number, pooled) in pooled.into_iter().enumerate() {
            let (guard, point) = cell(start, number);
            guard.then(|| {
                let first = self.evaluate(pool.start, None, |input| self.read(input, &point));
                self.store(pool.combiner.apply(&b(), first, pooled), &point);
            });
        }
    }

    fn element(&self, total: Option<Value<'c>>, point: &Point<'c>) -> Value<'c> {
        let body = &self.task.body;
        let Some(pick) = body.lookup else {
            return self.after_total(body.result, total, |input| self.read(input, point));
        };
        let (b, lookup) = (self.code.b(), self.loops(Role::Lookup));
        let round = self.evaluate(pick.round(), None, |input| self.read(input, point));
        let round =
            Int::of(self.code, b.op("arith.index_cast").operand(round).value(b.index_type()));
        let picked = self.moved(point, &lookup, round.min(self.count(&lookup) - 1));
        self.evaluate(pick.term(), None, |input| self.read(input, &picked))
    }

    fn loops(&self, role: Role) -> Vec<LoopId> {
        self.task.nest.loops.with(role).collect()
    }
}

/// The loops that move a nest's result, from the longest stride to the shortest.
pub fn result_loops(Task { nest, .. }: &Task) -> Vec<LoopId> {
    let mut loops =
        Vec::from_iter(nest.loops.indices().filter(|&id| nest.loops[id].role.moves_result()));
    let stride = |id: LoopId| nest.output.strides[id].estimate();
    loops.sort_by(|&x, &y| stride(y).total_cmp(&stride(x)));
    loops
}

/// A sum in `f16` would stop growing after about two thousand terms.
pub fn sum_type(term: Type) -> Type {
    if term.is_f16() { Type::float32(context_of(term)) } else { term }
}
