//! The checks that upstream's lowering leaves out. Without them it reads out of bounds.
//!
//! In TOSA every size follows from those of the arguments. So this works all sizes out at the start
//! of a function and checks them there, where no later rewrite can get ahead of a check.

use std::collections::HashMap;

use mountain_goat_bridge::melior::ir::Identifier;
use mountain_goat_bridge::melior::ir::attribute::DictionaryAttribute;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, BUFFERIZATION, CF, LINALG, TENSOR};
use mountain_goat_bridge::{
    Attribute, AttributeValue, Builder, Dialect, Editor, Function, Index, Op, Pass, Result, Shaped,
    Size, Value, bail, ensure,
};

use super::ranges;
use super::rules::constant_shape;

/// Ops whose first so many operands broadcast to the result's shape.
#[rustfmt::skip]
const ELEMENTWISE: &[(usize, &[&str])] = &[
    (1, &["abs", "bitwise_not", "cast", "ceil", "clamp", "clz", "cos", "erf", "exp", "floor",
          "identity", "log", "logical_not", "negate", "reciprocal", "rescale", "reverse", "rsqrt",
          "sigmoid", "sin", "table", "tanh"]),
    (2, &["add", "arithmetic_right_shift", "bitwise_and", "bitwise_or", "bitwise_xor", "equal",
          "greater", "greater_equal", "intdiv", "logical_and", "logical_left_shift", "logical_or",
          "logical_right_shift", "logical_xor", "maximum", "minimum", "mul", "pow", "sub"]),
    (3, &["select"]),
];

/// Ops that may have a dynamic batch, and no other dynamic size.
const BATCHED: &[&str] =
    &["avg_pool2d", "conv2d", "conv3d", "depthwise_conv2d", "max_pool2d", "resize"];

/// `--add-tosa-checks`
pub struct AddTosaChecks;

impl Pass for AddTosaChecks {
    const NAME: &str = "add-tosa-checks";
    const DESCRIPTION: &str =
        "Assert that the dynamic sizes, indices and shifts of TOSA ops are in order";
    const CREATES: &[Dialect] = &[ARITH, BUFFERIZATION, CF, LINALG, TENSOR];

    // ANCHOR: run
    fn run(module: &mut Editor) -> Result {
        for function in module.root().find_all::<Function>() {
            let ops = function.children();
            let Some(&first) = ops.first() else { continue };
            protect_arguments(module, function);
            let mut sizes = Sizes::of_arguments(module.before(first), function);
            for op in ops {
                sizes.check(op).map_err(|error| op.error(error.message))?;
                ranges::check(&module.before(op), op);
            }
        }
        Ok(())
    }
    // ANCHOR_END: run
}

/// What is known of each tensor that has a `?`, by its id.
struct Sizes<'c> {
    b: Builder<'c>,
    name: &'c str,
    known: HashMap<usize, Vec<Index<'c>>>,
}

impl<'c> Sizes<'c> {
    fn of_arguments(b: Builder<'c>, function: Function<'c>) -> Self {
        let (b, mut known) = (b.with_location(function.location()), HashMap::new());
        for (number, argument) in function.block_arguments().into_iter().enumerate() {
            let sizes = b.sizes(Shaped::new(argument));
            for size in Index::dynamic(&sizes) {
                let complaint =
                    format!("argument {number} is empty, but TOSA has no empty tensors");
                b.assert(b.cmpi("ne", size, b.index(0)), complaint);
            }
            known.insert(argument.id(), sizes);
        }
        Self { b, name: function.name(), known }
    }

    fn check(&mut self, op: Op<'c>) -> Result {
        let is_dynamic = |it| Shaped::of(it).is_some_and(|it| it.shape().static_sizes().is_none());
        if op.results().len() == 0 || !op.operands().chain(op.results()).any(is_dynamic) {
            return Ok(());
        }
        (self.b, self.name) = (self.b.with_location(op.location()), op.name());
        let (found, declared) = (self.result(op)?, Shaped::new(op.result(0)).shape().sizes());
        ensure!(found.len() == declared.len(), "has a result of the wrong rank");
        let conform = |(size, declared): (Index<'c>, Size)| match declared {
            Size::Static(declared) => {
                self.same(size, declared.into(), "makes a result of another shape than it declares")
            }
            Size::Dynamic => size,
        };
        let sizes = found.into_iter().zip(declared).map(conform).collect();
        self.known.insert(op.result(0).id(), sizes);
        Ok(())
    }

    /// The sizes of an op's result, after the checks of its operands.
    fn result(&self, op: Op<'c>) -> Result<Vec<Index<'c>>> {
        let name = op.name().split_once('.').map_or("", |it| it.1);
        let (operand, axis) =
            (|i| self.of(op.operand(i)), op.attribute::<i64>("axis").unwrap_or(0) as usize);
        let elementwise = ELEMENTWISE.iter().find(|row| row.1.contains(&name));
        let free = match name {
            "matmul" => 2,
            "concat" => op.operands().len(),
            _ => elementwise.map_or(1, |row| row.0),
        };
        let is_fixed = |it| Shaped::of(it).is_none_or(|it| it.shape().static_sizes().is_some());
        ensure!(
            op.operands().len() > 0 && op.operands().skip(free).all(is_fixed),
            "needs static sizes in its other operands"
        );

        let mut x = operand(0);
        match name {
            _ if elementwise.is_some() => {
                return Ok((1..free).fold(x, |x, i| self.broadcast(&x, &operand(i))));
            }
            "matmul" => {
                let y = operand(1);
                self.same(x[2], y[1], "needs as many columns on the left as rows on the right");
                return Ok(vec![self.same(x[0], y[0], "needs batches of one size"), x[1], y[2]]);
            }
            "argmax" => _ = x.remove(axis),
            "concat" => (1..free).for_each(|i| self.append(&mut x, &operand(i), axis)),
            "reshape" => return self.reshape(&x, &constant_shape(op.operand(1))?),
            "slice" => {
                return slice(&x, &constant_shape(op.operand(1))?, &constant_shape(op.operand(2))?);
            }
            "transpose" => {
                return Ok(op
                    .attribute::<Vec<i32>>("perms")
                    .iter()
                    .flatten()
                    .map(|&it| x[it as usize])
                    .collect());
            }
            _ if name.starts_with("reduce_") => x[axis] = Index::Static(1),
            _ => {
                let declared = Shaped::new(op.result(0)).shape().sizes();
                let rest: Option<Vec<_>> =
                    declared.iter().skip(1).map(|it| it.known().map(Index::Static)).collect();
                let Some(rest) =
                    rest.filter(|_| BATCHED.contains(&name) && Index::dynamic(&x[1..]).is_empty())
                else {
                    bail!(
                        "needs static sizes{}",
                        if BATCHED.contains(&name) { " but for the batch" } else { "" }
                    );
                };
                x.splice(1.., rest);
            }
        }
        Ok(x)
    }

    fn of(&self, tensor: Value<'c>) -> Vec<Index<'c>> {
        self.known.get(&tensor.id()).cloned().unwrap_or_else(|| self.b.sizes(Shaped::new(tensor)))
    }

    fn same(&self, x: Index<'c>, y: Index<'c>, complaint: &str) -> Index<'c> {
        if x != y {
            self.assert(self.equal(x, y), complaint);
        }
        if let Index::Static(_) = y { y } else { x }
    }

    fn broadcast(&self, x: &[Index<'c>], y: &[Index<'c>]) -> Vec<Index<'c>> {
        let (b, one) = (&self.b, Index::Static(1));
        let merge = |(axis, (&x, &y)): (usize, (&Index<'c>, &Index<'c>))| {
            if x == y || y == one || x == one {
                return if x == one { y } else { x };
            }
            let ways = [self.equal(x, y), self.equal(x, one), self.equal(y, one)];
            let fits = ways
                .into_iter()
                .reduce(|x, y| b.binary("arith.ori", x, y))
                .expect("there are three");
            self.assert(
                fits,
                &format!("cannot broadcast its operands: their sizes differ along axis {axis}"),
            );
            match (x, y) {
                (size @ Index::Static(_), _) | (_, size @ Index::Static(_)) => size,
                _ => b.binary("arith.maxui", b.index(x), b.index(y)).into(),
            }
        };
        x.iter().zip(y).enumerate().map(merge).collect()
    }

    fn append(&self, whole: &mut [Index<'c>], part: &[Index<'c>], along: usize) {
        for (axis, (whole, &part)) in whole.iter_mut().zip(part).enumerate() {
            *whole = match (*whole, part) {
                _ if axis != along => {
                    self.same(*whole, part, &format!("needs one size along axis {axis}"))
                }
                (Index::Static(x), Index::Static(y)) => Index::Static(x + y),
                _ => self.b.binary("arith.addi", self.b.index(*whole), self.b.index(part)).into(),
            };
        }
    }

    fn reshape(&self, old: &[Index<'c>], wanted: &[i64]) -> Result<Vec<Index<'c>>> {
        ensure!(wanted.iter().filter(|&&it| it < 1).all(|&it| it == -1), "has a size below 1");
        ensure!(wanted.iter().filter(|&&it| it == -1).count() <= 1, "has more than one -1");
        let (b, given) =
            (&self.b, wanted.iter().fold(1_i64, |all, it| all.saturating_mul(it.abs())) as usize);
        let count = old.iter().fold(Index::Static(1), |count, &size| b.multiply(count, size));
        let open = match count {
            _ if !wanted.contains(&-1) => Index::Static(1),
            Index::Static(count) => Index::Static(count / given),
            Index::Dynamic(count) => b.binary("arith.divui", count, b.index(given)).into(),
        };
        self.same(
            count,
            b.multiply(open, given.into()),
            &format!("cannot give the shape {wanted:?} to its input"),
        );
        Ok(wanted.iter().map(|&it| usize::try_from(it).map_or(open, Index::Static)).collect())
    }

    fn equal(&self, x: Index<'c>, y: Index<'c>) -> Value<'c> {
        self.b.cmpi("eq", self.b.index(x), self.b.index(y))
    }

    fn assert(&self, condition: Value<'c>, complaint: &str) {
        self.b.assert(condition, format!("'{}' op {complaint}", self.name));
    }
}

fn slice<'c>(old: &[Index<'c>], starts: &[i64], sizes: &[i64]) -> Result<Vec<Index<'c>>> {
    let cut = |((&old, &start), &size): ((&Index<'c>, &i64), &i64)| match old {
        _ if (start, size) == (0, -1) => Ok(old),
        Index::Static(old)
            if start >= 0 && size >= 1 && start.saturating_add(size) <= old as i64 =>
        {
            Ok(Index::Static(size as usize))
        }
        _ => bail!("must stay inside a static axis, and take all of a dynamic one"),
    };
    old.iter().zip(starts).zip(sizes).map(cut).collect()
}

/// One-Shot Bufferize would otherwise let `tosa.scatter` work in its caller's buffer.
fn protect_arguments<'c>(module: &'c Editor, function: Function<'c>) {
    let context = function.context();
    let read_only =
        [(Identifier::new(context, "bufferization.writable"), false.into_attribute(context))];
    let read_only: Attribute = DictionaryAttribute::new(context, &read_only).into();
    module.set_attribute(*function, "arg_attrs", vec![read_only; function.argument_types().len()]);
}
