use melior::ir::{AffineExpr, AffineMap};
use mlir_sys::*;

use crate::{Attribute, AttributeValue, Context};

/// Which element of a tensor each step of a loop nest touches: an affine map without symbols or
/// divisions, such as `(i, j, k) -> (k, 2 * j + 1)`.
///
/// ```
/// # use mountain_goat_bridge::IndexingMap;
/// let transpose = IndexingMap::select(2, [1, 0]);
/// assert_eq!(transpose.after(&transpose), IndexingMap::identity(2));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexingMap {
    /// The number of loops.
    pub loops: usize,
    /// One for each axis of the tensor.
    pub subscripts: Vec<Subscript>,
}

/// `offset + steps[0] * d0 + steps[1] * d1 + ...`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subscript {
    /// How far it moves with each step of each loop.
    pub steps: Vec<i64>,
    /// Its value when every loop is at its start.
    pub offset: i64,
}

impl IndexingMap {
    /// `(d0, d1) -> (d0, d1)`
    pub fn identity(loops: usize) -> Self {
        Self::select(loops, 0..loops)
    }

    /// A map in which each axis follows one loop, or stays at 0 for `None`.
    pub fn select(loops: usize, axes: impl IntoIterator<Item: Into<Option<usize>>>) -> Self {
        let subscript = |axis: Option<usize>| match axis {
            Some(chosen) => Subscript::of_loop(loops, chosen),
            None => Subscript::constant(loops, 0),
        };
        Self { loops, subscripts: axes.into_iter().map(|it| subscript(it.into())).collect() }
    }

    /// The map that applies `first`, which has a subscript for each loop of this one, and then this.
    pub fn after(&self, first: &Self) -> Self {
        let substitute = |outer: &Subscript| {
            let start = Subscript::constant(first.loops, outer.offset);
            outer.steps.iter().zip(&first.subscripts).fold(start, |sum, (&n, it)| sum.plus(n, it))
        };
        Self { loops: first.loops, subscripts: self.subscripts.iter().map(substitute).collect() }
    }

    /// Whether any subscript moves with a loop.
    pub fn uses(&self, r#loop: usize) -> bool {
        self.subscripts.iter().any(|it| it.steps[r#loop] != 0)
    }

    /// The first axis whose subscript is a loop's index and nothing else.
    pub fn axis_of(&self, r#loop: usize) -> Option<usize> {
        self.subscripts.iter().position(|it| it.as_loop() == Some(r#loop))
    }
}

impl Subscript {
    /// A subscript that no loop moves.
    pub fn constant(loops: usize, offset: i64) -> Self {
        Self { steps: vec![0; loops], offset }
    }

    /// The index of one loop.
    pub fn of_loop(loops: usize, chosen: usize) -> Self {
        Self { steps: (0..loops).map(|it| (it == chosen).into()).collect(), offset: 0 }
    }

    /// `self + times * other`
    pub fn plus(mut self, times: i64, other: &Self) -> Self {
        self.steps.iter_mut().zip(&other.steps).for_each(|(mine, step)| *mine += times * step);
        Self { offset: self.offset + times * other.offset, ..self }
    }

    /// The loop whose index it is, if it is nothing else.
    pub fn as_loop(&self) -> Option<usize> {
        let first = self.steps.iter().position(|&step| step != 0)?;
        (*self == Self::of_loop(self.steps.len(), first)).then_some(first)
    }

    /// # Safety
    ///
    /// The expression must be alive, and use no more than `loops` dimensions.
    unsafe fn read(loops: usize, raw: MlirAffineExpr) -> Option<Self> {
        // SAFETY: each getter follows the test for its kind.
        unsafe {
            if mlirAffineExprIsAConstant(raw) {
                return Some(Self::constant(loops, mlirAffineConstantExprGetValue(raw)));
            } else if mlirAffineExprIsADim(raw) {
                return Some(Self::of_loop(loops, mlirAffineDimExprGetPosition(raw) as usize));
            } else if !mlirAffineExprIsAAdd(raw) && !mlirAffineExprIsAMul(raw) {
                return None;
            }
            let lhs = Self::read(loops, mlirAffineBinaryOpExprGetLHS(raw))?;
            let rhs = Self::read(loops, mlirAffineBinaryOpExprGetRHS(raw))?;
            // MLIR keeps a product's constant on the right.
            Some(match mlirAffineExprIsAAdd(raw) {
                true => lhs.plus(1, &rhs),
                false => Self::constant(loops, 0).plus(rhs.offset, &lhs),
            })
        }
    }

    fn write<'c>(&self, context: &'c Context) -> AffineExpr<'c> {
        let constant = |number| AffineExpr::constant(context, number).to_raw();
        // SAFETY: all the expressions belong to one context, which simplifies and owns the results.
        unsafe {
            let sum = self.steps.iter().enumerate().fold(constant(0), |sum, (position, &step)| {
                let index = AffineExpr::dim(context, position).to_raw();
                mlirAffineAddExprGet(sum, mlirAffineMulExprGet(index, constant(step)))
            });
            AffineExpr::from_raw(mlirAffineAddExprGet(sum, constant(self.offset)))
        }
    }
}

impl<'c> AttributeValue<'c> for IndexingMap {
    fn from_attribute(attribute: Attribute<'c>) -> Option<Self> {
        let map = AffineMap::from_attribute(attribute)?.to_raw();
        // SAFETY: the map lives as long as its context, and the positions are in range.
        unsafe {
            let loops = mlirAffineMapGetNumDims(map) as usize;
            let subscripts = (0..mlirAffineMapGetNumResults(map))
                .map(|position| Subscript::read(loops, mlirAffineMapGetResult(map, position)));
            Some(Self { loops, subscripts: subscripts.collect::<Option<_>>()? })
        }
    }

    fn into_attribute(self, context: &'c Context) -> Attribute<'c> {
        let subscripts: Vec<_> = self.subscripts.iter().map(|it| it.write(context)).collect();
        AffineMap::new(context, self.loops, 0, &subscripts).into_attribute(context)
    }
}
