//! LeNet's weights, from files that are read when the program runs.

use std::path::Path;

use mountain_goat_bridge::{bail, ensure};
use mountain_goat_driver::{MAX_FILE_SIZE, read_bytes};
use mountain_goat_tensor::{DType, npy};

use crate::examples::LeNet;
use crate::{Result, Tensor};

/// The name of each layer's files, and the shape of its weights there.
const LAYERS: [(&str, &[usize]); 5] = [
    ("conv1", &[6, 1, 5, 5]),
    ("conv2", &[16, 6, 5, 5]),
    ("fc1", &[120, 256]),
    ("fc2", &[84, 120]),
    ("fc3", &[10, 84]),
];

impl LeNet {
    /// With the weights in a folder, as chapter 14's training writes them.
    pub fn load(folder: &Path) -> Result<Self> {
        let read = |name: String, shape: &[usize]| {
            let (file, bytes) = read_bytes(&folder.join(name), MAX_FILE_SIZE)?;
            let data = npy::decode(&bytes).or_else(|error| bail!("{file} {error}"))?;
            let (holds, has) = (data.dtype(), data.shape());
            ensure!(
                holds == DType::F32 && has == shape,
                "{file} needs f32 of the shape {shape:?}, but has {holds} of {has:?}"
            );
            Ok(Tensor::new(shape, data.as_slice::<f32>()?))
        };
        let [conv1, conv2, fc1, fc2, fc3] = LAYERS.map(|(layer, shape)| -> Result<_> {
            let weight = read(format!("{layer}.weight.npy"), shape)?;
            Ok([weight, read(format!("{layer}.bias.npy"), &shape[..1])?])
        });
        Ok(Self::from_channels_first([conv1?, conv2?, fc1?, fc2?, fc3?]))
    }
}
