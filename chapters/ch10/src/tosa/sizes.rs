//! The sizes of each op's result, and what the op asks of its operands' sizes.
//!
//! A demand on static sizes that is not met is an error now. One on dynamic sizes becomes an
//! assertion. Either completes a sentence that begins with the op's name.

mod arithmetic;
mod windows;

use std::cell::RefCell;
use std::collections::HashMap;
use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Function, Index, Op, Result, Shaped, Size, Value, ensure};

use super::ops::{self, constant_shape};

/// A size for each axis.
type Shape<'c> = Vec<Index<'c>>;

pub struct Sizes<'c> {
    b: Builder<'c>,
    /// The op whose demands are asserted, if they are.
    checked: Option<Op<'c>>,
    /// The tensors so far, by their ids.
    known: HashMap<usize, Shape<'c>>,
    /// The dynamic sizes that have had to equal a static one, by their ids.
    settled: RefCell<HashMap<usize, usize>>,
}

/// The sizes of an op's tensors. Each is static if the op demands that it equal one that is.
pub struct OpSizes<'c> {
    /// `None` for a `!tosa.shape`.
    pub operands: Vec<Option<Shape<'c>>>,
    /// If it has two results, they are alike.
    pub result: Shape<'c>,
}

impl<'c> Sizes<'c> {
    pub fn of_arguments(b: Builder<'c>, function: Function<'c>) -> Self {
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
        Self { b, checked: None, known, settled: RefCell::default() }
    }

    /// Works out the sizes of an op that has been checked, from its operands alone.
    pub fn of_op(b: Builder<'c>, op: Op<'c>) -> Result<OpSizes<'c>> {
        let tensors = op.operands().filter_map(Shaped::of);
        let known = tensors.map(|tensor| (tensor.id(), b.sizes(tensor))).collect();
        let sizes = Self { b, checked: None, known, settled: RefCell::default() };
        let result = sizes.result(op)?;
        for declared in op.results() {
            sizes.as_declared(result.clone(), declared)?;
        }
        // A size that is computed from a dynamic one stays dynamic, whatever is declared.
        let given = Index::dynamic(&sizes.known.values().flatten().copied().collect::<Vec<_>>());
        sizes.settled.borrow_mut().retain(|&id, _| given.iter().any(|size| size.id() == id));
        let settle = |shape: &Shape<'c>| shape.iter().map(|&size| sizes.settle(size)).collect();
        let operands = op.operands().map(|it| sizes.known.get(&it.id()).map(settle)).collect();
        Ok(OpSizes { operands, result: settle(&result) })
    }

    /// Checks an op, after those that make its operands.
    pub fn check(&mut self, op: Op<'c>) -> Result {
        if op.operands().len() == 0 || op.name() == "func.call" {
            ensure!(op.results().all(ops::is_static), "needs static sizes");
            return Ok(());
        }
        (self.b, self.checked) = (self.b.with_location(op.location()), Some(op));
        for result in op.results() {
            let sizes = self.as_declared(self.result(op)?, result)?;
            self.known.insert(result.id(), sizes);
        }
        Ok(())
    }

    fn result(&self, op: Op<'c>) -> Result<Shape<'c>> {
        let name = ops::name(op).unwrap_or("identity");
        let elementwise = ops::elementwise_operands(op);
        let data = match name {
            "fft2d" | "gather" | "matmul" => 2,
            "apply_scale" | "concat" | "scatter" => op.operands().len(),
            _ => elementwise.unwrap_or(1),
        };
        ensure!(
            op.operands().skip(data).all(ops::is_static),
            "needs static sizes in its other operands"
        );

        let operand = |index| self.of(op.operand(index));
        let shape = |index| constant_shape(op.operand(index));
        let (mut x, mut others) = (operand(0), (1..data).map(operand));
        match name {
            "rescale" if op.attribute("per_channel") == Some(true) => {
                let channels = x.last().copied().unwrap_or(1.into());
                for factors in [operand(1), operand(2)] {
                    self.same(channels, factors[0], "needs a scale for each channel")?;
                }
            }
            _ if elementwise.is_some() => x = others.try_fold(x, |x, y| self.broadcast(&x, &y))?,
            "apply_scale" | "fft2d" => x = others.try_fold(x, |x, y| self.join(&x, &y, None))?,
            "concat" => x = others.try_fold(x, |x, y| self.join(&x, &y, Some(ops::axis(op))))?,
            "argmax" => {
                let (length, result) = (x.remove(ops::axis(op)), ops::element(op.result(0)));
                let complaint = format!("has more indices than {result} can hold");
                self.at_most(length, 1 << (ops::width(result) - 1), &complaint)?;
            }
            _ if name.starts_with("reduce_") => x[ops::axis(op)] = 1.into(),
            "rfft2d" => x[2] = self.add(self.divide(x[2], 2), 1.into()),
            "matmul" => {
                let y = operand(1);
                self.same(x[2], y[1], "needs as many columns on the left as rows on the right")?;
                x = vec![self.same_batch(x[0], y[0])?, x[1], y[2]];
            }
            "gather" => {
                let indices = operand(1);
                x = vec![self.same_batch(x[0], indices[0])?, indices[1], x[2]];
            }
            "scatter" => {
                let (indices, rows) = (operand(1), operand(2));
                self.same(indices[1], rows[1], "needs an index for each row")?;
                x[0] = self.same_batch(self.same_batch(x[0], indices[0])?, rows[0])?;
                x[2] = self.same(x[2], rows[2], "needs rows of one length")?;
            }
            "pad" => {
                let pad = |(size, ends): (_, &[i64])| self.add(size, count(ends[0] + ends[1]));
                x = zip(x, shape(1)?.chunks(2)).map(pad).collect();
            }
            "tile" => {
                let repeat = |(size, times)| self.b.multiply(size, count(times));
                x = zip(x, shape(1)?).map(repeat).collect();
            }
            "slice" => {
                let cut = |(old, (start, size))| self.slice(old, start, size);
                x = zip(x, zip(shape(1)?, shape(2)?)).map(cut).collect::<Result<_>>()?;
            }
            "reshape" => x = self.reshape(&x, &shape(1)?)?,
            "transpose" => {
                let order = op.attribute::<Vec<i32>>("perms").unwrap_or_default();
                x = order.into_iter().map(|axis| x[axis as usize]).collect();
            }
            "avg_pool2d" | "max_pool2d" => x = self.pool(op, x)?,
            "conv2d" | "conv3d" | "depthwise_conv2d" | "transpose_conv2d" => {
                x = self.convolution(op, x)?;
            }
            "resize" => x = self.resize(op, x)?,
            _ => ensure!(name == "identity", "is not supported"),
        }
        Ok(x)
    }

    fn of(&self, tensor: Value<'c>) -> Shape<'c> {
        self.known.get(&tensor.id()).cloned().unwrap_or_else(|| self.b.sizes(Shaped::new(tensor)))
    }

    fn as_declared(&self, found: Shape<'c>, result: Value<'c>) -> Result<Shape<'c>> {
        let declared = Shaped::new(result).shape().sizes();
        ensure!(found.len() == declared.len(), "has a result of the wrong rank");
        let conform = |(size, declared)| match declared {
            Size::Static(declared) => {
                self.same(size, declared.into(), "makes a result of another shape than it declares")
            }
            Size::Dynamic => Ok(size),
        };
        zip(found, declared).map(conform).collect()
    }

    fn same_batch(&self, x: Index<'c>, y: Index<'c>) -> Result<Index<'c>> {
        self.same(x, y, "needs batches of one size")
    }

    fn broadcast(&self, x: &[Index<'c>], y: &[Index<'c>]) -> Result<Shape<'c>> {
        let (b, one) = (&self.b, Index::Static(1));
        let merge = |(axis, (&x, &y)): (usize, (&Index<'c>, &Index<'c>))| {
            if x == y || y == one || x == one {
                return Ok(if x == one { y } else { x });
            }
            let complaint =
                format!("cannot broadcast its operands: their sizes differ along axis {axis}");
            ensure!(!Index::dynamic(&[x, y]).is_empty(), "{complaint}");
            let [same, first, second] =
                [(x, y), (x, one), (y, one)].map(|(x, y)| b.cmpi("eq", b.index(x), b.index(y)));
            self.assert(
                b.binary("arith.ori", b.binary("arith.ori", same, first), second),
                &complaint,
            );
            Ok(match (x, y) {
                (size @ Index::Static(_), _) | (_, size @ Index::Static(_)) => size,
                _ => b.binary("arith.maxui", b.index(x), b.index(y)).into(),
            })
        };
        zip(x, y).enumerate().map(merge).collect()
    }

    /// Two shapes that are the same, but for any axis along which they add up.
    fn join(&self, x: &[Index<'c>], y: &[Index<'c>], along: Option<usize>) -> Result<Shape<'c>> {
        let join = |(axis, (&x, &y))| match along == Some(axis) {
            true => Ok(self.add(x, y)),
            false => self.same(x, y, &format!("needs one size along axis {axis}")),
        };
        zip(x, y).enumerate().map(join).collect()
    }

    /// A size of -1 takes all that is left.
    fn slice(&self, old: Index<'c>, start: i64, size: i64) -> Result<Index<'c>> {
        let complaint = "must stay inside its input";
        ensure!(start >= 0 && (size >= 1 || size == -1), "{complaint}");
        let spare = self.offset(old, -start - size.abs(), complaint)?;
        Ok(if size == -1 { self.add(spare, 1.into()) } else { count(size) })
    }

    fn reshape(&self, old: &[Index<'c>], wanted: &[i64]) -> Result<Shape<'c>> {
        ensure!(wanted.iter().filter(|&&it| it < 1).all(|&it| it == -1), "has a size below 1");
        ensure!(wanted.iter().filter(|&&it| it == -1).count() <= 1, "has more than one -1");
        let given = wanted.iter().fold(1_i64, |all, it| all.saturating_mul(it.abs())) as usize;
        let all = old.iter().fold(Index::Static(1), |all, &size| self.b.multiply(all, size));
        let open = if wanted.contains(&-1) { self.divide(all, given) } else { 1.into() };
        let complaint = format!("cannot give the shape {wanted:?} to its input");
        self.same(all, self.b.multiply(open, given.into()), &complaint)?;
        Ok(wanted.iter().map(|&it| usize::try_from(it).map_or(open, Index::Static)).collect())
    }
}

/// A number that `rules` has found not to be negative.
fn count<'c>(number: i64) -> Index<'c> {
    Index::Static(number as usize)
}
