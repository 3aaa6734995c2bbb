//! Images of digits and their labels, from `.npy` files.

use std::path::Path;

use mountain_goat_bridge::{Error, Result, bail, ensure};
use mountain_goat_driver::{output, read_bytes};
use mountain_goat_tensor::{Tensor, npy};

const PIXELS: usize = 28 * 28;
const MAX_FILE_SIZE: usize = 1 << 30;

pub struct Digits {
    /// From 0 for the paper to 1.
    pixels: Vec<f32>,
    labels: Vec<i64>,
}

impl Digits {
    pub fn read(images: &Path, labels: &Path) -> Result<Self> {
        let digits = Self { pixels: read(images, to_pixels)?, labels: read(labels, to_labels)? };
        let count = digits.pixels.len() / PIXELS;
        ensure!(
            count == digits.count(),
            "{} has {count} images, but {} has {} labels",
            images.display(),
            labels.display(),
            digits.count()
        );
        Ok(digits)
    }

    pub fn count(&self) -> usize {
        self.labels.len()
    }

    /// The images and the labels of some digits, which fill a shape.
    pub fn pick(
        &self,
        indices: impl Iterator<Item = usize>,
        shape: &[usize],
    ) -> Result<[Tensor; 2]> {
        let image = |index: usize| (&self.pixels[index * PIXELS..][..PIXELS], self.labels[index]);
        let (images, labels): (Vec<_>, Vec<_>) = indices.map(image).unzip();
        Ok([
            Tensor::new(&[shape, &[1, 28, 28]].concat(), images.concat())?,
            Tensor::new(shape, labels)?,
        ])
    }
}

/// Moves each image by up to two pixels each way, so that a digit seldom looks the same twice. What
/// leaves at one edge comes in at the other.
pub fn nudge(images: &Tensor, dice: &mut fastrand::Rng) -> Result<Tensor> {
    let mut pixels = images.as_slice::<f32>()?.to_vec();
    for image in pixels.chunks_mut(PIXELS) {
        let offset = 28 * dice.isize(-2..=2) + dice.isize(-2..=2);
        image.rotate_left(offset.rem_euclid(PIXELS as isize) as usize);
    }
    Tensor::new(images.shape(), pixels)
}

/// An error of `convert` completes a sentence about the file.
fn read<T>(path: &Path, convert: fn(&Tensor) -> Result<T>) -> Result<T> {
    output::protect(path);
    let (name, bytes) = read_bytes(path, MAX_FILE_SIZE)?;
    npy::decode(&bytes)
        .and_then(|it| convert(&it))
        .map_err(|error| Error::new(format!("{name} {error}")))
}

/// Pixels go up to 1, or else they are whole numbers up to 255.
fn to_pixels(images: &Tensor) -> Result<Vec<f32>> {
    match images.shape() {
        [0, ..] => bail!("has no images"),
        [_, PIXELS] | [_, 28, 28] | [_, 1, 28, 28] | [_, 28, 28, 1] => {}
        other => bail!("has the shape {other:?}, but images need [n, 28, 28] or [n, 784]"),
    }
    let mut pixels = Vec::from_iter(images.numbers().map(|pixel| pixel.as_f64() as f32));
    let most = if pixels.iter().any(|&pixel| pixel > 1.0) { 255.0 } else { 1.0 };
    let is_wrong =
        |pixel: &f32| !(0.0..=most).contains(pixel) || most > 1.0 && pixel.fract() != 0.0;
    if let Some(at) = pixels.iter().position(is_wrong) {
        bail!(
            "has the pixel {} in image {}, but pixels must all be from 0 to 1, or all be whole numbers up to 255",
            pixels[at],
            at / PIXELS
        );
    }
    pixels.iter_mut().for_each(|pixel| *pixel /= most);
    Ok(pixels)
}

fn to_labels(labels: &Tensor) -> Result<Vec<i64>> {
    let shape = labels.shape();
    ensure!(
        matches!(shape, [_] | [_, 1]),
        "has the shape {shape:?}, but labels need [n], with a digit for each image"
    );
    let digit = |(index, label): (usize, f64)| {
        let is_digit = (0.0..=9.0).contains(&label) && label.fract() == 0.0;
        ensure!(is_digit, "has the label {label} for image {index}, which is no digit from 0 to 9");
        Ok(label as i64)
    };
    labels.numbers().map(|label| label.as_f64()).enumerate().map(digit).collect()
}
