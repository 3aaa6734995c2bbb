//! Attention is a product of queries and keys, a softmax, and a product with values. The scores in
//! between grow with the square of the length. As one kernel, it keeps only a few of them at a time.

mod softmax;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Dialect, Editor, Pass, Result, Value};

use super::CREATES;
use crate::analysis::updates::{READS_TOO_LATE, would_read_too_late};
use crate::compose::Part;
use crate::cost::MAX_HEAD_ELEMENTS;
use crate::plan::{
    Access, AttendOp, InputId, Kernel, Leaf, LoopId, Loops, PerInput, Role, Subscript, bytes_of,
};
use crate::program::Program;
use softmax::{Seen, Softmax, Viewpoint};

/// `--fuse-attention`
pub struct FuseAttention;

impl Pass for FuseAttention {
    const NAME: &str = "fuse-attention";
    const DESCRIPTION: &str = "Make one kernel of two products and the softmax between them";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for op in program.kernels_without_layout() {
                let last = Part::read(program, op);
                match Attention::ending_in(program, &last).map(|attention| attention?.fuse(program)) {
                    Some(Ok(())) => op.remark("is the end of an attention, which becomes one kernel that stores no scores"),
                    Some(Err(reason)) => op.remark(format!("does not become one kernel with its softmax: {reason}")),
                    None => {}
                }
            }
            Ok(())
        })
    }
}

type Refusal = &'static str;

struct Attention<'a, 'c> {
    first: Seen<'c>,
    softmax: Softmax<'c>,
    last: &'a Part<'c>,
    /// The last product's loops, and then the one that the first sums over.
    loops: Loops,
    key: LoopId,
    /// The last product's inputs, in terms of those loops.
    inputs: PerInput<Access<'c>>,
    weights: InputId,
    values: InputId,
}

impl<'a, 'c> Attention<'a, 'c> {
    /// Gives `None` unless a kernel multiplies by a softmax.
    fn ending_in(program: &'c Program<'c>, last: &'a Part<'c>) -> Option<Result<Self, Refusal>> {
        let ([x, y], mut loops) = (last.body.multiplied_floats()?, last.kernel.loops.clone());
        let [key] = Vec::from_iter(loops.with(Role::Reduction))[..] else { return None };
        let depth = loops.add(Role::Reduction, 1);
        let same =
            (0..depth.index()).map(|id| Subscript::of_loop(loops.len(), id.into())).collect();
        let inputs: PerInput<_> =
            last.kernel.inputs.iter().map(|input| input.through(loops.len(), &same)).collect();
        let (weights, values, softmax) =
            [(x, y), (y, x)].into_iter().find_map(|(weights, values)| {
                Some((
                    weights,
                    values,
                    Viewpoint { program, loops: &loops, key }.softmax(&inputs[weights])?,
                ))
            })?;

        let first = softmax
            .scores
            .source
            .tensor()
            .and_then(|scores| scores.defining_op()?.view())
            .and_then(|op| {
                let own = program.kernel(op).loops;
                loops[depth].size = own[own.with(Role::Reduction).next()?].size.clone();
                Viewpoint { program, loops: &loops, key }.producer(&softmax.scores, Some(depth))
            });
        let first = first.filter(|first| first.part.body.multiplied_floats().is_some());
        let first = first.ok_or("its scores do not come straight from a product");
        Some(first.map(|first| Self { first, softmax, last, loops, key, inputs, weights, values }))
    }

    fn fuse(&self, program: &'c Program<'c>) -> Result<(), Refusal> {
        let (last, parts) = (self.last, Vec::from_iter(self.parts()));
        let is_private = |part: &&Part<'c>| {
            let is_ours = |user| parts.iter().any(|part| *part.op == user);
            part.op.block() == last.op.block() && part.op.tensor().users().into_iter().all(is_ours)
        };
        let own_tensor = |input: &Access<'c>| {
            parts.iter().any(|part| input.source.tensor() == Some(part.op.tensor()))
        };
        if !parts[..parts.len() - 1].iter().all(is_private)
            || self.inputs.iter().filter(|input| own_tensor(input)).count() > 1
            || [self.weights, self.values]
                .iter()
                .any(|&id| last.body.elements[id].users().len() > 1)
        {
            return Err("its scores or its weights have another use");
        } else if !last.kernel.fills_new_tensor(&program.sizes)
            || last.body.pooling.is_some()
            || last.op.tile().is_some()
        {
            return Err("it writes a part of a tensor, pools, or has been given a tile");
        } else if would_read_too_late(*self.first.part.op, *last.op) {
            return Err(READS_TOO_LATE);
        }

        let loops = self.roles(program.machine.vector_bytes)?;
        let same = (0..last.kernel.loops.len())
            .map(|id| Subscript::of_loop(loops.len(), id.into()))
            .collect();
        let written = last
            .kernel
            .written
            .iter()
            .map(|subscript| subscript.through(loops.len(), &same))
            .collect();
        let mut kernel = Kernel {
            loops,
            inputs: PerInput::new(),
            destination: last.kernel.destination,
            written,
        };
        let of_first: PerInput<_> =
            self.first.inputs.iter().map(|input| kernel.input(input.clone())).collect();
        let kept = |(id, input): (InputId, &Access<'c>)| {
            (id != self.weights).then(|| kernel.input(input.clone()))
        };
        let of_last: PerInput<_> = self.inputs.iter_enumerated().map(kept).collect();

        let b = program.before(*last.op);
        let all = b.fused_location(&Vec::from_iter(parts.iter().map(|part| part.op.location())));
        let work = b.fused_location(&Vec::from_iter(parts.iter().map(|part| part.body.work)));
        let new = program.add_kernel((&b.with_location(all), work), &kernel, |b, elements| {
            let score =
                self.first.part.body.copy(b, &of_first.iter().map(|&id| elements[id]).collect());
            self.write_rest(b, score, |id| {
                elements[of_last[id].expect("only the sum uses the weights")]
            })
        });
        let feature = kernel.loops.with(Role::Feature).next().expect("it has that role");
        let mut features_last = Vec::from_iter(0..kernel.written.len() as i64);
        features_last.sort_by_key(|&axis| kernel.written[axis as usize].moves_with(feature));
        program.set_attribute(*new, "layout", features_last);
        program.replace_uses(*last.op.tensor(), *new.tensor());
        Ok(())
    }

    /// The loops, with their roles in the new kernel.
    fn roles(&self, vector_bytes: usize) -> Result<Loops, Refusal> {
        const ODD: Refusal = "its loops are not those of queries, keys and values";
        let (mut loops, key, values) = (self.loops.clone(), self.key, &self.inputs[self.values]);
        let factors = self
            .first
            .part
            .body
            .multiplied_floats()
            .expect("it is a product")
            .map(|id| &self.first.inputs[id]);
        let (queries, keys) = match factors.map(|factor| factor.moves_with(key)) {
            [false, true] => (factors[0], factors[1]),
            [true, false] => (factors[1], factors[0]),
            _ => return Err(ODD),
        };
        let longest = |fits: &dyn Fn(LoopId) -> bool| {
            let length = |&id: &LoopId| loops[id].size.estimate();
            loops
                .with(Role::Parallel)
                .filter(|&id| fits(id))
                .max_by(|x, y| length(x).total_cmp(&length(y)))
                .ok_or(ODD)
        };
        let query = longest(&|id| {
            queries.moves_with(id) && !keys.moves_with(id) && !values.moves_with(id)
        })?;
        let feature = longest(&|id| {
            loops.counts(id) && values.moves_with(id) && !self.softmax.scores.moves_with(id)
        })?;
        let depth = loops.last_idx();

        let element = self.last.body.elements[self.values].r#type();
        let head = &loops[depth].size + &loops[feature].size;
        if head.known().is_none_or(|elements| elements > MAX_HEAD_ELEMENTS as i64) {
            return Err("its heads are too wide for the stack, or of a dynamic width");
        } else if loops[query].size.estimate() < (vector_bytes / bytes_of(element)) as f64 {
            return Err("it has too few queries to fill a vector, and so few scores");
        } else if self.first.part.body.reduction.is_some_and(|sum| sum.total.r#type() != element)
            || self.last.body.result.r#type() != element
            || loops.points() == Some(0)
        {
            return Err("it mixes types, or is empty");
        }
        (loops[query].role, loops[feature].role, loops[key].role) =
            (Role::Query, Role::Feature, Role::Key);
        Ok(loops)
    }

    /// The `plan.attend`, and whatever has joined the last product.
    fn write_rest(
        &self,
        b: &Builder<'c>,
        score: Value<'c>,
        element: impl Fn(InputId) -> Value<'c>,
    ) -> Value<'c> {
        let body = &self.last.body;
        let mut mean =
            AttendOp::build(b, score, element(self.values), self.softmax.zeroing, score.r#type())
                .mean();
        let leaf = |leaf, total| Leaf::input(leaf).map_or(total, &element);
        if let Some(sum) = body.reduction.filter(|_| !body.starts_at_zero()) {
            mean = b.addf(body.copy_value(b, sum.start, |it| leaf(it, mean)), mean);
        }
        body.copy_value(b, body.result, |it| leaf(it, mean))
    }

    fn parts(&self) -> impl Iterator<Item = &Part<'c>> {
        [&self.first.part].into_iter().chain(&self.softmax.parts).chain([self.last])
    }
}
