//! The ops that only move elements, and so work on their bytes.

use mountain_goat_bridge::{Result, bail};
use mountain_goat_tensor::shape::{for_each_offset, strides};
use mountain_goat_tensor::{Number, Tensor};

pub fn slice(x: &Tensor, axis: usize, start: usize, count: usize, out: &mut Vec<u8>) -> Result {
    let step = bytes_from(x, axis + 1);
    blocks(x, axis).for_each(|block| out.extend(&block[start * step..][..count * step]));
    Ok(())
}

pub fn concat(parts: &[&Tensor], axis: usize, out: &mut Vec<u8>) -> Result {
    let mut all: Vec<_> = parts.iter().map(|part| blocks(part, axis)).collect();
    for _ in 0..parts[0].shape()[..axis].iter().product() {
        all.iter_mut().filter_map(Iterator::next).for_each(|block| out.extend(block));
    }
    Ok(())
}

pub fn gather(x: &Tensor, indices: &Tensor, out: &mut Vec<u8>) -> Result {
    for index in indices.numbers().map(Number::cast::<i64>) {
        match usize::try_from(index).ok().and_then(|index| blocks(x, 1).nth(index)) {
            Some(row) => out.extend(row),
            None => bail!("has the index {index}, which is out of range for {}", x.shape()[0]),
        }
    }
    Ok(())
}

pub fn select([mask, yes, no]: [&Tensor; 3], shape: &[usize], out: &mut Vec<u8>) -> Result {
    let (size, all) = (yes.dtype().size(), [mask, yes, no]);
    let strides = all.map(|input| strides(input.shape(), shape.len()));
    let [mask, yes, no] = all.map(|input| input.view().as_bytes());
    for_each_offset(shape, strides.each_ref().map(Vec::as_slice), |[i, j, k]| {
        out.extend(if mask[i] != 0 { &yes[j * size..][..size] } else { &no[k * size..][..size] });
    });
    Ok(())
}

/// A block for each position in the axes before this one.
fn blocks(x: &Tensor, axis: usize) -> impl Iterator<Item = &[u8]> {
    x.view().as_bytes().chunks(bytes_from(x, axis))
}

fn bytes_from(x: &Tensor, axis: usize) -> usize {
    x.shape()[axis..].iter().product::<usize>() * x.dtype().size()
}
