//! What version 0.1 had for its six element types.

use mountain_goat_bridge::{DType, Result, ensure};
use mountain_goat_runtime::ElementType;

use crate::onnx::DataType;

impl DataType {
    /// [`dtype`](Self::dtype).
    #[doc(hidden)]
    pub fn supported(self) -> Result<ElementType> {
        let dtype = self.dtype()?;
        // `U8` would stand for these too, but they have a sign.
        ensure!(dtype != DType::I8, "has the type {self}, for which there is no `ElementType`");
        dtype.try_into()
    }
}
