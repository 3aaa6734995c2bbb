//! A trace as TOSA.

use std::convert::Infallible;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, Builder, Context, Dense, Editor, Location, Module, NewOp, Shaped, ShapedType, Size,
    Type, Value,
};
use mountain_goat_runtime::{ElementType, Tensor};

use crate::op::{Binary, Op, Unary, Window};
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
            Op::Sum(axis) => self.reduce("tosa.reduce_sum", x, *axis),
            Op::Max(axis) => self.reduce("tosa.reduce_max", x, *axis),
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

    /// TOSA multiplies only batches.
    fn matmul(&self, inputs: [Shaped<'c>; 2]) -> Shaped<'c> {
        let op = self.b.op("tosa.matmul").operands(inputs.map(|it| self.with_rank(it, 3)));
        let batch = ShapedType::tensor(&padded(self.result.sizes(), 3), self.result.element());
        let product = op.operands([self.zero(&[1]); 2]).value(batch);
        self.reshape(Shaped::new(product), &self.result.sizes())
    }

    fn conv(&self, inputs: &[Shaped<'c>], window: &Window) -> NewOp<'_, 'c> {
        let filters = inputs[1].shape().static_sizes().expect("filters have fixed sizes");
        let op = self.sliding("tosa.conv2d", inputs[0], [filters[1], filters[2]], window);
        self.with_sums(
            op.operands([inputs[1], inputs[2]]).attribute("dilation", numbers(&window.dilation)),
        )
    }

    fn pool(
        &self,
        name: &'static str,
        x: Shaped<'c>,
        size: [usize; 2],
        window: &Window,
    ) -> NewOp<'_, 'c> {
        self.sliding(name, x, size, window).attribute("kernel", numbers(&size))
    }

    /// TOSA wants the last window to end exactly where the padding does. So what no window reaches
    /// is taken from the padding, and then from the image.
    fn sliding(
        &self,
        name: &'static str,
        mut x: Shaped<'c>,
        size: [usize; 2],
        window: &Window,
    ) -> NewOp<'_, 'c> {
        let (mut sizes, mut padding) = (x.shape().sizes(), window.padding);
        for axis in 0..2 {
            let length = sizes[1 + axis].known().expect("only the batch is dynamic");
            let unused = window.room(axis, length, size[axis]).expect("the window fits")
                % window.stride[axis];
            sizes[1 + axis] = Size::Static(length - unused.saturating_sub(padding[axis][1]));
            padding[axis][1] = padding[axis][1].saturating_sub(unused);
        }
        if sizes != x.shape().sizes() {
            let op = self
                .b
                .op("tosa.slice")
                .operand(x)
                .operands([self.shape(&[Size::Static(0); 4]), self.shape(&sizes)]);
            x = Shaped::new(op.value(ShapedType::tensor(&sizes, self.result.element())));
        }
        let op = self.b.op(name).operand(x).attribute("pad", numbers(&padding.concat()));
        op.attribute("stride", numbers(&window.stride))
    }

    /// Adds two zero points, which only quantized numbers use, and the type to sum in.
    fn with_sums<'b>(&self, op: NewOp<'b, 'c>) -> NewOp<'b, 'c> {
        op.operands([self.zero(&[1]); 2]).attribute("acc_type", self.result.element())
    }

    fn reduce(&self, name: &'static str, x: Shaped<'c>, axis: usize) -> NewOp<'_, 'c> {
        self.b
            .op(name)
            .operand(x)
            .attribute("axis", self.b.integer_attribute(self.b.integer_type(32), axis as i64))
    }

    fn with_rank(&self, x: Shaped<'c>, rank: usize) -> Shaped<'c> {
        self.reshape(x, &padded(x.shape().sizes(), rank))
    }

    fn reshape(&self, x: Shaped<'c>, sizes: &[Size]) -> Shaped<'c> {
        if x.shape().sizes() == sizes {
            return x;
        }
        let op = self.b.op("tosa.reshape").operand(x).operand(self.shape(sizes));
        Shaped::new(op.value(ShapedType::tensor(sizes, self.result.element())))
    }

    /// `tosa.const_shape`, with -1 for a size that is not known.
    fn shape(&self, sizes: &[Size]) -> Value<'c> {
        let bytes: Vec<_> = sizes
            .iter()
            .flat_map(|it| it.known().map_or(-1, |it| it as i64).to_ne_bytes())
            .collect();
        let values = Dense::from_bytes(
            ShapedType::tensor(&[Size::Static(sizes.len())], self.b.index_type()),
            &bytes,
        );
        // The C API has no other way to make this type.
        let r#type = Type::parse(self.b.context(), &format!("!tosa.shape<{}>", sizes.len()));
        self.b
            .op("tosa.const_shape")
            .attribute("values", values)
            .value(r#type.expect("the dialect is loaded"))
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

/// With sizes of 1 in front.
fn padded(sizes: Vec<Size>, rank: usize) -> Vec<Size> {
    [vec![Size::Static(1); rank - sizes.len()], sizes].concat()
}

fn numbers(all: &[usize]) -> Vec<i64> {
    all.iter().map(|&it| it as i64).collect()
}
