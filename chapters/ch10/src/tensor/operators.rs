//! `+`, `-`, `*` and `/`, with a tensor or a number on either side.

use std::ops;

use super::{Operand, Tensor};

macro_rules! operators {
    ($($trait:ident $method:ident;)*) => {$(
        operators!($trait $method, Tensor);
        operators!($trait $method, &Tensor);
    )*};
    ($trait:ident $method:ident, $tensor:ty) => {
        impl<T: Operand> ops::$trait<T> for $tensor {
            type Output = Tensor;

            #[track_caller]
            fn $method(self, other: T) -> Tensor {
                Tensor::$method(&self, other)
            }
        }

        operators!($trait $method, $tensor, f64 i64);
    };
    ($trait:ident $method:ident, $tensor:ty, $($number:ty)*) => {$(
        impl ops::$trait<$tensor> for $number {
            type Output = Tensor;

            #[track_caller]
            fn $method(self, other: $tensor) -> Tensor {
                Tensor::$method(&self.beside(&other), other)
            }
        }
    )*};
}

operators! {
    Add add;
    Sub sub;
    Mul mul;
    Div div;
}

impl ops::Neg for Tensor {
    type Output = Self;

    #[track_caller]
    fn neg(self) -> Self {
        self.negate()
    }
}

impl ops::Neg for &Tensor {
    type Output = Tensor;

    #[track_caller]
    fn neg(self) -> Tensor {
        self.negate()
    }
}
