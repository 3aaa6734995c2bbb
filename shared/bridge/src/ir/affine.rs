use melior::ir::{AffineExpr, AffineMap};
use mlir_sys::*;

use crate::{Attribute, AttributeValue, Context, Op};

/// One result of any affine map, as a tree. An [`IndexingMap`](crate::IndexingMap) is easier to
/// work with, but has neither symbols nor divisions.
///
/// ```
/// use mountain_goat_bridge::{Affine, AffineOperator::Mul, Registry};
///
/// let context = Registry::new().context();
/// let address = Affine::Dimension(0).join(Mul, Affine::Symbol(0));
/// let map = Affine::map(&context, 1, 1, &[address.clone()]);
/// assert_eq!(map.to_string(), "(d0)[s0] -> (d0 * s0)");
/// assert_eq!(Affine::results_of(map), [address]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Affine {
    /// A number.
    Constant(i64),
    /// `d0`, and so on.
    Dimension(usize),
    /// `s0`, and so on.
    Symbol(usize),
    /// `lhs + rhs`, and so on.
    Binary(AffineOperator, Box<Affine>, Box<Affine>),
}

/// What joins two [`Affine`] expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AffineOperator {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `mod`
    Mod,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
}

type Test = unsafe extern "C" fn(MlirAffineExpr) -> bool;
type Join = unsafe extern "C" fn(MlirAffineExpr, MlirAffineExpr) -> MlirAffineExpr;

/// In the order of the variants.
const OPERATORS: [(AffineOperator, Test, Join); 5] = [
    (AffineOperator::Add, mlirAffineExprIsAAdd, mlirAffineAddExprGet),
    (AffineOperator::Mul, mlirAffineExprIsAMul, mlirAffineMulExprGet),
    (AffineOperator::Mod, mlirAffineExprIsAMod, mlirAffineModExprGet),
    (AffineOperator::FloorDiv, mlirAffineExprIsAFloorDiv, mlirAffineFloorDivExprGet),
    (AffineOperator::CeilDiv, mlirAffineExprIsACeilDiv, mlirAffineCeilDivExprGet),
];

impl Affine {
    /// `self + other`, or with another operator.
    pub fn join(self, operator: AffineOperator, other: Self) -> Self {
        Self::Binary(operator, Box::new(self), Box::new(other))
    }

    /// The results of a map.
    pub fn results_of(map: AffineMap) -> Vec<Self> {
        let map = map.to_raw();
        // SAFETY: the map lives as long as its context, and the positions are in range.
        unsafe {
            let positions = 0..mlirAffineMapGetNumResults(map);
            positions.map(|position| Self::read(mlirAffineMapGetResult(map, position))).collect()
        }
    }

    /// The map with these results, which MLIR simplifies. Panics if one of them uses a dimension or
    /// a symbol that the map lacks.
    pub fn map<'c>(
        context: &'c Context,
        dimensions: usize,
        symbols: usize,
        results: &[Self],
    ) -> AffineMap<'c> {
        let write = |result: &Self| result.write(context, dimensions, symbols);
        AffineMap::new(context, dimensions, symbols, &Vec::from_iter(results.iter().map(write)))
    }

    /// # Safety
    ///
    /// The expression must be alive.
    unsafe fn read(raw: MlirAffineExpr) -> Self {
        // SAFETY: each getter follows the test for its kind.
        unsafe {
            if let Some(&(operator, ..)) = OPERATORS.iter().find(|(_, test, _)| test(raw)) {
                let lhs = Self::read(mlirAffineBinaryOpExprGetLHS(raw));
                lhs.join(operator, Self::read(mlirAffineBinaryOpExprGetRHS(raw)))
            } else if mlirAffineExprIsADim(raw) {
                Self::Dimension(mlirAffineDimExprGetPosition(raw) as usize)
            } else if mlirAffineExprIsASymbol(raw) {
                Self::Symbol(mlirAffineSymbolExprGetPosition(raw) as usize)
            } else {
                Self::Constant(mlirAffineConstantExprGetValue(raw))
            }
        }
    }

    fn write<'c>(&self, context: &'c Context, dimensions: usize, symbols: usize) -> AffineExpr<'c> {
        match *self {
            Self::Constant(number) => AffineExpr::constant(context, number),
            Self::Dimension(position) if position < dimensions => {
                AffineExpr::dim(context, position)
            }
            Self::Symbol(position) if position < symbols => AffineExpr::symbol(context, position),
            Self::Dimension(_) | Self::Symbol(_) => panic!("the map has no {self:?}"),
            Self::Binary(operator, ref lhs, ref rhs) => {
                let [lhs, rhs] = [lhs, rhs].map(|side| side.write(context, dimensions, symbols));
                let (.., join) = OPERATORS[operator as usize];
                // SAFETY: both sides belong to one context, which owns the result too.
                unsafe { AffineExpr::from_raw(join(lhs.to_raw(), rhs.to_raw())) }
            }
        }
    }
}

impl<'c> Op<'c> {
    /// The indexing map of each operand, if it is a structured op of `linalg`. A named one, such as
    /// `linalg.matmul`, has them too.
    pub fn indexing_maps(self) -> Option<Vec<AffineMap<'c>>> {
        // SAFETY: the op is alive, and one that is not structured gives null.
        let all = unsafe {
            Attribute::from_option_raw(mlirLinalgGetIndexingMapsAttribute(self.to_raw()))
        };
        Vec::<Attribute>::from_attribute(all?)?.into_iter().map(AffineMap::from_attribute).collect()
    }
}
