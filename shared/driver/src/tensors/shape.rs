//! The shape that numbers take, if they are to fit an argument.

use mountain_goat_bridge::{Result, Size, bail};
use mountain_goat_tensor::TensorType;

use super::port::Port;

/// For a flat list of so many elements. An error completes a sentence about the list.
pub fn of_list(parameter: &TensorType, count: usize) -> Result<Vec<usize>> {
    let known =
        parameter.sizes.iter().filter_map(|size| size.known()).fold(1, usize::saturating_mul);
    let plural = if count == 1 { "" } else { "s" };
    let open = match parameter.sizes.iter().filter(|&&size| size == Size::Dynamic).count() {
        0 if count == known => 0,
        0 => bail!("has {count} number{plural} instead of {known}"),
        1 if known > 0 && count.is_multiple_of(known) => count / known,
        1 if known > 0 => bail!("has {count} number{plural}, which is no multiple of {known}"),
        _ => bail!("is a flat list, which does not tell the shape; use brackets or a .npy file"),
    };
    Ok(parameter.sizes.iter().map(|size| size.known().unwrap_or(open)).collect())
}

/// For a table. One row or one column is a flat list. Otherwise the rows must stand for the first
/// axes and the columns for the rest, as after numpy's `reshape`.
pub fn of_table(port: Port, rows: usize, columns: usize) -> Result<Vec<usize>> {
    if port.is_unranked && rows > 1 && columns > 1 {
        return Ok(vec![rows, columns]);
    }
    let (parameter, sizes) = (port.parameter, &port.parameter.sizes);
    let mut shape = vec![1; sizes.len()];
    let axes: Vec<_> = (0..sizes.len()).filter(|&axis| sizes[axis] != Size::Static(1)).collect();
    if let [first, second] = axes[..] {
        (shape[first], shape[second]) = (rows, columns);
        if parameter.fits(&shape) {
            return Ok(shape);
        }
    }
    let has_rows = |shape: &Vec<usize>| {
        (0..shape.len()).any(|axis| shape[..axis].iter().product::<usize>() == rows)
    };
    match of_list(parameter, rows * columns) {
        flat if rows == 1 || columns == 1 => flat,
        Ok(shape) if has_rows(&shape) => Ok(shape),
        _ => bail!("has {rows} rows of {columns} numbers"),
    }
}
