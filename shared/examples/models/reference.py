"""What each program in this folder should print, computed by numpy.

`reference.py softmax` writes a JSON list with the sizes and elements of each tensor.
"""

import json
import sys
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def row_softmax(x: Array) -> Array:
    result: Array = np.exp(x - np.logaddexp.reduce(x, axis=1, keepdims=True))
    return result


def softmax() -> Iterator[Array]:
    yield row_softmax(
        np.array([[1, 2, 3, 4], [-1.5, 0, 0, 2.5], [1000, 1001, 999, 1000]])
    )


def attention() -> Iterator[Array]:
    q = np.array([[1, 0, 1, 0.5], [0, 2, -1, 1]])
    k = np.array([[1, 1, 0, 0], [0, 1.5, 1, -1], [2, -0.5, 1, 1]])
    v = np.array([[1, 10], [2, 20], [4, -5]])
    weights = row_softmax(q @ k.T / np.sqrt(q.shape[1]))
    yield weights
    yield weights @ v


def linear_regression() -> Iterator[Array]:
    x = np.array([[1, 2], [2, 0.5], [3, -1], [-1, 1.5]])
    y = x @ np.array([[2], [-3]]) + 1
    w, b, rate = np.zeros((2, 1)), np.zeros((1, 1)), 0.05
    for _ in range(2):
        error = x @ w + b - y
        yield np.mean(error**2, keepdims=True)
        w -= rate * 2 * x.T @ error / len(x)
        b -= rate * 2 * error.mean()
    yield w
    yield b


MODELS = {
    "softmax": softmax,
    "attention": attention,
    "linear-regression": linear_regression,
}

if __name__ == "__main__":
    printed = MODELS[sys.argv[1]]()
    print(json.dumps([[tensor.shape, tensor.ravel().tolist()] for tensor in printed]))
