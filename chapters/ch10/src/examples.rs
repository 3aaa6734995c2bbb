//! The functions that `--example` runs.

use crate::{Result, Tensor, Trace, Window, trace};

/// The sum of two tensors.
pub fn add(x: &Tensor, y: &Tensor) -> Tensor {
    x + y
}

// ANCHOR: mlp
/// Two dense layers.
pub fn mlp(x: &Tensor, w1: &Tensor, b1: &Tensor, w2: &Tensor, b2: &Tensor) -> Tensor {
    x.matmul(w1).add(b1).relu().matmul(w2).add(b2)
}
// ANCHOR_END: mlp

// ANCHOR: lenet
/// A convolution, a relu, and pooling that halves the image.
pub fn block(image: &Tensor, filters: &Tensor, bias: &Tensor) -> Tensor {
    image.conv2d(filters, bias, Window::default()).relu().max_pool2d([2, 2], Window::stride(2))
}

/// The weights and the bias of each of LeNet's five layers.
#[derive(Clone)]
pub struct LeNet(pub [[Tensor; 2]; 5]);

impl LeNet {
    /// From `[batch, 28, 28, 1]` to a score for each digit.
    pub fn scores(&self, images: &Tensor) -> Tensor {
        self.dense_layers(&self.convolutions(images))
    }

    /// From images to 256 features each.
    pub fn convolutions(&self, images: &Tensor) -> Tensor {
        let [[w1, b1], [w2, b2], ..] = &self.0;
        block(&block(images, w1, b1), w2, b2).flatten()
    }

    /// From features to scores.
    pub fn dense_layers(&self, features: &Tensor) -> Tensor {
        let [.., [w3, b3], [w4, b4], [w5, b5]] = &self.0;
        mlp(&features.matmul(w3).add(b3).relu(), w4, b4, w5, b5)
    }
}
// ANCHOR_END: lenet

impl LeNet {
    /// From weights as PyTorch keeps them: channels first, and each matrix `[outputs, inputs]`.
    pub fn from_channels_first(
        [[w1, b1], [w2, b2], [w3, b3], [w4, b4], [w5, b5]]: [[Tensor; 2]; 5],
    ) -> Self {
        let channels_last = |it: Tensor| it.transpose([0, 2, 3, 1]);
        let w3 = channels_last(w3.reshape([120, 16, 4, 4])).flatten();
        let [w3, w4, w5] = [w3, w4, w5].map(|it| it.transpose([1, 0]));
        Self([[channels_last(w1), b1], [channels_last(w2), b2], [w3, b3], [w4, b4], [w5, b5]])
    }

    /// With the weights in `shared/examples/lenet`, for pixels from 0 to 1.
    pub fn trained() -> Self {
        macro_rules! layers {
            ($($name:literal)*) => {[$([
                Tensor::from_npy(include_bytes!(concat!("../lenet/", $name, ".weight.npy"))),
                Tensor::from_npy(include_bytes!(concat!("../lenet/", $name, ".bias.npy"))),
            ]),*]};
        }
        Self::from_channels_first(layers!("conv1" "conv2" "fc1" "fc2" "fc3"))
    }
}

/// The digit in `shared/examples/lenet`, as `[1, 28, 28, 1]`.
pub fn digit() -> Tensor {
    Tensor::from_npy(include_bytes!("../lenet/digit.npy")).reshape([1, 28, 28, 1])
}

pub(crate) const NAMES: [&str; 4] = ["add", "mlp", "conv", "lenet"];

/// This file, which the examples' locations point into.
pub(crate) const SOURCE: (&str, &str) = (file!(), include_str!("examples.rs"));

/// An example's trace, and inputs to try it on. LeNet may be given other weights.
pub(crate) fn named(name: &str, lenet: Option<LeNet>) -> Result<(Trace, Vec<Tensor>)> {
    let counting = |shape: &[usize]| Tensor::from_fn(shape, |i| (i % 7) as f32 - 2.0);
    Ok(match name {
        "add" => {
            let (x, y) = (Tensor::from([1.0_f32, 2.0, 3.0]), Tensor::from([10.0_f32, 20.0, 30.0]));
            (trace(add, [x.spec().dynamic(0), y.spec().dynamic(0)])?, vec![x, y])
        }
        "mlp" => {
            let inputs = [&[2, 3][..], &[3, 4], &[4], &[4, 2], &[2]].map(counting);
            (trace(mlp, inputs.each_ref())?, inputs.into())
        }
        "conv" => {
            let inputs = [&[1, 6, 6, 1][..], &[2, 3, 3, 1], &[2]].map(counting);
            (trace(block, inputs.each_ref())?, inputs.into())
        }
        _ => {
            let lenet = lenet.unwrap_or_else(LeNet::trained);
            (trace(|image: &Tensor| lenet.scores(image).softmax(1), [&digit()])?, vec![digit()])
        }
    })
}
