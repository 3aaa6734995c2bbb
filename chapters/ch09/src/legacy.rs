//! What version 0.1 had for its six element types.

use mountain_goat_bridge::Result;
use mountain_goat_runtime::ElementType;

use crate::onnx::DataType;

impl DataType {
    /// [`dtype`](Self::dtype).
    #[doc(hidden)]
    pub fn supported(self) -> Result<ElementType> {
        self.dtype()?.try_into()
    }
}
