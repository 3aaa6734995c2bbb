//! Formulas as arithmetic. A pattern asks for one with an `nn.index`, and at the end each is worked
//! out once, at the start of its function. So the optimizer can tell that two sizes are the same.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Builder, Editor, Function, Index, Legality, Op, Result, Shaped, Type, Value, bail,
};
use mountain_goat_tensor::DType;
use mountain_goat_tensor::shape::{MAX_ELEMENTS, matching_groups};

use super::index_cast;
use crate::build::about;
use crate::dim::{Atom, Operation};
use crate::{Dim, IndexOp, shapes};

/// What a function's types have said.
pub struct Formulas {
    /// The sizes of each argument that has a formula among them.
    pub arguments: Vec<Vec<Dim>>,
    /// How many elements its tensors have.
    pub counts: Vec<Dim>,
}

pub fn index<'c>(b: &Builder<'c>, size: Dim) -> Index<'c> {
    let computed = || IndexOp::build(b, size.to_string(), b.index_type()).op().result(0).into();
    size.known().map_or_else(computed, Index::Static)
}

pub fn indices<'c>(b: &Builder<'c>, sizes: &[Dim]) -> Vec<Index<'c>> {
    sizes.iter().map(|&size| index(b, size)).collect()
}

/// As a value of type `index`.
pub fn size<'c>(b: &Builder<'c>, size: Dim) -> Value<'c> {
    b.index(index(b, size))
}

/// As an `i64`.
pub fn integer<'c>(b: &Builder<'c>, value: Dim) -> Value<'c> {
    match value.number() {
        Some(number) => b.integer(b.integer_type(64), number as i64),
        None => index_cast(b, size(b, value), b.integer_type(64)),
    }
}

/// The two shapes must turn out to have as many elements.
pub fn reshape<'c>(b: &Builder<'c>, tensor: Shaped<'c>, old: &[Dim], new: &[Dim]) -> Shaped<'c> {
    let one = [Dim::from(1)];
    match (shapes::known(old), shapes::known(new)) {
        (Some(_), Some(new)) => b.reshape(tensor, &new),
        _ if old.is_empty() => reshape(b, b.reshape(tensor, &[1]), &one, new),
        _ if new.is_empty() => b.reshape(reshape(b, tensor, old, &one), &[]),
        _ if old.iter().product::<Dim>() == new.iter().product::<Dim>() => {
            b.regroup(tensor, matching_groups(old, new), &indices(b, new))
        }
        _ => b.regroup(tensor, vec![(0..old.len(), 0..new.len())], &indices(b, new)),
    }
}

pub fn legality(op: Op) -> Legality {
    op.view::<IndexOp>().map_or(Legality::Unknown, |_| Legality::Legal)
}

/// Replaces every `nn.index`.
pub fn compute(module: &mut Editor, formulas: &[Formulas]) -> Result {
    for (function, formulas) in zip(module.root().find_all::<Function>(), formulas) {
        let Some(&first) = function.children().first() else { continue };
        let b = module.before(first).with_location(function.location());
        let mut prologue = Prologue { b, values: HashMap::new(), bound: BTreeMap::new() };
        prologue.measure(function, &formulas.arguments).map_err(|it| function.error(it.message))?;
        for op in function.find_all::<IndexOp>() {
            let value = op.formula().parse().and_then(|size| prologue.value(size));
            module.replace_uses(op.op().result(0), value.map_err(|it| op.error(it.message))?);
        }
        prologue.check_bound(&formulas.counts).map_err(|it| function.error(it.message))?;
    }
    module.erase_where(|op| op.view::<IndexOp>().is_some());
    Ok(())
}

struct Prologue<'c> {
    b: Builder<'c>,
    values: HashMap<Dim, Value<'c>>,
    /// The factor of each product of names, in a sum that no formula so far can exceed.
    bound: BTreeMap<Vec<Atom>, i128>,
}

impl<'c> Prologue<'c> {
    /// A name is the size of the first axis that has it. Any other axis must agree with its formula.
    fn measure(&mut self, function: Function<'c>, arguments: &[Vec<Dim>]) -> Result {
        let (b, mut others) = (self.b, Vec::new());
        for (number, (tensor, sizes)) in zip(function.block_arguments(), arguments).enumerate() {
            for (axis, &size) in sizes.iter().enumerate().filter(|it| it.1.known().is_none()) {
                let actual =
                    b.op("tensor.dim").operands([tensor, b.index(axis)]).value(b.index_type());
                if matches!(size.as_atom(), Some(Atom::Name(_))) && !self.values.contains_key(&size)
                {
                    self.values.insert(size, actual);
                    continue;
                }
                let user = tensor.users().into_iter().rfind(|op| op.name() != "tensor.dim");
                let b = b.with_location(user.unwrap_or(*function).location());
                let complaint = format!(
                    "needs axis {axis} of input {number} to be {size}, as the other inputs have it"
                );
                others.push((b, actual, size, complaint));
            }
        }
        for (b, actual, size, complaint) in others {
            b.assert(b.cmpi("eq", actual, self.value(size)?), about(&b, &complaint));
        }
        Ok(())
    }

    fn value(&mut self, size: Dim) -> Result<Value<'c>> {
        if let Some(&value) = self.values.get(&size) {
            return Ok(value);
        }
        let (b, mut terms) = (self.b, Vec::new());
        let number = |number| b.integer(b.index_type(), number as i64);
        match size.as_atom() {
            Some(atom) => terms.push(self.call(atom)?),
            None => {
                for (factor, atoms) in size.terms() {
                    let atoms: Vec<_> =
                        atoms.into_iter().map(|it| self.value(it.into())).collect::<Result<_>>()?;
                    let factors = atoms.into_iter().chain((factor != 1).then(|| number(factor)));
                    terms.push(
                        factors
                            .reduce(|x, y| b.binary("arith.muli", x, y))
                            .unwrap_or_else(|| number(1)),
                    );
                }
            }
        }
        let sum = terms.into_iter().reduce(|x, y| b.binary("arith.addi", x, y));
        self.cover(size)?;
        Ok(*self.values.entry(size).or_insert(sum.unwrap_or_else(|| number(0))))
    }

    fn call(&mut self, atom: Atom) -> Result<Value<'c>> {
        let Some((operation, x, y)) = atom.as_call() else {
            bail!("has the size {atom}, which no argument has")
        };
        let y = if operation == Operation::Div { y.max(1) } else { y };
        let (b, x, y) = (self.b, self.value(x)?, self.value(y)?);
        let [zero, one] = [0, 1].map(|number| move || b.index(number));
        Ok(match operation {
            Operation::Min => b.binary("arith.minsi", x, y),
            Operation::Max => b.binary("arith.maxsi", x, y),
            Operation::Less => b.select(b.cmpi("slt", x, y), one(), zero()),
            Operation::Equal => b.select(b.cmpi("eq", x, y), one(), zero()),
            Operation::Broadcast => b.select(b.cmpi("eq", x, one()), y, x),
            // `divsi` truncates, so a negative number is moved down first.
            Operation::Div => {
                let lowered = b.binary("arith.subi", x, b.binary("arith.subi", y, one()));
                b.binary("arith.divsi", b.select(b.cmpi("slt", x, zero()), lowered, x), y)
            }
        })
    }

    fn cover(&mut self, size: Dim) -> Result {
        let magnitude = size.magnitude();
        if magnitude.is_too_involved() {
            return Err(shapes::too_involved(&[size]));
        }
        for (factor, names) in magnitude.terms().into_iter().filter(|_| size.number().is_none()) {
            let largest = self.bound.entry(names).or_default();
            *largest = factor.max(*largest);
        }
        Ok(())
    }

    /// The other checks would be worthless if an `index` had wrapped around. A float does not.
    fn check_bound(&mut self, counts: &[Dim]) -> Result {
        let mut seen = HashSet::new();
        counts
            .iter()
            .filter(|&&count| seen.insert(count))
            .try_for_each(|&count| self.cover(count))?;
        let b = self.b;
        let float: Type = DType::F64.to_type(b.context());
        let (mut names, mut terms) = (BTreeMap::new(), Vec::new());
        for (atoms, factor) in self.bound.clone() {
            let mut term = b.float(float, factor as f64);
            for atom in atoms {
                let size = self.value(atom.into())?;
                let name = names.entry(atom).or_insert_with(|| {
                    let size = index_cast(
                        &b,
                        b.binary("arith.maxsi", size, b.index(1)),
                        b.integer_type(64),
                    );
                    b.op("arith.sitofp").operand(size).value(float)
                });
                term = b.mulf(term, *name);
            }
            terms.push(term);
        }
        if let Some(sum) = terms.into_iter().reduce(|x, y| b.addf(x, y)) {
            let is_small = b.cmpf("ole", sum, b.float(float, MAX_ELEMENTS as f64));
            b.assert(is_small, "these inputs would need a tensor that is too large to allocate");
        }
        Ok(())
    }
}
