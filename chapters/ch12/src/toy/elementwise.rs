//! The functions of `toy.map`, one to a row.

use mountain_goat_bridge::{Result, Verify, ensure};
use mountain_goat_tensor::DType::{self, *};

use super::Elementwise::{self, *};
use super::{Array, MapOp};
use Rule::*;

/// How a function treats element types.
#[derive(Clone, Copy)]
enum Rule {
    Arithmetic,
    Fractional,
    Comparison,
    Logic,
    /// After a condition.
    Choice,
    Conversion(DType),
}

impl Elementwise {
    // ANCHOR: table
    /// How a program writes it, how many operands it takes, and its rule.
    fn row(self) -> (&'static str, usize, Rule) {
        match self {
            Add => ("+", 2, Arithmetic),
            Div => ("/", 2, Fractional),
            Lt => ("<", 2, Comparison),
            Exp => ("exp", 1, Fractional),
            // ANCHOR_END: table
            Sub => ("-", 2, Arithmetic),
            Mul => ("*", 2, Arithmetic),
            Neg => ("-", 1, Arithmetic),
            Abs => ("abs", 1, Arithmetic),
            Relu => ("relu", 1, Arithmetic),
            Log => ("log", 1, Fractional),
            Sqrt => ("sqrt", 1, Fractional),
            Tanh => ("tanh", 1, Fractional),
            Sin => ("sin", 1, Fractional),
            Cos => ("cos", 1, Fractional),
            Floor => ("floor", 1, Fractional),
            Le => ("<=", 2, Comparison),
            Gt => (">", 2, Comparison),
            Ge => (">=", 2, Comparison),
            Eq => ("==", 2, Comparison),
            Ne => ("!=", 2, Comparison),
            And => ("&", 2, Logic),
            Or => ("|", 2, Logic),
            Not => ("!", 1, Logic),
            Where => ("where", 3, Choice),
            ToF32 => ("f32", 1, Conversion(F32)),
            ToF64 => ("f64", 1, Conversion(F64)),
            ToI32 => ("i32", 1, Conversion(I32)),
            ToI64 => ("i64", 1, Conversion(I64)),
        }
    }

    /// The function that an operator or a name stands for, with so many operands.
    pub fn spelled(text: &str, arity: usize) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| (it.spelling(), it.arity()) == (text, arity))
    }

    /// Its operator, or its name in a program.
    pub fn spelling(self) -> &'static str {
        self.row().0
    }

    /// How many operands it takes.
    pub fn arity(self) -> usize {
        self.row().1
    }

    /// The element type that it computes in. A condition stays out of that.
    pub fn working_element(self, operands: &[Array]) -> Option<DType> {
        let has_number = operands.contains(&Array::NUMBER);
        match self.row().2 {
            Arithmetic => Array::arithmetic_element(operands),
            Fractional => Array::float_element(operands),
            // An integer may be compared with 0.5.
            Comparison if has_number => Array::float_element(operands),
            Comparison => Array::common_element(operands),
            Logic => Some(Bool),
            Choice => Array::common_element(&operands[1..]),
            Conversion(element) => Some(element),
        }
    }

    /// The element type that it gives.
    pub fn result_element(self, operands: &[Array]) -> Option<DType> {
        if let Comparison = self.row().2 { Some(Bool) } else { self.working_element(operands) }
    }
}

impl Verify for MapOp<'_> {
    fn verify(self) -> Result {
        let (function, count) = (self.function(), self.inputs().len());
        ensure!(count == function.arity(), "cannot apply `{function}` to {count} operands");
        Ok(())
    }
}
