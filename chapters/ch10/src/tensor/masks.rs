//! Comparisons, and the choice that a mask makes.

use mountain_goat_bridge::bail;

use super::{Operand, Tensor};
use crate::op::{Comparison, Op};

macro_rules! comparisons {
    ($($method:ident $sign:tt $comparison:ident;)*) => {$(
        #[doc = concat!("`self ", stringify!($sign), " other`, with numpy's broadcasting.")]
        #[track_caller]
        pub fn $method(&self, other: impl Operand) -> Self {
            let op = Op::Compare(Comparison::$comparison);
            Self::apply(stringify!($method), op, &[self, &other.beside(self)])
        }
    )*};
}

impl Tensor {
    comparisons! {
        equal == Equal;
        not_equal != NotEqual;
        greater > Greater;
        greater_equal >= GreaterEqual;
        less < Less;
        less_equal <= LessEqual;
    }

    /// `if self { yes } else { no }` for each element, with numpy's broadcasting.
    #[track_caller]
    pub fn select(&self, yes: impl Operand, no: impl Operand) -> Self {
        let Some(like) = yes.as_tensor().or(no.as_tensor()).cloned() else {
            return Self::attempt("select", &[self], || {
                bail!("needs a tensor as one of its choices, to give the other its type")
            });
        };
        Self::apply("select", Op::Select, &[self, &yes.beside(&like), &no.beside(&like)])
    }
}
