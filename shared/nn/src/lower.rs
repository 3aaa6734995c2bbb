//! From `nn` to `linalg`, `arith` and `tensor`, and to `scf` for what needs a loop or a branch.

mod checks;
mod control;
mod sizes;
mod top;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, CF, LINALG, MATH, SCF, TENSOR};
use mountain_goat_bridge::{
    Builder, Conversion, Dense, Dialect, Editor, Index, Indexed, IndexingMap, Location, Op, Pass,
    Result, Shaped, ShapedType, Subscript, Type, Value, context_of, ensure,
};
use mountain_goat_tensor::DType;

use crate::constants::scalar;
use crate::functions::Function;
use crate::types::{dims_of, element_of, stored_type};
use crate::{AnyOp, DIALECT, Dim, InsertOp, Number, ReduceOp, dims, element, shapes};
use sizes::{index, indices, reshape, size};

/// `--convert-nn-to-linalg`
pub struct ConvertNnToLinalg;

// ANCHOR: pass
impl Pass for ConvertNnToLinalg {
    const NAME: &str = "convert-nn-to-linalg";
    const DESCRIPTION: &str = "Lower nn ops to linalg ops on tensors";
    const CREATES: &[Dialect] = &[ARITH, CF, LINALG, MATH, SCF, TENSOR];

    fn run(module: &mut Editor) -> Result {
        let conversion = Conversion::new(convert_type).illegal(DIALECT).pattern::<AnyOp>(lower);
        let conversion = conversion.legality(sizes::legality).function_signatures().returns();
        let conversion = conversion.calls().structured_control_flow().pattern::<Op>(retype);
        let functions = checks::add(module)?;
        module.convert(&conversion)?;
        sizes::compute(module, &functions)
    }
}

fn lower<'c>(b: &Builder<'c>, op: AnyOp<'c>, operands: &[Value<'c>]) -> Result<Vec<Value<'c>>> {
    let inputs: Vec<_> = operands.iter().copied().map(Shaped::new).collect();
    Ok(match op {
        AnyOp::Scan(op) => control::scan(b, op, &inputs),
        AnyOp::If(op) => control::branch(b, op, inputs[0]),
        AnyOp::Yield(_) => Vec::new(),
        AnyOp::Expect(op) => {
            b.assert(extract(b, inputs[0], &[]), op.message());
            Vec::new()
        }
        _ => vec![*Lowering { b: *b, op: op.op(), inputs }.lower(op)?],
    })
}
// ANCHOR_END: pass

/// An op of another dialect that only passes tensors on or takes parts of them, with the new types.
fn retype<'c>(b: &Builder<'c>, op: Op<'c>, operands: &[Value<'c>]) -> Result<Vec<Value<'c>>> {
    ensure!(op.regions().is_empty() && op.dialect() != DIALECT.name(), "has no lowering");
    let results = op.results().map(|result| convert_type(result.r#type()));
    let new = b.op(op.name()).operands(operands.to_vec()).results(results);
    let new = op.attributes().into_iter().fold(new, |new, (name, it)| new.attribute(&name, it));
    Ok(new.insert().results().collect())
}

fn convert_type(old: Type) -> Type {
    let tensor = ShapedType::of(old).filter(|it| it.is_tensor() && dims_of(*it).is_some());
    match tensor.zip(tensor.and_then(element_of)) {
        Some((tensor, holds)) => {
            *ShapedType::tensor(&tensor.sizes(), stored_type(context_of(old), holds))
        }
        None => old,
    }
}

struct Lowering<'c> {
    b: Builder<'c>,
    /// It has one result. Only its own operands tell which integers have a sign.
    op: Op<'c>,
    inputs: Vec<Shaped<'c>>,
}

impl<'c> Lowering<'c> {
    fn lower(&self, op: AnyOp<'c>) -> Result<Shaped<'c>> {
        let (b, result) = (&self.b, dims(self.op.result(0)));
        if result.contains(&0.into()) {
            return Ok(self.empty(&result));
        } else if let Some(map) = shapes::source_map(op) {
            let input =
                if let AnyOp::Broadcast(_) = op { self.stretched(&result) } else { self.inputs[0] };
            return Ok(self.elementwise(&[(input, map)], |_, it| it[0]));
        }
        Ok(match op {
            AnyOp::Constant(op) => self.constant(op.elements()?),
            AnyOp::Iota(op) => self.elementwise(&[], |b, _| {
                index_cast(b, b.loop_index(0), op.result().shape().element())
            }),
            AnyOp::Map(op) => self.map(Function::named(&op.function())?),
            AnyOp::Sizes(op) => {
                let elements = op.elements().into_iter().flatten().map(|it| sizes::integer(b, it));
                let elements = Vec::from_iter(elements);
                Shaped::new(
                    b.op("tensor.from_elements").operands(elements).value(op.result().shape()),
                )
            }
            AnyOp::Reshape(_) => reshape(b, self.inputs[0], &self.dims(0), &result),
            AnyOp::Slice(op) => {
                self.slice(&shapes::all(&op.starts()), &result, &shapes::all(&op.steps()))
            }
            AnyOp::DynamicSlice(op) => {
                self.slice(&op.offsets().unwrap_or_default(), &result, &shapes::all(&op.steps()))
            }
            AnyOp::Insert(op) => self.insert(op),
            AnyOp::Pad(op) => self.pad(op.before(), &result),
            AnyOp::Concat(op) => self.concat(op.axis()),
            AnyOp::Gather(op) => self.gather(op.axis() as usize),
            AnyOp::Scatter(op) => self.scatter(Function::named(&op.function()).ok()),
            AnyOp::Top(op) => top::lower(b, op, self.inputs[0])?,
            AnyOp::Reduce(op) => self.reduce(op, Function::named(&op.function())?),
            AnyOp::Matmul(_) => self.matmul(&result),
            AnyOp::Conv(op) => self.conv(&op.strides(), &op.dilations(), &result),
            _ => unreachable!("the others are lowered above"),
        })
    }

    fn constant(&self, elements: Dense<'c>) -> Shaped<'c> {
        let elements = self.as_stored(elements);
        match elements.splat_element() {
            Some(number) => {
                let scalar = self
                    .b
                    .op("arith.constant")
                    .attribute("value", number)
                    .value(elements.shape().element());
                // Upstream's folder has dropped the place of a constant that it moved, and a fill is work.
                let user = self
                    .op
                    .result(0)
                    .users()
                    .pop()
                    .filter(|_| self.op.location() == Location::unknown(self.b.context()));
                let b = self.b.with_location(user.unwrap_or(self.op).location());
                let placed = Self { b, op: self.op, inputs: Vec::new() };
                placed.b.fill(scalar, placed.empty(&shapes::all(&elements.sizes())))
            }
            None => self.b.dense(elements),
        }
    }

    /// The same bits, in the converted type.
    fn as_stored(&self, elements: Dense<'c>) -> Dense<'c> {
        let (old, new) =
            (elements.shape(), ShapedType::tensor(&elements.shape().sizes(), self.stored()));
        match elements.splat_element() {
            _ if old == new => elements,
            Some(only) => {
                let one = Dense::from_splat(ShapedType::tensor(&[], old.element()), only);
                Dense::from_bytes(new, &one.to_bytes())
            }
            None => match elements.blob() {
                Some(blob) => Dense::from_blob(new, "weights", blob),
                None => Dense::from_bytes(new, elements.bytes().unwrap_or_default()),
            },
        }
    }

    fn map(&self, function: Function) -> Shaped<'c> {
        let same = IndexingMap::identity(self.inputs[0].shape().rank());
        let inputs: Vec<_> = self.inputs.iter().map(|&it| (it, same.clone())).collect();
        let from = element(self.op.operand(inputs.len() - 1));
        self.elementwise(&inputs, |b, elements| function.write(b, elements, from, self.element()))
    }

    fn slice(&self, starts: &[Dim], sizes: &[Dim], steps: &[Dim]) -> Shaped<'c> {
        let [starts, sizes, steps] = [starts, sizes, steps].map(|all| indices(&self.b, all));
        self.b.part(self.inputs[0], [&starts, &sizes, &steps])
    }

    fn insert(&self, op: InsertOp) -> Shaped<'c> {
        let (b, whole, part) = (&self.b, self.inputs[0], self.inputs[1]);
        if self.dims(1).contains(&0.into()) {
            return whole;
        }
        let window = [op.offsets().unwrap_or_default(), self.dims(1), shapes::all(&op.steps())];
        let [mut starts, sizes, steps] = window.map(|all| indices(b, &all));
        for (axis, &index) in op.axes().into_iter().map(|axis| axis as usize).zip(&self.inputs[2..])
        {
            starts[axis] =
                checked_index(b, extract(b, index, &[]), axis, self.dims(0)[axis]).into();
        }
        b.insert_part(part, whole, [&starts, &sizes, &steps])
    }

    /// A broadcast's input. Along an axis that may turn out to have size 1, it is read in steps of 0 or 1.
    fn stretched(&self, result: &[Dim]) -> Shaped<'c> {
        let input = self.dims(0);
        let axis = |(&from, &to): (&Dim, &Dim)| match from == 1 {
            true => (from, from),
            false => (to, if from.keeps_beside(to) { 1.into() } else { Dim::from(1).less(from) }),
        };
        let axes = input.iter().zip(&result[result.len() - input.len()..]);
        let (sizes, steps): (Vec<_>, Vec<_>) = axes.map(axis).unzip();
        if sizes == input {
            self.inputs[0]
        } else {
            self.slice(&vec![0.into(); sizes.len()], &sizes, &steps)
        }
    }

    fn pad(&self, before: Vec<i64>, result: &[Dim]) -> Shaped<'c> {
        let (b, input, value) = (&self.b, self.inputs[0], self.inputs[1]);
        // The optimizer knows a constant border when it sees one.
        let filled =
            value.defining_op().filter(|op| op.name() == "linalg.fill").map(|op| op.operand(0));
        let value = filled.unwrap_or_else(|| extract(b, value, &[]));
        if self.dims(0).contains(&0.into()) {
            return b.fill(value, self.empty(result));
        }
        let after = |(axis, size): (usize, Dim)| index(b, result[axis] - size - before[axis]);
        let after = Vec::from_iter(self.dims(0).into_iter().enumerate().map(after));
        let op = b
            .op("tensor.pad")
            .operand_groups(&[&[*input], &[], &Index::dynamic(&after)])
            .attribute("static_high", Index::statics(&after))
            .attribute("static_low", before)
            .region(&vec![b.index_type(); result.len()])
            .result(convert_type(self.op.result(0).r#type()))
            .insert();
        b.enter(op, 0).0.op("tensor.yield").operand(value).insert();
        Shaped::new(op.result(0))
    }

    fn concat(&self, axis: i64) -> Shaped<'c> {
        let parts =
            self.inputs.iter().copied().filter(|it| !it.shape().sizes().contains(&0.into()));
        Shaped::new(
            self.b
                .op("tensor.concat")
                .operands(parts)
                .attribute("dim", axis)
                .value(convert_type(self.op.result(0).r#type())),
        )
    }

    fn gather(&self, axis: usize) -> Shaped<'c> {
        let (input, indices) = (self.inputs[0], self.inputs[1]);
        let (size, after) = (self.dims(0)[axis], axis + indices.shape().rank());
        let (b, result) = (&self.b, dims(self.op.result(0)));
        let rank = result.len();
        // One position of a tensor that grows, such as a cache, is a slice, which its users can read in place.
        if self.dims(1) == [1] && shapes::known(&result).is_none() {
            let [mut starts, sizes, steps] = [vec![0.into(); rank], result, vec![1.into(); rank]]
                .map(|all| self::indices(b, &all));
            starts[axis] = checked_index(b, extract(b, indices, &[b.index(0)]), axis, size).into();
            return b.part(input, [&starts, &sizes, &steps]);
        }
        self.elementwise(&[(indices, IndexingMap::select(rank, axis..after))], |b, elements| {
            let index = checked_index(b, elements[0], axis, size);
            let before = (0..axis).map(|it| b.loop_index(it));
            let position = before.chain([index]).chain((after..rank).map(|it| b.loop_index(it)));
            extract(b, input, &Vec::from_iter(position))
        })
    }

    /// Two updates may meet in one row, so these are loops, and no `linalg.generic`.
    fn scatter(&self, combine: Option<Function>) -> Shaped<'c> {
        let (input, indices, updates) = (self.inputs[0], self.inputs[1], self.inputs[2]);
        let (shape, holds) = (self.dims(2), self.element());
        repeat(&self.b, shape[0], input, |b, update, result| {
            let row = checked_index(b, extract(b, indices, &[update]), 0, self.dims(0)[0]);
            repeat(b, shape[1], result, |b, column, result| {
                let mut new = extract(b, updates, &[update, column]);
                if let Some(function) = &combine {
                    new =
                        function.write(b, &[extract(b, result, &[row, column]), new], holds, holds);
                }
                insert(b, new, result, &[row, column])
            })
        })
    }

    fn reduce(&self, op: ReduceOp, function: Function) -> Shaped<'c> {
        let (rank, result, holds) =
            (self.inputs[0].shape().rank(), dims(op.result()), self.element());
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

    fn matmul(&self, result: &[Dim]) -> Shaped<'c> {
        let batch = result.len() - 2;
        let (row, column, term) = (batch, batch + 1, batch + 2);
        let maps = [[row, term], [term, column], [row, column]]
            .map(|it| IndexingMap::select(batch + 3, (0..batch).chain(it)));
        self.sum_of_products([self.inputs[0], self.inputs[1]], maps, result)
    }

    // ANCHOR: conv
    /// `result[n, g, o, y, x] += input[n, g * C + c, y * stride + i * dilation, ...]
    ///                           * filters[g, o, c, i, j]`
    fn conv(&self, strides: &[i64], dilations: &[i64], result: &[Dim]) -> Shaped<'c> {
        let (input, filters, space) = (self.inputs[0], crate::sizes(self.inputs[1]), strides.len());
        let groups = self.dims(0)[1].known().expect("the op has verified") / filters[1];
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
        let split = [&result[..1], &shapes::all(&channels), &result[2..]].concat();
        reshape(&self.b, self.sum_of_products([input, filters], maps, &split), &split, result)
    }
    // ANCHOR_END: conv

    fn sum_of_products(
        &self,
        [x, y]: [Shaped<'c>; 2],
        [x_map, y_map, written]: [IndexingMap; 3],
        result: &[Dim],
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
        let result = dims(self.op.result(0));
        let output = (self.empty(&result), IndexingMap::identity(result.len()));
        self.b.generic(inputs, &[output], |b, elements| vec![compute(b, elements)])[0]
    }

    fn filled(&self, sizes: &[Dim], number: Number) -> Shaped<'c> {
        let destination = self.empty(sizes);
        self.b.fill(scalar(&self.b, number, self.element()), destination)
    }

    fn empty(&self, sizes: &[Dim]) -> Shaped<'c> {
        self.b.empty(&indices(&self.b, sizes), self.stored())
    }

    /// The sizes of an operand.
    fn dims(&self, position: usize) -> Vec<Dim> {
        dims(self.op.operand(position))
    }

    fn stored(&self) -> Type<'c> {
        stored_type(self.b.context(), self.element())
    }

    fn element(&self) -> DType {
        element(self.op.result(0))
    }
}

fn extract<'c>(b: &Builder<'c>, tensor: Shaped<'c>, position: &[Value<'c>]) -> Value<'c> {
    b.op("tensor.extract")
        .operand(tensor)
        .operands(position.iter().copied())
        .value(tensor.shape().element())
}

fn insert<'c>(
    b: &Builder<'c>,
    x: Value<'c>,
    tensor: Shaped<'c>,
    position: &[Value<'c>],
) -> Shaped<'c> {
    let op = b.op("tensor.insert").operands([x, *tensor]).operands(position.iter().copied());
    Shaped::new(op.value(tensor.shape()))
}

/// A loop that carries one tensor.
fn repeat<'c>(
    b: &Builder<'c>,
    count: Dim,
    initial: Shaped<'c>,
    body: impl FnOnce(&Builder<'c>, Value<'c>, Shaped<'c>) -> Shaped<'c>,
) -> Shaped<'c> {
    let last = b.for_loop(size(b, count), &[*initial], |b, round, carried| {
        vec![*body(b, round, Shaped::new(carried[0]))]
    });
    Shaped::new(last[0])
}

/// An `i64` that may count from the end of an axis, as an `index` that is in range.
fn checked_index<'c>(b: &Builder<'c>, given: Value<'c>, axis: usize, size: Dim) -> Value<'c> {
    let number = |it| sizes::integer(b, it);
    let is_negative = b.cmpi("slt", given, number(0.into()));
    let index = b.select(is_negative, b.binary("arith.addi", given, number(size)), given);
    let complaint = format!("an index is out of range: axis {axis} has {size} elements");
    b.assert(b.cmpi("ult", index, number(size)), complaint);
    index_cast(b, index, b.index_type())
}

fn index_cast<'c>(b: &Builder<'c>, x: Value<'c>, to: Type<'c>) -> Value<'c> {
    b.op("arith.index_cast").operand(x).value(to)
}
