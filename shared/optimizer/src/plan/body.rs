//! What a kernel computes at each point of its loops.

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, DType, Location, Op, ShapedType, Trait, Type, Value};

use super::{AttendOp, Combiner, InputId, Multiplier, PerInput, PickOp, PlanOp, TransformOp};
use crate::analysis::tensor_ops::constant;
use crate::machine::has_halves;

/// The region of a `plan.kernel` or a `plan.nest`.
pub struct Body<'c> {
    pub elements: PerInput<Value<'c>>,
    pub ops: Vec<Op<'c>>,
    pub reduction: Option<Fold<'c>>,
    pub pooling: Option<Fold<'c>>,
    /// The op of its reduction, if that is a transform.
    pub transform: Option<TransformOp<'c>>,
    pub attention: Option<AttendOp<'c>>,
    pub lookup: Option<PickOp<'c>>,
    pub result: Value<'c>,
    /// The ops of the source whose work it does.
    pub work: Location<'c>,
}

/// `total = combine(combine(start, term), term) ...`
#[derive(Clone, Copy)]
pub struct Fold<'c> {
    pub combiner: Combiner,
    pub start: Value<'c>,
    pub term: Value<'c>,
    pub total: Value<'c>,
}

impl<'c> Fold<'c> {
    /// If a maximum's terms each have a constant floor, as after a ReLU, it is enough to apply that once.
    pub fn term_and_floor(self) -> (Value<'c>, Option<Value<'c>>) {
        let is_floor = |op: &Op| {
            [self.combiner.0, op.name()] == [Combiner::MAXIMUM.0; 2]
                && op.operand(1).defining_op().is_some_and(|op| op.has(Trait::ConstantLike))
        };
        match self.term.defining_op().filter(is_floor) {
            Some(op) => (op.operand(0), Some(op.operand(1))),
            None => (self.term, None),
        }
    }
}

/// A value that a body does not compute at one point from others.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaf {
    Input(InputId),
    /// The total of its reduction.
    Reduced,
    /// The mean that its attention gives.
    Attended,
}

impl Leaf {
    pub fn input(self) -> Option<InputId> {
        if let Self::Input(input) = self { Some(input) } else { None }
    }
}

impl<'c> Body<'c> {
    pub fn of(kernel: Op<'c>) -> Self {
        let mut ops = kernel.children();
        let end = ops.pop().expect("a body yields");
        let fold = |combiner: String, start, term, total| {
            Some(Fold { combiner: Combiner::named(&combiner)?, start, term, total })
        };
        let (mut reduction, mut pooling, mut transform) = (None, None, None);
        let (mut attention, mut lookup) = (None, None);
        for op in &ops {
            match op.view() {
                Some(PlanOp::Reduce(op)) => {
                    reduction = fold(op.combiner(), op.start(), op.term(), op.total())
                }
                Some(PlanOp::Pool(op)) => {
                    pooling = fold(op.combiner(), op.start(), op.term(), op.total())
                }
                Some(PlanOp::Transform(op)) => {
                    reduction = fold(Combiner::SUM.0.into(), op.start(), op.term(), op.total());
                    transform = Some(op);
                }
                Some(PlanOp::Attend(op)) => attention = Some(op),
                Some(PlanOp::Pick(op)) => lookup = Some(op),
                _ => {}
            }
        }
        let elements = kernel.block_arguments().into();
        Self {
            elements,
            ops,
            reduction,
            pooling,
            transform,
            attention,
            lookup,
            result: end.operand(0),
            work: end.location(),
        }
    }

    pub fn as_input(&self, value: Value<'c>) -> Option<InputId> {
        self.elements.position(|&element| element == value)
    }

    /// The input whose element it yields as it is, if it does nothing else.
    pub fn copied_input(&self) -> Option<InputId> {
        self.as_input(self.result).filter(|_| self.ops.is_empty())
    }

    /// Whether it computes nothing: it yields an input's element, or a constant.
    pub fn is_trivial(&self) -> bool {
        self.ops.iter().all(|op| op.has(Trait::ConstantLike))
    }

    /// The two values, if its reduction sums their products.
    pub fn summed_product(&self) -> Option<(Multiplier, [Value<'c>; 2])> {
        let (Fold { combiner, term, .. }, None) = (self.reduction?, self.transform) else {
            return None;
        };
        let product = term.defining_op()?;
        Some((Multiplier::of(combiner, product)?, [product.operand(0), product.operand(1)]))
    }

    /// The two inputs, if its reduction sums their products, and they are floats.
    pub fn multiplied_floats(&self) -> Option<[InputId; 2]> {
        let (Multiplier::Floats, [x, y]) = self.summed_product()? else { return None };
        Some([self.as_input(x)?, self.as_input(y)?])
    }

    /// The input behind each factor, if its reduction sums products. A factor is an input as it is,
    /// or is widened from a narrower one, perhaps with the help of others.
    pub fn multiplied_inputs(&self) -> Option<[InputId; 2]> {
        let behind = |factor: Value<'c>| {
            let bytes = |&id: &InputId| bytes_of(self.elements[id].r#type());
            let narrowest = self.inputs_for(factor).into_iter().min_by_key(bytes);
            self.as_input(factor).or(narrowest.filter(|id| bytes(id) < bytes_of(factor.r#type())))
        };
        let (_, [x, y]) = self.summed_product()?;
        Some([behind(x)?, behind(y)?])
    }

    /// Whether its reduction starts from zero.
    pub fn starts_at_zero(&self) -> bool {
        self.reduction.is_some_and(|fold| {
            constant(fold.start) == Some(0.0) || constant(fold.start) == Some(0_i64)
        })
    }

    /// Whether its result is its reduction's total, as it is.
    pub fn yields_total(&self) -> bool {
        self.reduction.is_some_and(|fold| fold.total == self.result)
    }

    /// Whether a sum that is half done can wait in the result.
    pub fn can_pause(&self) -> bool {
        let has_result_type = |fold: Fold| fold.total.r#type() == self.result.r#type();
        self.pooling.is_none() && self.reduction.is_some_and(has_result_type)
    }

    /// The bytes in the widest number that it handles.
    pub fn widest_element(&self) -> usize {
        let values = self.elements.iter().copied().chain(self.ops.iter().map(|op| op.result(0)));
        values.map(|value| bytes_of(value.r#type())).max().unwrap_or(1)
    }

    /// Writes all of it into another body, and gives its result there.
    pub fn copy(&self, b: &Builder<'c>, elements: &PerInput<Value<'c>>) -> Value<'c> {
        let mut copies: HashMap<_, _> = self
            .elements
            .iter()
            .map(|element| element.id())
            .zip(elements.iter().copied())
            .collect();
        for &op in &self.ops {
            let copy = b.copy_op(op, |value| copies[&value.id()]);
            copies.insert(op.result(0).id(), copy.result(0));
        }
        copies[&self.result.id()]
    }

    /// Writes the ops that compute one of its values into another body.
    pub fn copy_value(
        &self,
        b: &Builder<'c>,
        root: Value<'c>,
        leaf: impl Fn(Leaf) -> Value<'c>,
    ) -> Value<'c> {
        let mut copies = HashMap::new();
        for value in self.needed_for(root) {
            let copy = match (self.as_leaf(value), value.defining_op()) {
                (Some(which), _) => leaf(which),
                (_, op) => b
                    .copy_op(op.expect("an argument is a leaf"), |value| copies[&value.id()])
                    .result(0),
            };
            copies.insert(value.id(), copy);
        }
        copies[&root.id()]
    }

    /// The inputs that it takes to compute a value, without those behind another leaf.
    pub fn inputs_for(&self, root: Value<'c>) -> Vec<InputId> {
        self.needed_for(root).into_iter().filter_map(|value| self.as_input(value)).collect()
    }

    /// Writes the ops that compute one of its values, on vectors of so many lanes.
    pub fn vectorize(
        &self,
        b: &Builder<'c>,
        (root, lanes): (Value<'c>, usize),
        leaf: impl Fn(Leaf) -> Value<'c>,
    ) -> Value<'c> {
        let mut vectors = HashMap::new();
        for value in self.needed_for(root) {
            let vector = match (self.as_leaf(value), value.defining_op()) {
                (Some(which), _) => leaf(which),
                (_, Some(op)) if op.has(Trait::ConstantLike) => {
                    b.broadcast(b.copy_op(op, |value| value).result(0), lanes)
                }
                (_, op) => {
                    let op = op.expect("an argument is a leaf");
                    let b = b.with_location(op.location());
                    let new =
                        b.op(op.name()).operands(op.operands().map(|scalar| vectors[&scalar.id()]));
                    let attributes = op.attributes();
                    let new = attributes
                        .iter()
                        .fold(new, |new, (name, value)| new.attribute(name, *value));
                    new.value(b.vector_type(lanes, value.r#type()))
                }
            };
            vectors.insert(value.id(), vector);
        }
        vectors[&root.id()]
    }

    /// The values that it takes to compute one, in order, without what lies behind a leaf.
    pub fn needed_for(&self, root: Value<'c>) -> Vec<Value<'c>> {
        let mut needed = HashSet::from([root.id()]);
        for op in self.ops.iter().rev() {
            if needed.contains(&op.result(0).id()) && self.as_leaf(op.result(0)).is_none() {
                needed.extend(op.operands().map(Value::id));
            }
        }
        let all = self.elements.iter().copied().chain(self.ops.iter().map(|op| op.result(0)));
        all.filter(|value| needed.contains(&value.id())).collect()
    }

    fn as_leaf(&self, value: Value<'c>) -> Option<Leaf> {
        if self.reduction.is_some_and(|fold| fold.total == value) {
            Some(Leaf::Reduced)
        } else if self.attention.is_some_and(|op| op.mean() == value) {
            Some(Leaf::Attended)
        } else {
            self.as_input(value).map(Leaf::Input)
        }
    }
}

/// Whether an op on numbers means the same on the lanes of vectors. An integer division does not:
/// it needs a check, and would trap in a lane that is masked off.
pub fn has_lanes(op: Op) -> bool {
    let name = op.name();
    let divides =
        ["divsi", "divui", "remsi", "remui", "ipowi"].iter().any(|end| name.ends_with(end));
    matches!(op.dialect(), "arith" | "math") && op.results().len() == 1 && !divides
}

/// Whether a kernel's body can hold values of a type.
pub fn is_number(r#type: Type) -> bool {
    DType::of(r#type).is_some() || r#type.is_integer()
}

/// Whether a kernel in the place of an op can take an operand of a type, and if not, why.
pub fn check_type(op: Op, r#type: Type) -> Result<(), String> {
    let has_kernels = |dtype| dtype != DType::BF16 && (dtype != DType::F16 || has_halves(op));
    let holds = match ShapedType::of(r#type) {
        Some(shape) => {
            shape.is_tensor() && !shape.has_encoding() && shape.dtype().is_some_and(has_kernels)
        }
        None => is_number(r#type),
    };
    holds.then_some(()).ok_or_else(|| format!("no kernel takes a {type}"))
}

/// The bytes that a number takes in memory, or in a lane of a vector.
pub fn bytes_of(number: Type) -> usize {
    if let Some(dtype) = DType::of(number) {
        return dtype.size();
    }
    // LLVM rounds a width such as 48 up, and splits one of over 64 into words.
    let integer = IntegerType::try_from(number).expect("`is_number` admits no other floats");
    (integer.width().clamp(8, 64).next_power_of_two() / 8) as usize
}
