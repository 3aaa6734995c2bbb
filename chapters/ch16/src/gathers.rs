//! The ops of `linalg` that the optimizer has formed no kernel of. Most are gathers, which read where
//! their data says, and must check that first. Each gets a thread for each element that it writes.
//!
//! A thread cannot stop the program. One whose check fails stores that check's number in a buffer and
//! does nothing more, and the host looks there after the launch.

mod flat;

use std::cell::Cell;
use std::collections::HashMap;
use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::*;
use mountain_goat_bridge::{Affine, Builder, Dialect, Editor, Error, Op, Pass, Result, Value};

use crate::grid::{self, Code, Int, MAX_COUNT, MAX_ROUNDS};
use crate::wide;
use flat::Flat;

/// `--launch-gathers`
pub struct LaunchGathers;

impl Pass for LaunchGathers {
    const NAME: &str = "launch-gathers";
    const DESCRIPTION: &str =
        "Replace each linalg op on buffers with a launch, and checks of what that reports";
    const CREATES: &[Dialect] = &[AFFINE, ARITH, CF, GPU, INDEX, MEMREF, SCF];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<Op>(|b, op| match op.indexing_maps().filter(|_| op.results().len() == 0) {
            Some(maps) => {
                let dimensions = maps.first().map_or(0, |map| map.dim_count());
                let maps = Vec::from_iter(maps.into_iter().map(Affine::results_of));
                launch(b, op, maps, dimensions).map(|()| Some(Vec::new()))
            }
            None => Ok(None),
        })
    }
}

struct Gather<'c> {
    code: Code<'c>,
    op: Op<'c>,
    /// The subscripts of each operand.
    maps: Vec<Vec<Affine>>,
    /// By their ids: the buffers that it uses, and the numbers that it takes from outside.
    buffers: HashMap<usize, Flat<'c>>,
    numbers: HashMap<usize, Value<'c>>,
    checks: Vec<Op<'c>>,
    /// It holds 0, or 1 more than the position of a check that has failed.
    verdict: Option<Value<'c>>,
}

// ANCHOR: launch
fn launch<'c>(b: &Builder<'c>, op: Op<'c>, maps: Vec<Vec<Affine>>, loops: usize) -> Result {
    let place = Cell::new(*b);
    let (code, i32) = (Code::new(&place), b.integer_type(32));
    let gather = Gather::read(code, op, maps)?;
    let sizes = Vec::from_iter((0..loops).map(|r#loop| gather.size(r#loop)));
    let (parallel, serial): (Vec<_>, Vec<_>) =
        (0..loops).partition(|&r#loop| gather.is_parallel(r#loop));
    let count =
        |loops: &[usize]| loops.iter().fold(code.int(1), |count, &r#loop| count * sizes[r#loop]);
    grid::limit(count(&parallel), MAX_COUNT, "elements in its result")?;
    grid::limit(count(&serial), MAX_ROUNDS, "terms in a reduction that must keep its order")?;

    gather.verdict.inspect(|&verdict| grid::store(b.zero(i32), verdict, code.int(0)));
    grid::for_each("gather", count(&parallel), |number| {
        code.repeat(count(&serial), |round| {
            let mut point = vec![code.int(0); loops];
            for (loops, rounds) in [(&parallel, number), (&serial, round)] {
                let indices = rounds.unflatten(&Vec::from_iter(loops.iter().map(|&it| sizes[it])));
                zip(loops, indices).for_each(|(&r#loop, index)| point[r#loop] = index);
            }
            gather.write(&op.children(), &point, &mut gather.elements(&point));
        });
    });
    let verdict = gather.verdict.map(|verdict| grid::load(verdict, code.int(0)));
    for (check, number) in gather.checks.iter().zip(1..) {
        let passed = b.cmpi("ne", verdict.expect("there is a check"), b.integer(i32, number));
        b.with_location(check.location())
            .assert(passed, check.attribute::<String>("msg").unwrap_or_default());
    }
    Ok(())
}
// ANCHOR_END: launch

impl<'c> Gather<'c> {
    fn read(code: Code<'c>, op: Op<'c>, maps: Vec<Vec<Affine>>) -> Result<Self> {
        let (b, steps) = (code.b(), op.children());
        if let Some(step) = steps.iter().find(|step| !has_lowering(**step)) {
            let message = format!("this has no GPU kernel: each element takes a `{}`", step.name());
            return Err(Error::new(message).at(step.location()));
        }
        let (mut buffers, mut numbers) = (HashMap::new(), HashMap::new());
        let is_outside =
            |&value: &Value<'c>| !Op::owning(value).is_some_and(|owner| op.holds(owner));
        for value in
            op.operands().chain(steps.iter().flat_map(|step| step.operands()).filter(is_outside))
        {
            if value.r#type().is_mem_ref() {
                buffers.insert(value.id(), Flat::of(code, value)?);
            } else {
                numbers.insert(value.id(), wide::operand(&b, value));
            }
        }
        let checks = Vec::from_iter(steps.into_iter().filter(|step| step.name() == "cf.assert"));
        let verdict = (!checks.is_empty()).then(|| *b.alloc(&[1.into()], b.integer_type(32)));
        Ok(Self { code, op, maps, buffers, numbers, checks, verdict })
    }

    fn size(&self, r#loop: usize) -> Int<'c> {
        let along = |(operand, map): (Value, &Vec<Affine>)| {
            let axis = map.iter().position(|subscript| *subscript == Affine::Dimension(r#loop))?;
            Some(self.buffers[&operand.id()].sizes[axis])
        };
        self.op.operands().zip(&self.maps).find_map(along).expect("the op has verified")
    }

    /// Whether each round of a loop writes elements of its own.
    fn is_parallel(&self, r#loop: usize) -> bool {
        self.maps[self.first_output()..].iter().all(|map| map.contains(&Affine::Dimension(r#loop)))
    }

    fn first_output(&self) -> usize {
        self.maps.len() - self.op.children().last().map_or(0, |end| end.operands().len())
    }

    /// An operand's buffer, and the place of its element at a point.
    fn locate(&self, operand: usize, point: &[Int<'c>]) -> (Value<'c>, Int<'c>) {
        let (b, flat) = (self.code.b(), &self.buffers[&self.op.operand(operand).id()]);
        let subscript = |subscript: &Affine| {
            let map = Affine::map(b.context(), point.len(), 0, std::slice::from_ref(subscript));
            let apply = b.op("affine.apply").operands(point.iter().map(|index| index.value()));
            Int::of(self.code, apply.attribute("map", map).value(b.index_type()))
        };
        (*flat.elements, flat.position(self.maps[operand].iter().map(subscript)))
    }

    /// What stands in the kernel for each value that the body starts from.
    fn elements(&self, point: &[Int<'c>]) -> HashMap<usize, Value<'c>> {
        let mut known = self.numbers.clone();
        for (position, argument) in
            self.op.block_arguments().into_iter().enumerate().filter(|(_, it)| !it.is_unused())
        {
            let element =
                self.numbers.get(&self.op.operand(position).id()).copied().unwrap_or_else(|| {
                    let (buffer, at) = self.locate(position, point);
                    grid::load(buffer, at)
                });
            known.insert(argument.id(), element);
        }
        known
    }

    fn write(&self, steps: &[Op<'c>], point: &[Int<'c>], known: &mut HashMap<usize, Value<'c>>) {
        let (code, b) = (self.code, self.code.b());
        for (position, &step) in steps.iter().enumerate() {
            let numbers = Vec::from_iter(
                step.operands().filter_map(|operand| known.get(&operand.id()).copied()),
            );
            let subscript = |&number| {
                Int::of(code, b.op("arith.index_cast").operand(number).value(b.index_type()))
            };
            let results = match step.name() {
                "cf.assert" => {
                    return b.if_else(numbers[0], |b, holds| {
                        code.at(b, || {
                            if holds {
                                self.write(&steps[position + 1..], point, known)
                            } else {
                                self.report(step)
                            }
                        })
                    });
                }
                "linalg.yield" => {
                    for (output, value) in (self.first_output()..).zip(numbers) {
                        let (buffer, at) = self.locate(output, point);
                        grid::store(value, buffer, at);
                    }
                    return;
                }
                "linalg.index" => {
                    let r#loop: i64 = step.attribute("dim").expect("ODS requires it");
                    vec![wide::operand(&b, point[r#loop as usize].value())]
                }
                "memref.load" => {
                    let flat = &self.buffers[&step.operand(0).id()];
                    vec![grid::load(*flat.elements, flat.position(numbers.iter().map(subscript)))]
                }
                "memref.dim" => {
                    let sizes = self.buffers[&step.operand(0).id()].sizes.iter().zip(0..);
                    let i64 = b.integer_type(64);
                    vec![sizes.fold(b.zero(i64), |other, (size, axis)| {
                        b.select(
                            b.cmpi("eq", numbers[0], b.integer(i64, axis)),
                            wide::operand(&b, size.value()),
                            other,
                        )
                    })]
                }
                _ => wide::copy(&b, step, numbers),
            };
            known.extend(step.results().map(|old| old.id()).zip(results));
        }
    }

    fn report(&self, check: Op<'c>) {
        let (b, position) = (self.code.b(), self.checks.iter().position(|&other| other == check));
        let number = b.integer(b.integer_type(32), 1 + position.expect("it is listed") as i64);
        grid::store(number, self.verdict.expect("there is a check"), self.code.int(0));
    }
}

fn has_lowering(step: Op) -> bool {
    let is_on_numbers =
        || step.operands().chain(step.results()).all(|value| !value.r#type().is_mem_ref());
    matches!(
        step.name(),
        "cf.assert" | "linalg.index" | "linalg.yield" | "memref.dim" | "memref.load"
    ) || matches!(step.dialect(), "arith" | "math") && is_on_numbers()
}
