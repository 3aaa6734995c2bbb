//! One result of a kernel's map.

use mountain_goat_bridge::{Affine, AffineOperator};

use super::{LoopId, PerLoop};
use crate::analysis::extent::{Extent, Symbol};

/// `offset + steps[0] * d0 + steps[1] * d1 + ...`, where any coefficient may have symbols.
#[derive(Clone, Debug, PartialEq)]
pub struct Subscript {
    pub offset: Extent,
    pub steps: PerLoop<Extent>,
}

impl Subscript {
    /// A subscript that none of so many loops moves.
    pub fn fixed(loops: usize, offset: Extent) -> Self {
        Self { offset, steps: PerLoop::from_vec(vec![Extent::ZERO; loops]) }
    }

    /// The index of one of so many loops.
    pub fn of_loop(loops: usize, chosen: LoopId) -> Self {
        let mut subscript = Self::fixed(loops, Extent::ZERO);
        subscript.steps[chosen] = Extent::ONE;
        subscript
    }

    /// `(d0, d1, ...)`
    pub fn identity(loops: usize) -> Vec<Self> {
        (0..loops).map(|chosen| Self::of_loop(loops, chosen.into())).collect()
    }

    /// `step * d0 + step * d3 + ...`, over some of so many loops.
    pub fn linear<const N: usize>(loops: usize, terms: [(LoopId, usize); N]) -> Self {
        let mut subscript = Self::fixed(loops, Extent::ZERO);
        terms.into_iter().for_each(|(id, step)| subscript.steps[id] = step.into());
        subscript
    }

    /// The same, so much further on.
    pub fn plus(self, offset: impl Into<Extent>) -> Self {
        Self { offset: &self.offset + &offset.into(), ..self }
    }

    /// `offset + factor * subscript + ...`
    pub fn sum<'a>(
        loops: usize,
        offset: Extent,
        terms: impl IntoIterator<Item = (&'a Extent, &'a Self)>,
    ) -> Self {
        let mut sum = Self::fixed(loops, offset);
        for (factor, term) in terms.into_iter().filter(|(factor, _)| !factor.is(0)) {
            sum.offset = &sum.offset + &(factor * &term.offset);
            for (mine, theirs) in sum.steps.iter_mut().zip(&term.steps) {
                *mine = &*mine + &(factor * theirs);
            }
        }
        sum
    }

    /// The same subscript in terms of so many other loops, given each of its own in those terms.
    pub fn through(&self, loops: usize, own: &PerLoop<Self>) -> Self {
        Self::sum(loops, self.offset.clone(), self.steps.iter().zip(own))
    }

    pub fn moves_with(&self, id: LoopId) -> bool {
        !self.steps[id].is(0)
    }

    /// The loop that moves it, if only one does.
    pub fn only_loop(&self) -> Option<LoopId> {
        let mut moving = self.steps.indices().filter(|&id| self.moves_with(id));
        moving.next().filter(|_| moving.next().is_none())
    }

    /// The loop whose index it is, if it is nothing else.
    pub fn as_loop(&self) -> Option<LoopId> {
        self.only_loop().filter(|&id| self.steps[id].is(1) && self.offset.is(0))
    }

    pub fn coefficients(&self) -> impl Iterator<Item = &Extent> {
        self.steps.iter().chain([&self.offset])
    }

    /// Reads an expression, unless it divides or multiplies two loops.
    pub fn read(expression: &Affine, loops: usize, symbols: &[Extent]) -> Option<Self> {
        Some(match expression {
            &Affine::Constant(number) => Self::fixed(loops, Extent::number(number)),
            &Affine::Symbol(position) => Self::fixed(loops, symbols[position].clone()),
            &Affine::Dimension(position) => Self::of_loop(loops, position.into()),
            Affine::Binary(operator, lhs, rhs) => {
                let (x, y) = (Self::read(lhs, loops, symbols)?, Self::read(rhs, loops, symbols)?);
                let one = Extent::ONE;
                let is_fixed = |side: &Self| side.steps.iter().all(|step| step.is(0));
                let sum = |terms: &[_]| Self::sum(loops, Extent::ZERO, terms.iter().copied());
                match operator {
                    AffineOperator::Add => sum(&[(&one, &x), (&one, &y)]),
                    AffineOperator::Mul if is_fixed(&y) => sum(&[(&y.offset, &x)]),
                    AffineOperator::Mul if is_fixed(&x) => sum(&[(&x.offset, &y)]),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// As an expression, in a map that takes some symbols in this order.
    pub fn write(&self, symbols: &[Symbol]) -> Affine {
        let (add, multiply) = (AffineOperator::Add, AffineOperator::Mul);
        let symbol = |symbol: &Symbol| {
            Affine::Symbol(symbols.iter().position(|other| other == symbol).expect("it is listed"))
        };
        let coefficient = |extent: &Extent| {
            extent.terms().fold(Affine::Constant(0), |sum, (factor, symbols)| {
                let product = symbols
                    .iter()
                    .map(symbol)
                    .fold(Affine::Constant(1), |x, y| x.join(multiply, y));
                sum.join(add, product.join(multiply, Affine::Constant(factor)))
            })
        };
        let moving = self.steps.iter().enumerate().filter(|(_, step)| !step.is(0));
        let moved = moving.fold(Affine::Constant(0), |sum, (position, step)| {
            sum.join(add, Affine::Dimension(position).join(multiply, coefficient(step)))
        });
        moved.join(add, coefficient(&self.offset))
    }
}

impl From<&mountain_goat_bridge::Subscript> for Subscript {
    fn from(plain: &mountain_goat_bridge::Subscript) -> Self {
        let steps = plain.steps.iter().copied().map(Extent::number).collect();
        Self { offset: Extent::number(plain.offset), steps }
    }
}
