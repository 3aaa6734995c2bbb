//! The ways in which a file can hold a tensor. An error completes a sentence about the tensor.

use std::fs::File;
use std::io;
use std::path::Path;

use mountain_goat_bridge::{Blob, Error, Result, bail, ensure};
use mountain_goat_tensor::{DType, Tensor};
use prost::Message;
use prost::bytes::Bytes;

use super::{Data, DataType, schema};

/// A few bytes of a file can describe a sparse tensor of any size.
const MAX_SPARSE_BYTES: usize = 1 << 30;

/// Reads a `.pb` file, which holds one `TensorProto`.
pub fn read_tensor(bytes: &[u8]) -> Result<Tensor> {
    let tensor =
        schema::Tensor::decode(bytes).or_else(|error| bail!("is not an ONNX tensor: {error}"))?;
    let Data { element, sizes, bytes } = dense(&tensor, None)?;
    Tensor::from_bytes(element.dtype()?, &sizes, &bytes)
}

pub fn dense(tensor: &schema::Tensor, folder: Option<&Path>) -> Result<Data> {
    let (element, sizes) = (DataType(tensor.element), sizes(&tensor.sizes)?);
    let Ok(supported) = element.dtype() else {
        return Ok(Data { element, sizes, bytes: Bytes::new() });
    };
    let length = length(&sizes, supported)?;
    let bytes = match &tensor.raw {
        _ if tensor.is_external => external(&tensor.external, folder, length)?,
        Some(raw) => raw.clone(),
        None => typed(tensor, supported).into(),
    };
    ensure!(
        bytes.len() == length,
        "has {} bytes of data, but its shape {sizes:?} takes {length}",
        bytes.len()
    );
    Ok(Data { element, sizes, bytes })
}

pub fn sparse(tensor: &schema::SparseTensor, folder: Option<&Path>) -> Result<Data> {
    let (values, indices, sizes) =
        (dense(&tensor.values, folder)?, dense(&tensor.indices, folder)?, sizes(&tensor.sizes)?);
    let Ok(element) = values.element.dtype() else {
        return Ok(Data { sizes, ..values });
    };
    let (length, size) = (length(&sizes, element)?, element.size());
    ensure!(length <= MAX_SPARSE_BYTES, "is sparse, and would take more than 1 GiB in full");

    // An index is an offset, or a subscript for each axis.
    let axes = if indices.sizes.len() == 1 { vec![length / size] } else { sizes.clone() };
    let count = values.bytes.len() / size;
    ensure!(
        indices.element.dtype()? == DType::I64 && indices.bytes.len() == 8 * count * axes.len(),
        "needs an int64 index for each of its {count} values"
    );
    let mut subscripts = indices.bytes.as_chunks().0.iter().map(|&it| i64::from_le_bytes(it));
    let mut bytes = vec![0; length];
    for value in values.bytes.chunks(size) {
        let step = |offset, (&size, i): (&usize, i64)| {
            Some(offset * size + usize::try_from(i).ok().filter(|&i| i < size)?)
        };
        let Some(offset) = axes.iter().zip(&mut subscripts).try_fold(0, step) else {
            bail!("has an index outside its shape {sizes:?}");
        };
        bytes[offset * size..][..size].copy_from_slice(value);
    }
    Ok(Data { element: values.element, sizes, bytes: bytes.into() })
}

fn sizes(sizes: &[i64]) -> Result<Vec<usize>> {
    let checked: Result<_, _> = sizes.iter().map(|&size| usize::try_from(size)).collect();
    checked.or_else(|_| bail!("has a negative size in its shape {sizes:?}"))
}

fn length(sizes: &[usize], element: DType) -> Result<usize> {
    nn::shapes::check_sizes(&nn::shapes::all(sizes))?;
    Ok(sizes.iter().product::<usize>() * element.size())
}

fn typed(tensor: &schema::Tensor, element: DType) -> Vec<u8> {
    match element {
        DType::F32 => tensor.floats.iter().flat_map(|it| it.to_le_bytes()).collect(),
        DType::F64 => tensor.doubles.iter().flat_map(|it| it.to_le_bytes()).collect(),
        DType::I64 => tensor.int64s.iter().flat_map(|it| it.to_le_bytes()).collect(),
        DType::U64 => tensor.uint64s.iter().flat_map(|it| it.to_le_bytes()).collect(),
        DType::U32 => tensor.uint64s.iter().flat_map(|&it| (it as u32).to_le_bytes()).collect(),
        DType::Bool => tensor.int32s.iter().map(|&it| u8::from(it != 0)).collect(),
        // ONNX keeps each narrower type in an `int32`.
        _ => {
            let low_bytes = |it: &i32| it.to_le_bytes().into_iter().take(element.size());
            tensor.int32s.iter().flat_map(low_bytes).collect()
        }
    }
}

/// Maps data in another file. A model must not be able to read just any file, so that one has to
/// be in the model's folder, even after links are followed.
fn external(entries: &[schema::Entry], folder: Option<&Path>, needed: usize) -> Result<Bytes> {
    let entry = |key| entries.iter().find(|it| it.key == key).map(|it| &it.value);
    let number = |key| {
        entry(key)
            .map(|it| it.parse::<u64>().or_else(|_| bail!("has the {key} `{it}`")))
            .transpose()
    };
    let Some(name) = entry("location") else { bail!("has external data, but does not say where") };
    let Some(folder) = folder else { bail!("has its data in {name}, but is in no folder") };
    let (offset, length) =
        (number("offset")?.unwrap_or(0), number("length")?.unwrap_or(needed as u64));
    ensure!(
        length == needed as u64,
        "has {length} bytes of data in {name}, but its shape takes {needed}"
    );

    let read = || {
        let outside = || io::Error::other("it is outside the model's folder");
        let goes_down =
            |it| matches!(it, std::path::Component::Normal(_) | std::path::Component::CurDir);
        let path = Path::new(name)
            .components()
            .all(goes_down)
            .then(|| folder.join(name))
            .ok_or_else(outside)?;
        let path = path.canonicalize()?;
        if !path.starts_with(folder.canonicalize()?) {
            return Err(outside());
        } else if !path.is_file() || path.metadata()?.len().saturating_sub(offset) < length {
            return Err(io::Error::other(format!(
                "it is not a file with {length} bytes from {offset} on"
            )));
        }
        mountain_goat_driver::output::protect(&path);
        Blob::map(&File::open(path)?, offset, needed).map(Bytes::from_owner)
    };
    read().map_err(|error| {
        Error::new(format!("has its data in {name}, which cannot be read: {error}"))
    })
}
