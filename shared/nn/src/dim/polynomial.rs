//! The normal form of a size: a sum of products, multiplied out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use super::Dim;

/// The most numbers, names and calls in a formula. Each op could otherwise double it.
const MAX_WEIGHT: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    /// It saturates, far beyond any size.
    Number(i128),
    /// As MLIR does with types, each is stored once and never freed. So a size can be `Copy`.
    Sum(&'static [Monomial]),
    TooInvolved,
}

/// A factor other than 0, and the sorted atoms that it multiplies.
pub type Monomial = (i128, Vec<Atom>);

/// What cannot be multiplied out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    Name(&'static str),
    Call(Operation, Form, Form),
}

/// Each is the operator or the method of [`Dim`] that has its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operation {
    Div,
    Min,
    Max,
    Less,
    Equal,
    Broadcast,
}

impl Operation {
    /// The call as it is, without any attempt to simplify it.
    pub(super) fn of(self, Dim(x): Dim, Dim(y): Dim) -> Dim {
        if [x, y].iter().any(|&it| matches!(it, Form::Number(n) if i64::try_from(n).is_err())) {
            return Dim(Form::TooInvolved);
        }
        let swaps = !matches!(self, Self::Div | Self::Less) && x < y;
        if swaps { Atom::Call(self, y, x) } else { Atom::Call(self, x, y) }.into()
    }
}

impl Atom {
    pub(super) fn named(name: &str) -> Self {
        static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        Self::Name(intern(&NAMES, name.into()))
    }

    /// The operation and its operands, unless it is a name.
    pub fn as_call(self) -> Option<(Operation, Dim, Dim)> {
        if let Self::Call(operation, x, y) = self {
            Some((operation, Dim(x), Dim(y)))
        } else {
            None
        }
    }

    fn weight(self) -> usize {
        self.as_call().map_or(1, |(_, x, y)| 1 + x.0.weight() + y.0.weight())
    }
}

impl From<Atom> for Dim {
    fn from(atom: Atom) -> Self {
        Self(Form::sum([(1, vec![atom])]))
    }
}

impl Form {
    pub(super) fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Number(x), Self::Number(y)) => Self::Number(x.saturating_add(y)),
            (Self::TooInvolved, _) | (_, Self::TooInvolved) => Self::TooInvolved,
            _ => Self::sum([Dim(self).terms(), Dim(other).terms()].concat()),
        }
    }

    pub(super) fn times(self, other: Self) -> Self {
        match (self, other) {
            (Self::Number(x), Self::Number(y)) => Self::Number(x.saturating_mul(y)),
            (Self::TooInvolved, _) | (_, Self::TooInvolved) => Self::TooInvolved,
            _ => {
                let (left, right) = (Dim(self).terms(), Dim(other).terms());
                let pairs = left.iter().flat_map(|x| right.iter().map(move |y| (x, y)));
                Self::sum(
                    pairs.map(|((a, x), (b, y))| (a.saturating_mul(*b), [&x[..], y].concat())),
                )
            }
        }
    }

    pub(super) fn weight(self) -> usize {
        match self {
            Self::Number(_) => 1,
            Self::Sum(terms) => weight(terms),
            Self::TooInvolved => MAX_WEIGHT,
        }
    }

    /// The terms with the most atoms come first, and the constant last.
    fn sum(terms: impl IntoIterator<Item = Monomial>) -> Self {
        static SUMS: Mutex<BTreeSet<&[Monomial]>> = Mutex::new(BTreeSet::new());
        let mut factors = BTreeMap::<_, i128>::new();
        for (factor, mut atoms) in terms {
            atoms.sort_unstable();
            let total = factors.entry((std::cmp::Reverse(atoms.len()), atoms)).or_default();
            *total = total.saturating_add(factor);
        }
        let terms = factors.into_iter().map(|((_, atoms), factor)| (factor, atoms));
        let terms: Box<[_]> = terms.filter(|&(factor, _)| factor != 0).collect();
        let is_too_large = terms.iter().any(|&(factor, _)| i64::try_from(factor).is_err());
        match &*terms {
            [] => Self::Number(0),
            [(number, atoms)] if atoms.is_empty() => Self::Number(*number),
            _ if is_too_large || weight(&terms) > MAX_WEIGHT => Self::TooInvolved,
            _ => Self::Sum(intern(&SUMS, terms)),
        }
    }
}

impl Dim {
    /// What it is the sum of.
    pub(crate) fn terms(self) -> Vec<Monomial> {
        match self.0 {
            Form::Number(0) | Form::TooInvolved => Vec::new(),
            Form::Number(number) => vec![(number, Vec::new())],
            Form::Sum(terms) => terms.to_vec(),
        }
    }

    pub(crate) fn as_atom(self) -> Option<Atom> {
        let Form::Sum([(1, atoms)]) = self.0 else { return None };
        if let [only] = atoms[..] { Some(only) } else { None }
    }

    /// The term that has no atom.
    pub(super) fn constant(self) -> i128 {
        self.terms().pop().filter(|(_, atoms)| atoms.is_empty()).map_or(0, |(factor, _)| factor)
    }

    pub(super) fn map_factors(self, change: impl Fn(i128) -> i128) -> Self {
        Self(Form::sum(self.terms().into_iter().map(|(factor, atoms)| (change(factor), atoms))))
    }

    pub(super) fn map_atoms(self, change: impl Fn(Atom) -> Self) -> Self {
        let term =
            |(factor, atoms): Monomial| atoms.into_iter().map(&change).product::<Self>() * factor;
        self.terms().into_iter().map(term).sum()
    }

    /// Long division, if it leaves nothing over.
    pub(super) fn exact_quotient(self, divisor: Self) -> Option<Self> {
        let (leading, cancelled) = divisor.terms().into_iter().next()?;
        let (mut rest, mut quotient) = (self, Self::from(0));
        while rest != 0 {
            let (factor, mut atoms) = rest.terms().into_iter().next()?;
            for atom in &cancelled {
                atoms.remove(atoms.iter().position(|it| it == atom)?);
            }
            let step = Self(Form::sum([(factor / leading, atoms)]));
            (rest, quotient) = (rest - step * divisor, quotient + step);
            (factor % leading == 0 && !quotient.is_too_involved()).then_some(())?;
        }
        Some(quotient)
    }
}

fn weight(terms: &[Monomial]) -> usize {
    terms.len() + terms.iter().flat_map(|(_, atoms)| atoms).map(|atom| atom.weight()).sum::<usize>()
}

fn intern<T: Ord + ?Sized>(all: &Mutex<BTreeSet<&'static T>>, new: Box<T>) -> &'static T {
    let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
    all.get(&*new).copied().unwrap_or_else(|| {
        let stored = Box::leak(new);
        all.insert(stored);
        stored
    })
}
