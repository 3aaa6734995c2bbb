//! From `nn` to `linalg`, `arith` and `tensor`.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, CF, LINALG, MATH, TENSOR};
use mountain_goat_bridge::{
    Builder, Conversion, Dense, Dialect, Editor, Index, Indexed, IndexingMap, Op, Pass, Result,
    Shaped, Subscript, Type, Value,
};
use mountain_goat_tensor::DType;

use crate::constants::scalar;
use crate::functions::Function;
use crate::{DIALECT, NnOp, Number, ReduceOp, element, shapes, sizes};

// ANCHOR: pass
/// `--convert-nn-to-linalg`
pub struct ConvertNnToLinalg;

impl Pass for ConvertNnToLinalg {
    const NAME: &str = "convert-nn-to-linalg";
    const DESCRIPTION: &str = "Lower nn ops to linalg ops on tensors";
    const CREATES: &[Dialect] = &[ARITH, CF, LINALG, MATH, TENSOR];

    fn run(module: &mut Editor) -> Result {
        let conversion =
            Conversion::new(|same| same).illegal(DIALECT).pattern::<NnOp>(|b, op, operands| {
                let inputs: Vec<_> = operands.iter().copied().map(Shaped::new).collect();
                if let NnOp::Expect(op) = op {
                    b.assert(extract(b, inputs[0], &[]), op.message());
                    return Ok(Vec::new());
                }
                Ok(vec![*Lowering { b: *b, op: op.op(), inputs }.lower(op)?])
            });
        module.convert(&conversion)
    }
}
// ANCHOR_END: pass

struct Lowering<'c> {
    b: Builder<'c>,
    /// It has one result.
    op: Op<'c>,
    inputs: Vec<Shaped<'c>>,
}

impl<'c> Lowering<'c> {
    fn lower(&self, op: NnOp<'c>) -> Result<Shaped<'c>> {
        let (b, result) = (&self.b, sizes(self.op.result(0)));
        if result.contains(&0) {
            return Ok(self.empty(&result));
        } else if let Some(map) = shapes::source_map(op) {
            return Ok(self.elementwise(&[(self.inputs[0], map)], |_, it| it[0]));
        }
        Ok(match op {
            NnOp::Constant(op) => self.constant(op.value()),
            NnOp::Iota(op) => self.elementwise(&[], |b, _| {
                index_cast(b, b.loop_index(0), op.result().shape().element())
            }),
            NnOp::Map(op) => self.map(Function::named(&op.function())?),
            NnOp::Reshape(_) => b.reshape(self.inputs[0], &result),
            NnOp::Slice(op) => {
                let steps: Vec<_> =
                    op.steps().into_iter().map(|it| Index::Static(it as usize)).collect();
                b.slice(self.inputs[0], &op.starts(), &statics(&result), &steps)
            }
            NnOp::Pad(op) => self.pad(op.before(), &result),
            NnOp::Concat(op) => self.concat(op.axis()),
            NnOp::Gather(op) => self.gather(op.axis() as usize),
            NnOp::Reduce(op) => self.reduce(op, Function::named(&op.function())?),
            NnOp::Matmul(_) => self.matmul(&result),
            NnOp::Conv(op) => self.conv(&op.strides(), &op.dilations(), &result),
            NnOp::Broadcast(_) | NnOp::Transpose(_) | NnOp::Windows(_) | NnOp::Expect(_) => {
                unreachable!("these are lowered above")
            }
        })
    }

    fn constant(&self, elements: Dense<'c>) -> Shaped<'c> {
        match elements.splat_element() {
            Some(number) => {
                let scalar = self
                    .b
                    .op("arith.constant")
                    .attribute("value", number)
                    .value(elements.shape().element());
                self.b.fill(scalar, self.empty(&elements.sizes()))
            }
            None => self.b.dense(elements),
        }
    }

    fn map(&self, function: Function) -> Shaped<'c> {
        let same = IndexingMap::identity(self.inputs[0].shape().rank());
        let inputs: Vec<_> = self.inputs.iter().map(|&it| (it, same.clone())).collect();
        let from = element(self.inputs[inputs.len() - 1]);
        self.elementwise(&inputs, |b, elements| function.write(b, elements, from, self.element()))
    }

    fn pad(&self, before: Vec<i64>, result: &[usize]) -> Shaped<'c> {
        let (b, input, value) = (&self.b, self.inputs[0], self.inputs[1]);
        // The optimizer knows a constant border when it sees one.
        let filled =
            value.defining_op().filter(|op| op.name() == "linalg.fill").map(|op| op.operand(0));
        let value = filled.unwrap_or_else(|| extract(b, value, &[]));
        if sizes(input).contains(&0) {
            return b.fill(value, self.empty(result));
        }
        let after = |(axis, size): (usize, usize)| (result[axis] - size) as i64 - before[axis];
        let op = b
            .op("tensor.pad")
            .operand_groups(&[&[*input], &[], &[]])
            .attribute(
                "static_high",
                sizes(input).into_iter().enumerate().map(after).collect::<Vec<_>>(),
            )
            .attribute("static_low", before)
            .region(&vec![b.index_type(); result.len()])
            .result(self.op.result(0).r#type())
            .insert();
        b.enter(op, 0).0.op("tensor.yield").operand(value).insert();
        Shaped::new(op.result(0))
    }

    fn concat(&self, axis: i64) -> Shaped<'c> {
        let parts = self.inputs.iter().copied().filter(|&it| !sizes(it).contains(&0));
        Shaped::new(
            self.b
                .op("tensor.concat")
                .operands(parts)
                .attribute("dim", axis)
                .value(self.op.result(0).r#type()),
        )
    }

    fn gather(&self, axis: usize) -> Shaped<'c> {
        let (input, indices) = (self.inputs[0], self.inputs[1]);
        let (size, after) = (sizes(input)[axis] as i64, axis + indices.shape().rank());
        let rank = sizes(self.op.result(0)).len();
        self.elementwise(&[(indices, IndexingMap::select(rank, axis..after))], |b, elements| {
            let (index, number) = (elements[0], |it| b.integer(elements[0].r#type(), it));
            let index = b.select(
                b.cmpi("slt", index, number(0)),
                b.binary("arith.addi", index, number(size)),
                index,
            );
            let complaint = format!("an index is out of range: axis {axis} has {size} elements");
            b.assert(b.cmpi("ult", index, number(size)), complaint);
            let loops = |range: std::ops::Range<usize>| {
                range.map(|it| b.loop_index(it)).collect::<Vec<_>>()
            };
            extract(
                b,
                input,
                &[loops(0..axis), vec![index_cast(b, index, b.index_type())], loops(after..rank)]
                    .concat(),
            )
        })
    }

    fn reduce(&self, op: ReduceOp, function: Function) -> Shaped<'c> {
        let (rank, result, holds) =
            (self.inputs[0].shape().rank(), sizes(op.result()), self.element());
        let axes = (0..rank).map(|axis| (!op.axes().contains(&(axis as i64))).then_some(axis));
        let written =
            IndexingMap::select(rank, axes.filter(|it| it.is_some() || result.len() == rank));
        let (input, output) = (
            (self.inputs[0], IndexingMap::identity(rank)),
            (self.filled(&result, op.start()), written),
        );
        self.b.generic(&[input], &[output], |b, it| {
            vec![function.write(b, &[it[1], it[0]], holds, holds)]
        })[0]
    }

    fn matmul(&self, result: &[usize]) -> Shaped<'c> {
        let batch = result.len() - 2;
        let (row, column, term) = (batch, batch + 1, batch + 2);
        let maps = [[row, term], [term, column], [row, column]]
            .map(|it| IndexingMap::select(batch + 3, (0..batch).chain(it)));
        self.sum_of_products([self.inputs[0], self.inputs[1]], maps, result)
    }

    // ANCHOR: conv
    /// `result[n, g, o, y, x] += input[n, g * C + c, y * stride + i * dilation, ...]
    ///                           * filters[g, o, c, i, j]`
    fn conv(&self, strides: &[i64], dilations: &[i64], result: &[usize]) -> Shaped<'c> {
        let (input, filters, space) = (self.inputs[0], sizes(self.inputs[1]), strides.len());
        let groups = sizes(input)[1] / filters[1];
        // Most convolutions have one group, or one output in each, and need only one of `g` and `o`.
        let channels: Vec<_> = match [groups, filters[0] / groups] {
            [1, size] | [size, 1] => vec![size],
            both => both.to_vec(),
        };
        let (first_position, outer) = (1 + channels.len(), 1 + channels.len() + space);
        let loops = outer + 1 + space;

        let group_start = if groups > 1 { filters[1] as i64 } else { 0 };
        let mut read = IndexingMap::select(loops, [0]);
        read.subscripts.push(
            Subscript::of_loop(loops, outer).plus(group_start, &Subscript::of_loop(loops, 1)),
        );
        read.subscripts.extend(shapes::sliding(
            loops,
            [first_position, outer + 1],
            strides,
            dilations,
        ));
        let weights = IndexingMap::select(loops, (1..first_position).chain(outer..loops));
        let maps = [read, weights, IndexingMap::select(loops, 0..outer)];

        let filters = self.b.reshape(self.inputs[1], &[&channels, &filters[1..]].concat());
        let sums = self.sum_of_products(
            [input, filters],
            maps,
            &[&result[..1], &channels, &result[2..]].concat(),
        );
        self.b.reshape(sums, result)
    }
    // ANCHOR_END: conv

    fn sum_of_products(
        &self,
        [x, y]: [Shaped<'c>; 2],
        [x_map, y_map, written]: [IndexingMap; 3],
        result: &[usize],
    ) -> Shaped<'c> {
        let [add, mul] = if self.element().is_float() {
            ["arith.addf", "arith.mulf"]
        } else {
            ["arith.addi", "arith.muli"]
        };
        let output = (self.filled(result, Number::Integer(0)), written);
        self.b.generic(&[(x, x_map), (y, y_map)], &[output], |b, it| {
            vec![b.binary(add, it[2], b.binary(mul, it[0], it[1]))]
        })[0]
    }

    fn elementwise(
        &self,
        inputs: &[Indexed<'c>],
        compute: impl FnOnce(&Builder<'c>, &[Value<'c>]) -> Value<'c>,
    ) -> Shaped<'c> {
        let result = sizes(self.op.result(0));
        let output = (self.empty(&result), IndexingMap::identity(result.len()));
        self.b.generic(inputs, &[output], |b, elements| vec![compute(b, elements)])[0]
    }

    fn filled(&self, sizes: &[usize], number: Number) -> Shaped<'c> {
        let destination = self.empty(sizes);
        self.b.fill(scalar(&self.b, number, self.element()), destination)
    }

    fn empty(&self, sizes: &[usize]) -> Shaped<'c> {
        self.b.empty(&statics(sizes), self.element().to_type(self.b.context()))
    }

    fn element(&self) -> DType {
        element(self.op.result(0))
    }
}

fn statics<'c>(sizes: &[usize]) -> Vec<Index<'c>> {
    sizes.iter().map(|&size| size.into()).collect()
}

fn extract<'c>(b: &Builder<'c>, tensor: Shaped<'c>, position: &[Value<'c>]) -> Value<'c> {
    b.op("tensor.extract")
        .operand(tensor)
        .operands(position.iter().copied())
        .value(tensor.shape().element())
}

fn index_cast<'c>(b: &Builder<'c>, x: Value<'c>, to: Type<'c>) -> Value<'c> {
    b.op("arith.index_cast").operand(x).value(to)
}
