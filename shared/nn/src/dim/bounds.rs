//! What holds for a size whatever its names stand for. Failing to show that costs only a check at
//! run time.

use std::collections::BTreeSet;

use super::Operation::{Broadcast, Div, Equal, Less, Max, Min};
use super::{Atom, Dim, Form};

/// How many calls a proof may take apart, one inside the other. Each doubles its work.
const MAX_CASES: usize = 5;

impl Dim {
    /// Whether `self <= other` is sure to hold.
    pub fn is_at_most(self, other: impl Into<Self>) -> bool {
        (other.into() - self).is_natural(MAX_CASES)
    }

    /// Whether it is the result when it is broadcast with another: it is 1 only if that is 1 too.
    pub(crate) fn keeps_beside(self, other: Self) -> bool {
        other == 1 || self.equal(1) == 0 || self.ones().is_superset(&other.ones())
    }

    /// A bound on its absolute value and on each of its terms, if no name is 0. It has no calls.
    pub(crate) fn magnitude(self) -> Self {
        self.map_factors(i128::saturating_abs).map_atoms(|atom| match atom.as_call() {
            None => atom.into(),
            Some((Less | Equal, ..)) => 1.into(),
            Some((Div, dividend, _)) => dividend.magnitude() + 1,
            Some((Min, x, _)) if atom.is_natural() => x.magnitude(),
            Some((Min | Max | Broadcast, x, y)) => x.magnitude() + y.magnitude(),
        })
    }

    /// Some sizes that are all 1 just if it is.
    fn ones(self) -> BTreeSet<Form> {
        match (self.as_atom().and_then(Atom::as_call), &self.terms()[..]) {
            (Some((Min, x, limit)), _) if Self::from(2).is_at_most(limit) => x.ones(),
            (Some((Max, x, limit)), _) if limit.is_at_most(0) => x.ones(),
            (Some((Broadcast, x, y)), _) => &x.ones() | &y.ones(),
            (_, [(1, atoms)]) if atoms.len() > 1 && atoms.iter().all(|it| it.is_natural()) => {
                atoms.iter().flat_map(|&atom| Self::from(atom).ones()).collect()
            }
            _ => [self.0].into(),
        }
    }

    /// Whether it is never negative.
    fn is_natural(self, cases: usize) -> bool {
        let Form::Sum(terms) = self.0 else { return self.number().is_some_and(|it| it >= 0) };
        if terms.iter().all(|(factor, atoms)| *factor > 0 && atoms.iter().all(|it| it.is_natural()))
        {
            return true;
        }
        let atoms = terms.iter().flat_map(|(_, atoms)| atoms).copied();
        let calls = atoms.filter(|atom| atom.as_call().is_some());
        // A bound loses more than a case does, so it comes last.
        let call = calls.min_by_key(|&call| self.falls_with(call));
        cases > 0 && call.is_some_and(|call| self.is_natural_without(call, cases - 1))
    }

    fn is_natural_without(self, call: Atom, cases: usize) -> bool {
        let (operation, x, y) = call.as_call().expect("it is no name");
        let holds_for = |value: Self| self.with(call, value).is_natural(cases);
        match (operation, self.slope(call), y.number()) {
            (Min | Max, ..) if self.falls_with(call) => holds_for(x) || holds_for(y),
            (Min | Max | Broadcast, ..) => holds_for(x) && holds_for(y),
            (Less | Equal, ..) => holds_for(0.into()) && holds_for(1.into()),
            // `divisor * call` is `x`, less a remainder.
            (Div, Some(slope), Some(divisor)) => {
                let remainder = if slope > 0 { divisor - 1 } else { 0 };
                let scaled = self.with(call, 0.into()) * divisor + (x - remainder) * slope;
                (scaled + divisor - 1).is_natural(cases)
            }
            (Div, ..) => false,
        }
    }

    /// Whether it can only get smaller if one operand takes the place of a `min` or a `max`.
    fn falls_with(self, call: Atom) -> bool {
        matches!(
            (call, self.slope(call)),
            (Atom::Call(Min, ..), Some(..0)) | (Atom::Call(Max, ..), Some(1..))
        )
    }

    /// The factor of an atom, if that is in no product.
    fn slope(self, atom: Atom) -> Option<i128> {
        let terms = self.terms().into_iter().filter(|(_, atoms)| atoms.contains(&atom));
        match &Vec::from_iter(terms)[..] {
            [(factor, atoms)] if atoms.len() == 1 => Some(*factor),
            _ => None,
        }
    }

    fn with(self, atom: Atom, value: Self) -> Self {
        self.map_atoms(|other| if other == atom { value } else { other.into() })
    }
}

impl Atom {
    fn is_natural(self) -> bool {
        match self.as_call() {
            None | Some((Less | Equal, ..)) => true,
            Some((Div, dividend, _)) => dividend.is_natural(0),
            Some((Max, x, y)) => x.is_natural(0) || y.is_natural(0),
            Some((Min | Broadcast, x, y)) => x.is_natural(0) && y.is_natural(0),
        }
    }
}
