"""LeNet and its training, in numpy. Activations here are channels-last."""

from collections.abc import Callable
from math import cos, pi, prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Labels = NDArray[np.int64]
Weights = dict[str, Floats]
# From the gradient of a layer's output to that of its input.
Backward = Callable[[Floats], Floats]

# Filters are [outputs, inputs, height, width], and matrices are [outputs, inputs].
SHAPES = {
    "conv1": (6, 1, 5, 5),
    "conv2": (16, 6, 5, 5),
    "fc1": (120, 256),
    "fc2": (84, 120),
    "fc3": (10, 84),
}
EPOCHS, BATCH, RATE = 40, 50, 0.004


class Tape:
    """One forward pass, which remembers how to go back."""

    def __init__(self, weights: Weights, images: Floats) -> None:
        self.weights = weights
        self.gradients: Weights = {}
        self.steps: list[Backward] = []
        x = images[..., None]
        for name in ("conv1", "conv2"):
            # A relu gives the same after the pooling as before it, for less work.
            x = self.relu(self.pool(self.dense(name, self.patches(x))))
        x = self.relu(self.dense("fc1", self.flatten(x)))
        self.logits = self.dense("fc3", self.relu(self.dense("fc2", x)))

    def backward(self, labels: Labels) -> Weights:
        """The gradients of the mean cross-entropy."""
        gradient = np.exp(self.logits - self.logits.max(axis=1, keepdims=True))
        gradient /= gradient.sum(axis=1, keepdims=True)
        gradient[np.arange(len(labels)), labels] -= 1
        gradient /= len(labels)
        for step in reversed(self.steps[1:]):  # The image needs none.
            gradient = step(gradient)
        return self.gradients

    def patches(self, x: Floats) -> Floats:
        """Each 5x5 window as a row, which makes a convolution a dense layer."""
        windows = sliding_window_view(x, (5, 5), axis=(1, 2))
        size = windows.shape[1]

        def backward(gradient: Floats) -> Floats:
            parts, total = gradient.reshape(windows.shape), np.zeros_like(x)
            for i, j in np.ndindex(5, 5):
                total[:, i : i + size, j : j + size] += parts[..., i, j]
            return total

        self.steps.append(backward)
        return windows.reshape(len(x), size, size, -1)

    def dense(self, name: str, x: Floats) -> Floats:
        weight, rows = self.weights[f"{name}.weight"], x.reshape(-1, x.shape[-1])
        matrix = weight.reshape(len(weight), -1)

        def backward(gradient: Floats) -> Floats:
            gradient = gradient.reshape(len(rows), -1)
            self.gradients[f"{name}.weight"] = (gradient.T @ rows).reshape(weight.shape)
            self.gradients[f"{name}.bias"] = gradient.sum(axis=0)
            return (gradient @ matrix).reshape(x.shape)

        self.steps.append(backward)
        result = rows @ matrix.T + self.weights[f"{name}.bias"]
        return result.reshape(*x.shape[:-1], -1)

    def pool(self, x: Floats) -> Floats:
        corners = [np.s_[:, i::2, j::2] for i in (0, 1) for j in (0, 1)]
        largest: Floats = np.max([x[corner] for corner in corners], axis=0)

        def backward(gradient: Floats) -> Floats:
            total, left = np.empty_like(x), gradient.copy()
            for corner in corners:  # Of equal elements, the first takes it all.
                total[corner] = left * (x[corner] == largest)
                left -= total[corner]
            return total

        self.steps.append(backward)
        return largest

    def relu(self, x: Floats) -> Floats:
        self.steps.append(lambda gradient: gradient * (x > 0))
        return np.maximum(x, np.float32(0))

    def flatten(self, x: Floats) -> Floats:
        """In the order of ONNX: channel, row, column."""
        moved = x.transpose(0, 3, 1, 2)
        self.steps.append(lambda it: it.reshape(moved.shape).transpose(0, 2, 3, 1))
        return moved.reshape(len(x), -1)


def distort(images: Floats, random: np.random.Generator) -> Floats:
    """Turns, stretches and moves each image a little, so that a few go a long way."""
    count = len(images)
    maps = np.eye(2) + random.uniform(-0.17, 0.17, (count, 2, 2))
    centres = 13.5 + random.uniform(-2, 2, (count, 2, 1))
    places = maps @ (np.indices((28, 28)).reshape(2, -1) - 13.5) + centres
    y, x = np.clip(places.round().astype(int), 0, 27).transpose(1, 0, 2)
    moved: Floats = images[np.arange(count)[:, None], y, x]
    return moved.reshape(images.shape)


def train(images: Floats, labels: Labels, random: np.random.Generator) -> Weights:
    """Adam, with a rate that falls to zero along a cosine."""
    weights: Weights = {}
    for name, shape in SHAPES.items():
        spread = (2 / prod(shape[1:])) ** 0.5
        weights[f"{name}.weight"] = random.normal(0, spread, shape).astype(np.float32)
        weights[f"{name}.bias"] = np.zeros(shape[0], np.float32)
    mean = {name: np.zeros_like(it) for name, it in weights.items()}
    square = {name: np.zeros_like(it) for name, it in weights.items()}

    order = np.concatenate([random.permutation(len(images)) for _ in range(EPOCHS)])
    batches = order.reshape(-1, BATCH)
    for step, batch in enumerate(batches, 1):
        tape = Tape(weights, distort(images[batch], random))
        rate = RATE * (1 + cos(pi * step / len(batches))) / 2
        rate *= (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        for name, gradient in tape.backward(labels[batch]).items():
            mean[name] += 0.1 * (gradient - mean[name])
            square[name] += 0.001 * (gradient**2 - square[name])
            weights[name] -= rate * mean[name] / (np.sqrt(square[name]) + 1e-8)
    return weights


def accuracy(weights: Weights, images: Floats, labels: Labels) -> float:
    return float(np.mean(Tape(weights, images).logits.argmax(axis=1) == labels))
