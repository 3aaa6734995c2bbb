//! numpy's `.npy` format, versions 1 to 3.
//!
//! A file is [`MAGIC`], two bytes of version, the header's length, the header as a Python
//! dictionary, and the elements. The crates that read it trust those lengths, and allocate by them.

use mountain_goat_bridge::{Error, Result, bail, ensure};
use mountain_goat_runtime::{ElementType, Tensor, TensorView};

use super::convert::{Kind, Stored};

/// How such a file begins.
pub const MAGIC: &[u8] = b"\x93NUMPY";

/// Reads the contents of a file, with its own element type.
///
/// ```
/// use mountain_goat_driver::tensors::npy;
/// use mountain_goat_runtime::Tensor;
///
/// let tensor = Tensor::new(&[1, 2], vec![3_i64, 4])?;
/// assert_eq!(npy::read(&npy::write(tensor.view()))?, tensor);
/// # Ok::<(), mountain_goat_bridge::Error>(())
/// ```
pub fn read(bytes: &[u8]) -> Result<Tensor> {
    let read = || {
        let stored = parse(bytes)?;
        match ElementType::ALL.into_iter().find(|it| it.name() == stored.type_name()) {
            Some(element) => stored.convert(element),
            None => bail!("holds {}, which no tensor can", stored.type_name()),
        }
    };
    read().map_err(|error| Error::new(format!("the file {error}")))
}

/// The contents of a file that holds a tensor.
pub fn write(tensor: TensorView) -> Vec<u8> {
    [&header(&Stored::of(tensor)), tensor.as_bytes()].concat()
}

/// What comes before the elements, which are row-major and as this machine has them.
pub(super) fn header(&Stored { kind, width, ref shape, .. }: &Stored) -> Vec<u8> {
    let kind = KINDS.iter().find(|it| it.1 == kind).expect("all are listed").0;
    let order = if width == 1 {
        '|'
    } else if cfg!(target_endian = "big") {
        '>'
    } else {
        '<'
    };
    let sizes: String = shape.iter().map(|size| format!("{size}, ")).collect();
    let header = format!(
        "{{'descr': '{order}{kind}{width}', 'fortran_order': False, 'shape': ({sizes}), }}"
    );

    // The elements start at a multiple of 64 bytes, after a line break.
    let before = MAGIC.len() + 4;
    let length = (before + header.len() + 1).next_multiple_of(64) - before;
    let header = format!("{header:0$}\n", length - 1);
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), header.as_bytes()].concat()
}

const KINDS: [(char, Kind); 4] =
    [('f', Kind::Float), ('i', Kind::Signed), ('u', Kind::Unsigned), ('b', Kind::Bool)];

/// An error completes a sentence about the file.
pub(super) fn parse(file: &[u8]) -> Result<Stored<'_>> {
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

    let (kind, width, big_endian) = element_type(field("descr").ok_or_else(|| damaged("descr"))?)?;
    let shape = field("shape").and_then(shape).ok_or_else(|| damaged("shape"))?;
    let column_major = match field("fortran_order") {
        Some(value) if value.starts_with("True") => true,
        Some(value) if value.starts_with("False") => false,
        _ => return Err(damaged("fortran_order")),
    };

    let needed =
        shape.iter().fold(width as u128, |product, &size| product.saturating_mul(size as u128));
    let held = bytes.len() as u128;
    ensure!(
        held >= needed,
        "is cut short: its shape {shape:?} takes {needed} bytes, and it holds {held}"
    );
    ensure!(held == needed, "holds {} bytes more than its shape {shape:?} takes", held - needed);
    Ok(Stored { kind, width, big_endian, column_major, shape, bytes })
}

/// Reads `'<f4'...`.
fn element_type(value: &str) -> Result<(Kind, usize, bool)> {
    let Some((name, _)) = value.strip_prefix('\'').and_then(|rest| rest.split_once('\'')) else {
        bail!("holds records, not numbers");
    };
    let code = name.trim_start_matches(['<', '>', '|', '=']);
    let known = KINDS
        .iter()
        .find_map(|&(letter, kind)| Some((kind, code.strip_prefix(letter)?.parse().ok()?)));
    match known {
        Some((kind @ Kind::Float, width @ (2 | 4 | 8)))
        | Some((kind @ (Kind::Signed | Kind::Unsigned), width @ (1 | 2 | 4 | 8)))
        | Some((kind @ Kind::Bool, width @ 1)) => Ok((kind, width, name.starts_with('>'))),
        _ => bail!(
            "holds the numpy type '{name}', not bools, or integers or floats of up to 64 bits"
        ),
    }
}

/// Reads `(2,3)...`. Python 2 wrote `(2L,3L)`.
fn shape(value: &str) -> Option<Vec<usize>> {
    let (sizes, _) = value.strip_prefix('(')?.split_once(')')?;
    sizes.split_terminator(',').map(|size| size.trim_end_matches('L').parse().ok()).collect()
}
