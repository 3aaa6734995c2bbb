//! Vectors along an axis: cutting a loop into them, and loading, storing and transposing them.

use mountain_goat_bridge::Value;

use super::code::{Code, Int};
use super::cursor::Pointer;

/// A vector, of which the first lanes are in use.
#[derive(Clone, Copy)]
pub struct Lanes<'c> {
    pub count: usize,
    /// At least 1.
    pub active: Int<'c>,
}

/// Covers `0..size` with vectors of `count` lanes, up to `group` at a time. The last may be masked.
/// `body` gets the first index of a group and its vectors, and hands values to the next.
pub fn strips<'c>(
    size: Int<'c>,
    (count, group): (usize, usize),
    carried: Vec<Value<'c>>,
    body: impl Fn(Int<'c>, &[Lanes<'c>], Vec<Value<'c>>) -> Vec<Value<'c>>,
) -> Vec<Value<'c>> {
    let (code, step) = (size.code(), count * group);
    let full = Lanes::full(code, count);
    let carried =
        code.fold(size / step, carried, |i, carried| body(i * step, &vec![full; group], carried));

    let (done, rest) = (size / step * step, size % step);
    match rest.known() {
        Some(0) => carried,
        Some(_) => body(done, &Lanes::covering(rest, count), carried),
        None => code.fold(rest.div_ceil(count), carried, |i, carried| {
            body(
                done + i * count,
                &[Lanes { count, active: (rest - i * count).min(count) }],
                carried,
            )
        }),
    }
}

/// [`strips`], with nothing to hand on.
pub fn for_strips<'c>(size: Int<'c>, shape: (usize, usize), body: impl Fn(Int<'c>, &[Lanes<'c>])) {
    strips(size, shape, Vec::new(), |first, vectors, nothing| {
        body(first, vectors);
        nothing
    });
}

impl<'c> Lanes<'c> {
    pub fn full(code: Code<'c>, count: usize) -> Self {
        Self { count, active: code.int(count as i64) }
    }

    /// Just enough vectors for a number of elements that is known.
    pub fn covering(elements: Int<'c>, count: usize) -> Vec<Self> {
        let vectors = elements.div_ceil(count).known().expect("the number is known") as usize;
        (0..vectors).map(|i| Self { count, active: (elements - i * count).min(count) }).collect()
    }

    pub fn mask(self) -> Option<Value<'c>> {
        let b = self.active.code().b();
        (!self.active.is(self.count)).then(|| b.mask(self.active.value(), self.count))
    }

    /// Elements that are `stride` apart.
    pub fn load(self, from: Pointer<'c>, stride: Int<'c>) -> Value<'c> {
        let code = stride.code();
        let whole =
            |buffer| code.b().load_vector(buffer, from.offset.value(), self.count, self.mask());
        match (from.vector_buffer(), stride.known()) {
            _ if stride.is(0) || self.count == 1 => code.b().broadcast(from.load(), self.count),
            (Some(buffer), Some(1)) => whole(buffer),
            (Some(_), Some(2)) if self.active.known().is_some() => self.every_other(from),
            // A broadcast that is decided at run time nearly always turns out not to be one.
            (Some(buffer), None) => {
                let r#type = code.b().vector_type(self.count, buffer.shape().element());
                code.choose((stride, 1), r#type, |is_one| {
                    if is_one { whole(buffer) } else { self.gather(from, stride) }
                })
            }
            _ => self.gather(from, stride),
        }
    }

    /// Two loads and a shuffle. The second ends with the last element, since the buffer may end there too.
    fn every_other(self, from: Pointer<'c>) -> Value<'c> {
        let (code, span) =
            (self.active.code(), 2 * self.active.known().expect("it is known") as usize - 1);
        let (part, second) = (
            Self { active: code.int(span.min(self.count) as i64), ..self },
            span.saturating_sub(self.count),
        );
        let [low, high] = [0, second].map(|first| part.load(from.plus(first), code.int(1)));
        let pick = |element: usize| {
            if element < self.count { element } else { self.count + element - second }
        };
        code.b().shuffle(
            low,
            high,
            (0..self.count).map(|lane| pick((2 * lane).min(span - 1)) as i64).collect(),
        )
    }

    fn gather(self, from: Pointer<'c>, stride: Int<'c>) -> Value<'c> {
        let b = stride.code().b();
        let all: Vec<_> =
            (0..self.count).map(|lane| from.plus(stride * self.clamp(lane)).load()).collect();
        let r#type = b.vector_type(self.count, b.element_type(all[0]));
        b.op("vector.from_elements").operands(all).value(r#type)
    }

    /// Stores to neighbouring elements.
    pub fn store(self, vector: Value<'c>, to: Pointer<'c>) {
        let (b, buffer) = (to.offset.code().b(), to.buffer().expect("an output is in memory"));
        let offset = to.offset.value();
        match self.active.known() {
            _ if self.count == 1 => {
                b.op("memref.store").operands([b.first_lane(vector), *buffer, offset]).insert();
            }
            // A short vector takes at most three plain stores. With AVX2, a masked one takes longer.
            Some(active) if (active as usize) < self.count && self.count <= 8 => {
                let short = b.shuffle(vector, vector, (0..active).collect());
                b.store_vector(short, buffer, offset, None);
            }
            _ => b.store_vector(vector, buffer, offset, self.mask()),
        }
    }

    /// A lane that is not in use repeats the last one that is, and so reads nothing out of bounds.
    fn clamp(self, lane: usize) -> Int<'c> {
        (self.active - 1).min(lane)
    }
}

/// Copies a square of vectors, with its rows as columns. All the rows of the copy are written.
pub fn transpose<'c>(
    (from, from_stride): (Pointer<'c>, Int<'c>),
    (rows, columns): (Lanes<'c>, Lanes<'c>),
    (to, to_stride): (Pointer<'c>, usize),
) {
    let (code, count) = (from_stride.code(), rows.count);
    let load = |row| columns.load(from.plus(from_stride * rows.clamp(row)), code.int(1));
    let mut square: Vec<_> = (0..count).map(load).collect();

    // Each round interleaves the upper half of the rows with the lower, as in shuffling cards.
    let half = count / 2;
    for _ in 0..count.ilog2() {
        let interleave = |row: usize| {
            let picks =
                (0..count).map(|lane| (row % 2 * half + lane / 2 + lane % 2 * count) as i64);
            code.b().shuffle(square[row / 2], square[row / 2 + half], picks.collect())
        };
        square = (0..count).map(interleave).collect();
    }
    for (row, vector) in square.into_iter().enumerate() {
        Lanes::full(code, count).store(vector, to.plus(row * to_stride));
    }
}
