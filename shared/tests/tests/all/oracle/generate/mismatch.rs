//! Sizes that pass the verifier and are wrong at run time.

use super::function::{Function, Sizes, Value};
use super::ops::{BINARY, UNARY};

impl Function {
    /// Writes an op that fails, and prints its result so that no compiler can drop it.
    pub fn mismatch(&mut self) {
        let kind = self.dice.below(8);
        let x = self.operand(if kind < 5 { 1..=4 } else { 2..=2 });
        let x = self.cast(x, Sizes::Hidden);
        let (sizes, wrong) = (x.sizes.clone(), self.off_by_one(&x.sizes));
        let (binary, unary) = (self.dice.pick(BINARY), self.dice.pick(UNARY));
        let result = match kind {
            0 => self.op("tensor.cast", &[x], "", (&wrong, Sizes::Stated)),
            1 => self.op(unary, &[x], "", (&wrong, Sizes::Stated)),
            2 => self.op(binary, &[x.clone(), x], "", (&wrong, Sizes::Stated)),
            3 => {
                let pair = vec![self.partner(x.precision, &wrong), x];
                let pair = self.dice.shuffled(pair);
                self.op(binary, &pair, "", (&sizes, Sizes::Hidden))
            }
            4 => self.wrong_reduce(x),
            5 => self.op("mg.transpose", &[x], "", (&[wrong[1], wrong[0]], Sizes::Stated)),
            6 => {
                let other = self.partner(x.precision, &[sizes[1] + 1, 2]);
                self.op("mg.matmul", &[x, other], "", (&[sizes[0], 2], Sizes::Any))
            }
            _ => {
                let other = self.partner(x.precision, &[sizes[1], 2]);
                self.op("mg.matmul", &[x, other], "", (&[sizes[0] + 1, 2], Sizes::Stated))
            }
        };
        self.print(result);
    }

    /// A vector has no axis left to be wrong about, so its sum is fine.
    fn wrong_reduce(&mut self, x: Value) -> Value {
        let sizes: Vec<_> = [1].into_iter().chain(x.sizes[1..].iter().map(|it| it + 1)).collect();
        self.op("mg.reduce", &[x], r#" {axis = 0 : i64, kind = "sum"}"#, (&sizes, Sizes::Stated))
    }

    fn off_by_one(&mut self, sizes: &[usize]) -> Vec<usize> {
        let (mut sizes, axis) = (sizes.to_vec(), self.dice.below(sizes.len()));
        let shrinks = sizes[axis] > 0 && self.dice.one_in(2);
        sizes[axis] = if shrinks { sizes[axis] - 1 } else { sizes[axis] + 1 };
        sizes
    }
}
