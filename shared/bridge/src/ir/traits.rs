use crate::{Op, ffi};

/// What any op can be asked, whatever its dialect. Most are one of MLIR's traits or interfaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trait {
    /// It ends its block.
    Terminator,
    /// It passes all its operands to the op around it.
    ReturnLike,
    /// It is a constant.
    ConstantLike,
    /// Its operands may change places.
    Commutative,
    /// Its regions use no value from outside.
    IsolatedFromAbove,
    /// `FunctionOpInterface`
    Function,
    /// `CallOpInterface`
    Call,
    /// `CastOpInterface`
    Cast,
    /// `LoopLikeOpInterface`
    LoopLike,
    /// It may run where the program would not have run it.
    Speculatable,
    /// Neither it nor an op inside it touches memory.
    NoMemoryEffect,
    /// It can go if nothing uses its results: at most it reads, or allocates them.
    DeadIfUnused,
}

impl Op<'_> {
    /// Whether it has a trait.
    pub fn has(self, r#trait: Trait) -> bool {
        // SAFETY: the op is alive, and C++ has a question for each variant, in this order.
        unsafe { ffi::bridgeHasTrait(self.to_raw(), r#trait as _) }
    }

    /// Whether it is what ODS calls `Pure`: it may be moved, repeated or dropped.
    pub fn is_pure(self) -> bool {
        self.has(Trait::NoMemoryEffect) && self.has(Trait::Speculatable)
    }

    /// Says something about it that is not an error, such as why a pass has passed over it. The driver
    /// prints that, and [`capture_remarks`](crate::capture_remarks) collects it.
    pub fn remark(self, message: impl AsRef<str>) {
        // SAFETY: the location's context is alive, and MLIR copies the message.
        unsafe { ffi::bridgeRemark(self.location().to_raw(), ffi::string_ref(message.as_ref())) }
    }
}
