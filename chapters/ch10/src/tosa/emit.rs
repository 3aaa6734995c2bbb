//! A trace as TOSA.

mod masks;
mod moves;
mod windows;

use std::convert::Infallible;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, Builder, Context, Dense, Editor, Location, Module, NewOp, Shaped, ShapedType, Size,
};
use mountain_goat_runtime::{ElementType, Tensor};

use super::ops::element;
use crate::op::{Binary, Op, Unary};
use crate::trace::{Action, Step};
use crate::{Spec, Trace};

pub fn emit<'c>(context: &'c Context, trace: &Trace, name: &str) -> Module<'c> {
    ["func", "tosa"].into_iter().for_each(|dialect| _ = context.get_or_load_dialect(dialect));
    let location = |Step { caller, .. }: &Step| {
        Location::new(context, caller.file(), caller.line() as usize, caller.column() as usize)
    };
    let mut module = Module::new(trace.steps.first().map_or(Location::unknown(context), location));
    let editor = Editor::new(&mut module);

    let arguments = trace.steps.iter().filter(|it| matches!(it.action, Action::Argument));
    let types: Vec<_> = arguments.map(|it| *tensor_type(context, &it.result)).collect();
    let Ok(_) = editor.append().public_function::<Infallible>(name, &types, |b, arguments| {
        let mut values: Vec<Shaped> = Vec::new();
        for step in &trace.steps {
            let tosa = Tosa {
                b: b.with_location(location(step)),
                result: tensor_type(context, &step.result),
            };
            values.push(match &step.action {
                Action::Argument => Shaped::new(arguments[values.len()]),
                Action::Constant(data) => tosa.constant(data),
                Action::Op(op, inputs) => {
                    tosa.op(op, &inputs.iter().map(|&it| values[it]).collect::<Vec<_>>())
                }
            });
        }
        Ok(trace.outputs.iter().map(|&it| *values[it]).collect())
    });
    drop(editor);
    module
}

/// Writes the ops for one step.
struct Tosa<'c> {
    b: Builder<'c>,
    result: ShapedType<'c>,
}

impl<'c> Tosa<'c> {
    // ANCHOR: op
    fn op(&self, op: &Op, inputs: &[Shaped<'c>]) -> Shaped<'c> {
        let (b, x) = (&self.b, inputs[0]);
        let op = match op {
            Op::Unary(function) => self.unary(*function, x),
            Op::Binary(function) => self.binary(*function, [x, inputs[1]]),
            Op::Clamp => {
                let op = b.op("tosa.clamp").operand(x);
                op.attribute("min_val", self.number(inputs[1]))
                    .attribute("max_val", self.number(inputs[2]))
            }
            Op::Matmul => return self.matmul([x, inputs[1]]),
            Op::Conv(window) => self.conv(inputs, window),
            Op::MaxPool(size, window) => self.pool("tosa.max_pool2d", x, *size, window),
            Op::AveragePool(size, window) => {
                self.with_sums(self.pool("tosa.avg_pool2d", x, *size, window))
            }
            Op::Reshape(_) => return self.reshape(x, &self.result.sizes()),
            Op::Transpose(order) if order.is_empty() => return x,
            Op::Transpose(order) => b
                .op("tosa.transpose")
                .operand(x)
                .attribute("perms", order.iter().map(|&it| it as i32).collect::<Vec<_>>()),
            Op::Sum(axis) => self.along(b.op("tosa.reduce_sum").operand(x), *axis),
            Op::Max(axis) => self.along(b.op("tosa.reduce_max").operand(x), *axis),
            Op::Argmax(axis) => return self.argmax(x, *axis),
            Op::Compare(comparison) => return self.compare(*comparison, [x, inputs[1]]),
            Op::Select => return self.select([x, inputs[1], inputs[2]]),
            Op::Cast(_) => return self.cast(x),
            &Op::Slice { axis, start, .. } => {
                let starts = (0..self.result.rank()).map(|it| if it == axis { start } else { 0 });
                return self.slice(x, &Vec::from_iter(starts), &self.result.sizes());
            }
            Op::Concat(axis) => self.along(b.op("tosa.concat").operands(inputs.to_vec()), *axis),
            Op::Gather => return self.gather(x, inputs[1]),
        };
        Shaped::new(op.value(self.result))
    }
    // ANCHOR_END: op

    fn constant(&self, data: &Tensor) -> Shaped<'c> {
        self.dense(Dense::from_bytes(self.result, data.view().as_bytes()))
    }

    fn unary(&self, function: Unary, x: Shaped<'c>) -> NewOp<'_, 'c> {
        let name = match function {
            // `tosa.negate` would saturate.
            Unary::Negate if !self.result.element().is_float() => {
                return self.binary(Binary::Sub, [self.zero(&[]), x]);
            }
            Unary::Negate => {
                return self.b.op("tosa.negate").operands([x, self.zero(&[1]), self.zero(&[1])]);
            }
            Unary::Reciprocal => "tosa.reciprocal",
            Unary::Exp => "tosa.exp",
            Unary::Log => "tosa.log",
            Unary::Sigmoid => "tosa.sigmoid",
            Unary::Tanh => "tosa.tanh",
            Unary::Erf => "tosa.erf",
            Unary::Sin => "tosa.sin",
            Unary::Cos => "tosa.cos",
            // TOSA has only the reciprocal of a square root, which would round twice more.
            Unary::Sqrt => {
                let ones = vec![Size::Static(1); self.result.rank()];
                let half = Dense::from_floats(ShapedType::tensor(&ones, element(x)), &[0.5]);
                return self.b.op("tosa.pow").operands([x, self.dense(half)]);
            }
        };
        self.b.op(name).operand(x)
    }

    /// TOSA broadcasts sizes of 1, but only between tensors of one rank.
    fn binary(&self, function: Binary, inputs: [Shaped<'c>; 2]) -> NewOp<'_, 'c> {
        let inputs = inputs.map(|it| self.with_rank(it, self.result.rank()));
        let op = |name| self.b.op(name).operands(inputs);
        match function {
            Binary::Add => op("tosa.add"),
            Binary::Sub => op("tosa.sub"),
            Binary::Div => op("tosa.intdiv"),
            Binary::Mul => {
                let shift = ShapedType::tensor(&[Size::Static(1)], self.b.integer_type(8));
                op("tosa.mul").operand(self.dense(Dense::from_bytes(shift, &[0])))
            }
        }
    }

    /// TOSA multiplies only batches of one axis and of one size.
    fn matmul(&self, [x, y]: [Shaped<'c>; 2]) -> Shaped<'c> {
        let (sizes, rank) = (self.result.sizes(), self.result.rank());
        // All the matrices that meet the same one are rows of a single product.
        let (inputs, ends) = match y.shape().rank() {
            2 => {
                ([self.merged(x, &[0, x.shape().rank() - 1]), self.with_rank(y, 3)], [0, rank - 1])
            }
            _ => {
                let (x, y) = (self.with_rank(x, rank), self.with_rank(y, rank));
                let ends = [rank - 2, rank - 1];
                ([self.spread(x, y), self.spread(y, x)].map(|it| self.merged(it, &ends)), ends)
            }
        };
        let batch = ShapedType::tensor(&moves::merged(&sizes, &ends), self.result.element());
        let op = self.b.op("tosa.matmul").operands(inputs).operands([self.zero(&[1]); 2]);
        self.reshape(Shaped::new(op.value(batch)), &sizes)
    }

    fn argmax(&self, x: Shaped<'c>, axis: usize) -> Shaped<'c> {
        let mut sizes = self.result.sizes();
        sizes.remove(axis);
        let op = self.along(self.b.op("tosa.argmax").operand(x), axis);
        let places = op.value(ShapedType::tensor(&sizes, self.result.element()));
        self.reshape(Shaped::new(places), &self.result.sizes())
    }

    fn along<'b>(&self, op: NewOp<'b, 'c>, axis: usize) -> NewOp<'b, 'c> {
        op.attribute("axis", self.b.integer_attribute(self.b.integer_type(32), axis as i64))
    }

    fn zero(&self, shape: &[usize]) -> Shaped<'c> {
        let element = ElementType::of(self.result.element()).expect("it came from one");
        let r#type = tensor_type(self.b.context(), &Spec::new(element, shape));
        self.dense(Dense::from_bytes(r#type, &vec![0; element.size()]))
    }

    fn dense(&self, values: Dense<'c>) -> Shaped<'c> {
        Shaped::new(self.b.op("tosa.const").attribute("values", values).value(values.shape()))
    }

    /// The one element of a constant.
    fn number(&self, constant: Shaped<'c>) -> Attribute<'c> {
        let values = constant.defining_op().and_then(|op| op.attribute::<Dense>("values"));
        values.and_then(Dense::splat_element).expect("a bound is a constant scalar")
    }
}

fn tensor_type<'c>(context: &'c Context, spec: &Spec) -> ShapedType<'c> {
    ShapedType::tensor(&spec.sizes, spec.element.to_type(context))
}
