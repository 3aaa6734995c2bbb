//! Tensors as nested lists, with the fewest digits that identify each number.

use std::fmt::{self, Debug, Display};

use crate::{Scalar, Tensor, TensorType, TensorView, with_dtype};

impl Display for TensorView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.len() == 0 {
            return f.write_str("[]");
        }
        with_dtype!(self.dtype, T => {
            write_list(f, self.as_slice::<T>().map_err(|_| fmt::Error)?, self.shape, 1)
        })
    }
}

fn write_list<T: Scalar>(
    f: &mut fmt::Formatter,
    elements: &[T],
    shape: &[usize],
    depth: usize,
) -> fmt::Result {
    let Some((&size, inner)) = shape.split_first() else {
        // `Debug` uses an exponent for very large and very small floats.
        let number = format!("{:?}", elements[0]);
        return f.write_str(number.strip_suffix(".0").unwrap_or(&number));
    };
    f.write_str("[")?;
    for (i, part) in elements.chunks(elements.len() / size).enumerate() {
        match (i, inner) {
            (0, _) => {}
            (_, []) => f.write_str(", ")?,
            _ => write!(f, ",\n{:depth$}", "")?,
        }
        write_list(f, part, inner, depth + 1)?;
    }
    f.write_str("]")
}

impl Debug for TensorView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self} : {}", TensorType::of(*self))
    }
}

impl Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(&self.view(), f)
    }
}

impl Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Debug::fmt(&self.view(), f)
    }
}
