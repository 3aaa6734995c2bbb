//! The steps that a program is made of.

use std::ops::RangeInclusive;

use mountain_goat_interpreter::Precision::{self, F32, F64};
use mountain_goat_passes::LARGE_PROGRAM;

use super::function::{Function, Sizes, Value, literal};

pub const BINARY: &[&str] = &["mg.add", "mg.add", "mg.sub", "mg.mul", "mg.div", "mg.ge"];
pub const UNARY: &[&str] = &["mg.neg", "mg.relu", "mg.exp", "mg.sqrt", "mg.log"];

pub const ANY_RANK: RangeInclusive<usize> = 0..=4;

/// Broadcasts stop growing a tensor at this many elements.
const MOST_ELEMENTS: usize = 150 * 150;

type Step = fn(&mut Function);

/// Each step, and how often it comes.
const STEPS: &[(usize, Step)] = &[
    (22, Function::binary),
    (14, Function::unary),
    (8, Function::scalar),
    (10, Function::matmul),
    (7, Function::transpose),
    (10, Function::reduce),
    (5, Function::broadcast),
    (4, Function::reshape),
    (5, Function::permute),
    (5, Function::any_cast),
    (6, Function::any_print),
    (8, Function::call),
    (2, Function::short_chain),
    (2, Function::mismatch),
];

impl Function {
    pub fn step(&mut self) {
        let steps = STEPS.iter().flat_map(|&(weight, step)| vec![step; weight]);
        self.dice.pick(&steps.collect::<Vec<_>>())(self);
    }

    /// A value of one of these ranks: often the latest, sometimes an older one or a new constant.
    pub fn operand(&mut self, ranks: RangeInclusive<usize>) -> Value {
        if let Some(value) = self.reuse(|it| ranks.contains(&it.sizes.len())) {
            return value;
        }
        let ranks: Vec<_> =
            [0, 1, 2, 2, 2, 3, 4].into_iter().filter(|it| ranks.contains(it)).collect();
        let (rank, precision) = (self.dice.pick(&ranks), self.dice.pick(&[F32, F64]));
        let sizes: Vec<_> = (0..rank).map(|_| self.dice.size(self.profile, rank)).collect();
        self.fresh(precision, &sizes)
    }

    /// A value with these sizes.
    pub fn partner(&mut self, precision: Precision, sizes: &[usize]) -> Value {
        let old = self.reuse(|it| it.precision == precision && it.sizes == sizes);
        old.filter(|_| !self.dice.one_in(3)).unwrap_or_else(|| self.fresh(precision, sizes))
    }

    fn reuse(&mut self, fits: impl Fn(&Value) -> bool) -> Option<Value> {
        let fitting: Vec<_> = self.values.iter().filter(|it| fits(it)).cloned().collect();
        let latest = fitting.last().filter(|_| !self.dice.one_in(5))?;
        Some(if self.dice.one_in(2) { latest.clone() } else { self.dice.pick(&fitting) })
    }

    fn fresh(&mut self, precision: Precision, sizes: &[usize]) -> Value {
        let constant = self.constant(precision, sizes);
        if self.dice.one_in(4) { self.cast(constant, Sizes::Any) } else { constant }
    }

    fn static_operand(&mut self, ranks: RangeInclusive<usize>) -> Value {
        let x = self.operand(ranks);
        self.stated(x)
    }

    fn stated(&mut self, x: Value) -> Value {
        if x.hidden.contains(&true) { self.cast(x, Sizes::Stated) } else { x }
    }

    fn binary(&mut self) {
        let (op, x) = (self.dice.pick(BINARY), self.operand(ANY_RANK));
        self.combine(op, x);
    }

    fn combine(&mut self, op: &str, x: Value) -> Value {
        let pair = vec![self.partner(x.precision, &x.sizes), x.clone()];
        let pair = self.dice.shuffled(pair);
        self.op(op, &pair, "", (&x.sizes, Sizes::Any))
    }

    fn unary(&mut self) {
        let (op, x) = (self.dice.pick(UNARY), self.operand(ANY_RANK));
        self.keep_shape(op, x, "");
    }

    fn keep_shape(&mut self, op: &str, x: Value, attributes: &str) -> Value {
        let sizes = x.sizes.clone();
        self.op(op, &[x], attributes, (&sizes, Sizes::Any))
    }

    fn scalar(&mut self) {
        let x = self.operand(ANY_RANK);
        // An f64 that is special may overflow or vanish when it is rounded to f32.
        let precision = self.dice.pick(&[x.precision, F64]);
        let value =
            if self.dice.one_in(4) { self.dice.special(precision) } else { self.dice.ordinary() };
        self.with_number(x, value);
    }

    fn with_number(&mut self, x: Value, value: f64) -> Value {
        let op = self.dice.pick(&["add", "sub", "mul", "div"]);
        let reversed =
            self.dice.pick(&["", "reversed = false, ", "reversed = true, ", "reversed = true, "]);
        let attributes =
            format!(" {{op = {op:?}, {reversed}value = {} : f64}}", literal(F64, value));
        self.keep_shape("mg.scalar", x, &attributes)
    }

    fn matmul(&mut self) {
        let (x, size) = (self.operand(2..=2), self.dice.size(self.profile, 2));
        let (rows, columns) = (x.sizes[0], x.sizes[1]);
        let pair = match self.dice.below(5) {
            0 => [self.transposed(x.clone()), x],
            1 => [self.partner(x.precision, &[size, rows]), x],
            _ => [x.clone(), self.partner(x.precision, &[columns, size])],
        };
        self.op("mg.matmul", &pair, "", (&[pair[0].sizes[0], pair[1].sizes[1]], Sizes::Any));
    }

    fn transpose(&mut self) {
        let x = self.operand(2..=2);
        let once = self.transposed(x);
        if self.dice.one_in(3) {
            self.transposed(once);
        }
    }

    fn transposed(&mut self, x: Value) -> Value {
        let sizes = [x.sizes[1], x.sizes[0]];
        self.op("mg.transpose", &[x], "", (&sizes, Sizes::Any))
    }

    fn reduce(&mut self) {
        let x = self.operand(1..=4);
        self.reduced(x);
    }

    fn reduced(&mut self, x: Value) -> Value {
        let (axis, kind) = (self.dice.below(x.sizes.len()), self.dice.pick(&["sum", "max"]));
        let mut sizes = x.sizes.clone();
        sizes[axis] = 1;
        let attributes = format!(" {{axis = {axis} : i64, kind = {kind:?}}}");
        self.op("mg.reduce", &[x], &attributes, (&sizes, Sizes::Any))
    }

    fn broadcast(&mut self) {
        let mut x = self.operand(ANY_RANK);
        if !x.sizes.is_empty() && !x.sizes.contains(&1) {
            x = self.reduced(x);
        }
        let x = self.stated(x);
        let mut sizes = x.sizes.clone();
        for axis in 0..sizes.len() {
            let size = self.dice.size(self.profile, sizes.len());
            if sizes[axis] == 1 && size * sizes.iter().product::<usize>() <= MOST_ELEMENTS {
                sizes[axis] = size;
            }
        }
        self.op("mg.broadcast", &[x], "", (&sizes, Sizes::Stated));
    }

    /// Deals the sizes out to new axes, and splits even ones on the way.
    fn reshape(&mut self) {
        let x = self.static_operand(ANY_RANK);
        let is_single = x.sizes.iter().all(|&size| size == 1);
        let mut sizes =
            vec![1; if is_single { self.dice.below(5) } else { 1 + self.dice.below(4) }];
        let factors =
            x.sizes.iter().flat_map(|&it| if it % 2 == 0 { [2, it / 2] } else { [1, it] });
        for factor in factors.filter(|&factor| factor != 1) {
            let axis = self.dice.below(sizes.len());
            sizes[axis] *= factor;
        }
        // A product with a very long side would be too large.
        if sizes.len() == 2 && sizes.iter().any(|&size| size > 150) {
            sizes.push(1);
        }
        self.op("mg.reshape", &[x], "", (&sizes, Sizes::Stated));
    }

    fn permute(&mut self) {
        // Only from rank 3 can a permutation differ from its inverse.
        let ranks = self.dice.pick(&[ANY_RANK, 3..=4]);
        let x = self.static_operand(ranks);
        let axes = self.dice.shuffled((0..x.sizes.len()).collect());
        let sizes: Vec<_> = axes.iter().map(|&axis| x.sizes[axis]).collect();
        let list = axes.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
        let colon = if axes.is_empty() { "" } else { ": " };
        let attributes = format!(" {{permutation = array<i64{colon}{list}>}}");
        self.op("mg.permute", &[x], &attributes, (&sizes, Sizes::Stated));
    }

    fn any_cast(&mut self) {
        let (x, stated) = (self.operand(ANY_RANK), self.dice.pick(&[Sizes::Hidden, Sizes::Any]));
        self.cast(x, stated);
    }

    fn any_print(&mut self) {
        let x = self.operand(ANY_RANK);
        self.print(x);
    }

    fn short_chain(&mut self) {
        let (x, length) = (self.operand(ANY_RANK), 5 + self.dice.below(12));
        self.chain(x, length);
    }

    /// Ops that each use the one before, and keep most elements finite.
    fn chain(&mut self, mut x: Value, length: usize) -> Value {
        for _ in 0..length {
            let number = self.dice.ordinary() + 4.5;
            x = match self.dice.below(5) {
                0 => self.keep_shape("mg.neg", x, ""),
                1 => self.combine("mg.add", x),
                2 => self.combine("mg.sub", x),
                _ => self.with_number(x, number / 4.0),
            };
        }
        x
    }

    /// Makes a program large: an op on a matrix lowers to more than five ops.
    pub fn long_tail(&mut self) {
        for _ in 0..4 {
            let x = self.operand(2..=2);
            let end = self.chain(x, LARGE_PROGRAM / 20);
            self.print(end);
            (0..4).for_each(|_| self.step());
        }
    }
}
