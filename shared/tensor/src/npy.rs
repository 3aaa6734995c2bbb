//! numpy's `.npy` format, versions 1 to 3.
//!
//! A file is [`MAGIC`], two bytes of version, the header's length, the header as a Python
//! dictionary, and the elements. The crates that read it trust those lengths, and allocate by them.
//!
//! numpy has no `bf16`. The `ml_dtypes` package saves one as two plain bytes, `V2`, and so does this.

use crate::{DType, Error, Kind, Result, Tensor, TensorView, bail, ensure};

/// How such a file begins.
pub const MAGIC: &[u8] = b"\x93NUMPY";

/// numpy's own limit.
const MAX_AXES: usize = 64;

/// Reads the contents of a file, with its own element type.
///
/// ```
/// use mountain_goat_tensor::{Tensor, npy};
///
/// let tensor = Tensor::new(&[1, 2], vec![3_i64, 4])?;
/// assert_eq!(npy::read(&npy::write(tensor.view()))?, tensor);
/// # Ok::<(), mountain_goat_tensor::Error>(())
/// ```
pub fn read(bytes: &[u8]) -> Result<Tensor> {
    decode(bytes).map_err(|error| Error::new(format!("the file {error}")))
}

/// The contents of a file that holds a tensor.
pub fn write(tensor: TensorView) -> Vec<u8> {
    [&header(tensor), tensor.as_bytes()].concat()
}

/// What comes before a tensor's [bytes](TensorView::as_bytes) in its file.
pub fn header(tensor: TensorView) -> Vec<u8> {
    let (dtype, shape) = (tensor.dtype(), tensor.shape());
    let order = if dtype.size() == 1 {
        '|'
    } else if cfg!(target_endian = "big") {
        '>'
    } else {
        '<'
    };
    let sizes: String = shape.iter().map(|size| format!("{size}, ")).collect();
    let header = format!(
        "{{'descr': '{order}{}', 'fortran_order': False, 'shape': ({sizes}), }}",
        code(dtype)
    );

    // The elements start at a multiple of 64 bytes, after a line break.
    let before = MAGIC.len() + 4;
    let length = (before + header.len() + 1).next_multiple_of(64) - before;
    let header = format!("{header:0$}\n", length - 1);
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), header.as_bytes()].concat()
}

/// [`read`], with an error that completes a sentence about the file, such as "is cut short".
pub fn decode(file: &[u8]) -> Result<Tensor> {
    ensure!(!file.is_empty(), "is empty");
    ensure!(!file.starts_with(b"PK"), "is a .npz archive; save one array with numpy.save");
    let (length, rest) = match file.strip_prefix(MAGIC) {
        Some(&[1, _, a, b, ref rest @ ..]) => (u32::from_le_bytes([a, b, 0, 0]), rest),
        Some(&[2 | 3, _, a, b, c, d, ref rest @ ..]) => (u32::from_le_bytes([a, b, c, d]), rest),
        Some(&[version @ (0 | 4..), ..]) => {
            bail!("has version {version} of the .npy format, not 1, 2 or 3")
        }
        Some(_) => bail!("is cut short in its header"),
        None => bail!("is not a .npy file, whatever its name says"),
    };
    let Some((header, bytes)) = rest.split_at_checked(length as usize) else {
        bail!("is cut short in its header");
    };
    let header: String =
        String::from_utf8_lossy(header).replace('"', "'").split_whitespace().collect();
    let field = |key: &str| header.split_once(&format!("'{key}':")).map(|(_, value)| value);
    let damaged = |key: &str| Error::new(format!("has a damaged header, without a proper '{key}'"));

    let (dtype, big_endian) = element_type(field("descr").ok_or_else(|| damaged("descr"))?)?;
    let shape = field("shape").and_then(shape).ok_or_else(|| damaged("shape"))?;
    ensure!(shape.len() <= MAX_AXES, "has {} axes, which no numpy array can", shape.len());
    let column_major = match field("fortran_order") {
        Some(value) if value.starts_with("True") => true,
        Some(value) if value.starts_with("False") => false,
        _ => return Err(damaged("fortran_order")),
    };

    let needed = shape
        .iter()
        .fold(dtype.size() as u128, |product, &size| product.saturating_mul(size as u128));
    let held = bytes.len() as u128;
    ensure!(
        held >= needed,
        "is cut short: its shape {shape:?} takes {needed} bytes, and it holds {held}"
    );
    ensure!(held == needed, "holds {} bytes more than its shape {shape:?} takes", held - needed);
    arrange(dtype, &shape, bytes, Layout { big_endian, column_major })
        .or_else(|error| bail!("cannot be held: {error}"))
}

/// How a file's elements lie.
struct Layout {
    big_endian: bool,
    /// Whether the first axis varies fastest, as in Fortran.
    column_major: bool,
}

fn arrange(dtype: DType, shape: &[usize], bytes: &[u8], layout: Layout) -> Result<Tensor> {
    if layout.big_endian {
        let mut swapped = bytes.to_vec();
        swapped.chunks_mut(dtype.size()).for_each(<[u8]>::reverse);
        arrange(dtype, shape, &swapped, Layout { big_endian: false, ..layout })
    } else if layout.column_major && !bytes.is_empty() {
        let (order, sizes): (Vec<_>, Vec<_>) = shape.iter().copied().enumerate().rev().unzip();
        Tensor::from_bytes(dtype, &sizes, bytes)?.view().transpose(&order)
    } else {
        Tensor::from_bytes(dtype, shape, bytes)
    }
}

/// numpy's name for a type, such as `f4`.
fn code(dtype: DType) -> String {
    let letter = match dtype.kind() {
        _ if dtype == DType::BF16 => 'V',
        Kind::Bool => 'b',
        Kind::Signed => 'i',
        Kind::Unsigned => 'u',
        Kind::Float => 'f',
    };
    format!("{letter}{}", dtype.size())
}

/// Reads `'<f4'...`.
fn element_type(value: &str) -> Result<(DType, bool)> {
    let Some((name, _)) = value.strip_prefix('\'').and_then(|rest| rest.split_once('\'')) else {
        bail!("holds records, not numbers");
    };
    let stated = name.trim_start_matches(['<', '>', '|', '=']);
    match DType::ALL.iter().find(|&&dtype| code(dtype) == stated) {
        Some(&dtype) => Ok((dtype, name.starts_with('>'))),
        None => bail!(
            "holds the numpy type '{name}', not bools, or integers or floats of up to 64 bits"
        ),
    }
}

/// Reads `(2,3)...`. Python 2 wrote `(2L,3L)`.
fn shape(value: &str) -> Option<Vec<usize>> {
    let (sizes, _) = value.strip_prefix('(')?.split_once(')')?;
    sizes.split_terminator(',').map(|size| size.trim_end_matches('L').parse().ok()).collect()
}
