//! Between MLIR's types and the table of element types.

use melior::ir::TypeLike;
use melior::ir::r#type::IntegerType;
use mountain_goat_tensor::{DType, Kind, mlir};

use crate::error::Bridge;
use crate::{Context, Type};

impl mlir::Type<Bridge> for Type<'_> {
    fn dtype(self) -> Option<DType> {
        if self.is_integer() {
            let integer = IntegerType::try_from(self).ok()?;
            let kind = if integer.is_unsigned() { Kind::Unsigned } else { Kind::Signed };
            return match integer.width() {
                1 if integer.is_signless() => Some(DType::Bool),
                bits => DType::new(kind, bits as usize / 8).filter(|_| bits % 8 == 0),
            };
        }
        Some(match () {
            _ if self.is_f32() => DType::F32,
            _ if self.is_f64() => DType::F64,
            _ if self.is_f16() => DType::F16,
            _ if self.is_bf16() => DType::BF16,
            _ if self.is_index() => DType::I64,
            _ => return None,
        })
    }

    fn is_signless_number(self) -> bool {
        self.is_float() || IntegerType::try_from(self).is_ok_and(|integer| integer.is_signless())
    }
}

impl<'c> mlir::Context<Bridge> for &'c Context {
    type Type = Type<'c>;

    fn signless_type(self, dtype: DType) -> Type<'c> {
        match dtype {
            DType::F16 => Type::float16(self),
            DType::BF16 => Type::bfloat16(self),
            DType::F32 => Type::float32(self),
            DType::F64 => Type::float64(self),
            DType::Bool => IntegerType::new(self, 1).into(),
            integer => IntegerType::new(self, 8 * integer.size() as u32).into(),
        }
    }
}

/// Rust takes a needless `&` off an argument only if the parameter is not generic.
impl<'c> mlir::Context<Bridge> for &&'c Context {
    type Type = Type<'c>;

    fn signless_type(self, dtype: DType) -> Type<'c> {
        dtype.to_type(*self)
    }
}
