//! A loop nest over memory: what a kernel is made from.

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::{AttributeValue, DType, IndexingMap, Type};

use crate::body::{Body, Step, StepId};
use crate::combiner::Combiner;
use crate::extent::Extent;
use crate::origin::Origins;
use crate::view::{Storage, View};

/// For each point of the outer loops: run the reduction, compute the result, and store it.
#[derive(Clone, Debug)]
pub struct Nest<'c> {
    pub loops: Vec<Loop>,
    /// Each has a stride for each loop. Once the nest has an output, that is the last.
    pub operands: Vec<View<'c>>,
    pub body: Body<'c>,
    /// What the reduction loops compute. The result uses it as [`Step::Reduced`].
    pub reduction: Option<Fold<'c>>,
    pub result: StepId,
    /// What the window loops make of several results, before the store.
    pub pooling: Option<Pooling>,
    pub origins: Origins<'c>,
}

/// `combine(combine(start, term), term) ...`
#[derive(Clone, Copy, Debug)]
pub struct Fold<'c> {
    pub combiner: Combiner,
    pub r#type: Type<'c>,
    pub start: StepId,
    pub term: StepId,
}

#[derive(Clone, Copy, Debug)]
pub struct Pooling {
    pub combiner: Combiner,
    pub start: StepId,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub size: Extent,
    pub role: Role,
}

/// What a loop is for, in the order in which loops nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It moves the output. In a product, it is neither of the next two.
    Parallel,
    /// In a product, it moves the factor that is read one number at a time, and not the other.
    Row,
    /// In a product, it runs along the vectors.
    Column,
    Window,
    Reduction,
}

impl<'c> Nest<'c> {
    /// A nest without an output yet, whose result is an element of a view.
    pub fn copy(sizes: &[Extent], source: View<'c>, origins: Origins<'c>) -> Self {
        let r#loop = |size: &Extent| Loop { size: size.clone(), role: Role::Parallel };
        let mut body = Body::default();
        let result = body.push(Step::Input(0));
        let loops = sizes.iter().map(r#loop).collect();
        let operands = vec![source];
        Self { loops, operands, body, reduction: None, result, pooling: None, origins }.tidied()
    }

    pub fn output(&self) -> &View<'c> {
        self.operands.last().expect("the nest has its output")
    }

    pub fn loops_with(&self, role: Role) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.loops.len()).filter(move |&it| self.loops[it].role == role)
    }

    /// The number of rounds that some loops make together.
    pub fn count(&self, role: Role) -> Extent {
        Extent::product(self.loops_with(role).map(|it| &self.loops[it].size))
    }

    /// Whether its reduction starts from a float that is zero.
    pub fn starts_at_zero(&self) -> bool {
        let start = self.reduction.map(|it| &self.body.steps()[it.start]);
        matches!(start, Some(&Step::Constant(it, _)) if f64::from_attribute(it) == Some(0.0))
    }

    /// Whether an operand moves with a loop.
    pub fn moves(&self, operand: usize, r#loop: usize) -> bool {
        !self.operands[operand].strides[r#loop].is(0) && !self.loops[r#loop].size.is(1)
    }

    /// A guess at the number of times that it reads another element of an operand.
    pub fn footprint(&self, operand: usize) -> f64 {
        let moving = (0..self.loops.len()).filter(|&it| self.moves(operand, it));
        moving.map(|it| self.loops[it].size.estimate()).product()
    }

    /// Of the first so many operands, the one that it reads the most memory of.
    pub fn main_input(&self, inputs: usize) -> Option<usize> {
        let in_memory =
            (0..inputs).rev().filter(|&it| self.operands[it].storage != Storage::Counter);
        in_memory.max_by(|&x, &y| self.footprint(x).total_cmp(&self.footprint(y)))
    }

    /// The bytes in the widest number that it handles.
    pub fn widest_element(&self) -> usize {
        let computed = self.body.steps().iter().filter_map(|step| match step {
            Step::Apply(operation) => Some(operation.result),
            _ => None,
        });
        self.operands.iter().map(|it| it.element).chain(computed).map(size_of).max().unwrap_or(1)
    }

    /// The same nest with splats as constants, and without the operands and steps that it ignores.
    pub fn tidied(self) -> Self {
        let (mut body, mut operands) = (Body::default(), Vec::new());
        let mut keep = |root| {
            body.splice(&self.body, root, |body, input| match &self.operands[input] {
                &View { storage: Storage::Splat(it), element, .. } => {
                    body.push(Step::Constant(it, element))
                }
                view => body.push(Step::Input(position_or_push(&mut operands, view.clone()))),
            })
        };
        let reduction =
            self.reduction.map(|it| Fold { term: keep(it.term), start: keep(it.start), ..it });
        let result = keep(self.result);
        let pooling = self.pooling.map(|it| Pooling { start: keep(it.start), ..it });
        Self { operands, body, reduction, result, pooling, ..self }
    }

    /// Keeps some loops, in a new order. The others must make one round.
    pub fn reorder(&mut self, order: &[usize]) {
        self.loops = order.iter().map(|&it| self.loops[it].clone()).collect();
        for operand in &mut self.operands {
            operand.strides = order.iter().map(|&it| operand.strides[it].clone()).collect();
        }
    }

    /// Sorts the loops by role, and then so that the strides of a role's `guide` get shorter.
    pub fn sort_loops(&mut self, guide: impl Fn(Role) -> usize) {
        let role = |it: usize| self.loops[it].role;
        let stride = |it: usize| self.operands[guide(role(it))].strides[it].estimate();
        let mut order: Vec<_> =
            (0..self.loops.len()).filter(|&it| !self.loops[it].size.is(1)).collect();
        order.sort_by(|&x, &y| role(x).cmp(&role(y)).then(stride(y).total_cmp(&stride(x))));
        self.reorder(&order);
    }

    /// Makes one loop of two wherever, in every operand, the outer starts where the inner ended.
    pub fn merge_loops(&mut self) {
        for outer in (0..self.loops.len().saturating_sub(1)).rev() {
            let inner = &self.loops[outer + 1];
            let follows = |it: &View| it.strides[outer] == &it.strides[outer + 1] * &inner.size;
            if self.loops[outer].role == inner.role && self.operands.iter().all(follows) {
                self.loops[outer + 1].size = &self.loops[outer].size * &inner.size;
                self.reorder(&(0..self.loops.len()).filter(|&it| it != outer).collect::<Vec<_>>());
            }
        }
    }

    /// This nest with another's work where it read one of its operands. `loops` gives the other's
    /// loops in terms of this one's, which gains the other's reduction loops. If this one reduces
    /// too, that becomes pooling.
    pub fn after(&self, replaced: usize, first: &Self, loops: &IndexingMap) -> Option<Self> {
        let own_loops = IndexingMap::select(loops.loops, 0..self.loops.len());
        let inner = first.operands.iter().map(|it| it.through(loops));
        let outer = self.operands.iter().map(|it| it.through(&own_loops));
        let operands = inner.chain(outer).collect::<Option<_>>()?;

        let mut body = first.body.clone();
        let mut splice = |root| {
            body.splice(&self.body, root, |body, input| match input == replaced {
                true => first.result,
                false => body.push(Step::Input(first.operands.len() + input)),
            })
        };
        let result = splice(self.reduction.map_or(self.result, |it| it.term));
        let pooling =
            self.reduction.map(|it| Pooling { combiner: it.combiner, start: splice(it.start) });

        let windowed = self.loops.iter().map(|it| match it.role {
            Role::Reduction => Loop { role: Role::Window, ..it.clone() },
            _ => it.clone(),
        });
        let gained = first.loops_with(Role::Reduction).map(|it| first.loops[it].clone());
        let loops = windowed.chain(gained).collect();
        let origins = first.origins.and(&self.origins);
        Some(Self { loops, operands, body, reduction: first.reduction, result, pooling, origins })
    }
}

/// The bytes that a number takes in memory, or in a lane of a vector.
pub fn size_of(element: Type) -> usize {
    if let Some(dtype) = DType::of(element) {
        return dtype.size();
    }
    // LLVM rounds a width such as 48 up, and splits one of over 64 into words.
    let integer = IntegerType::try_from(element).expect("`generic` admits no other floats");
    (integer.width().clamp(8, 64).next_power_of_two() / 8) as usize
}

pub fn position_or_push<T: PartialEq>(all: &mut Vec<T>, item: T) -> usize {
    all.iter().position(|it| *it == item).unwrap_or_else(|| {
        all.push(item);
        all.len() - 1
    })
}
