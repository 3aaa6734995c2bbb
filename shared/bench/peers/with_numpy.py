"""Each task as a user of numpy would write it."""

from collections.abc import Callable

import numpy as np
from serve import Array, Call, serve


def softmax(x: Array) -> Array:
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return np.asarray(e / e.sum(axis=1, keepdims=True))


TASKS: dict[str, Callable[..., Array]] = {
    "a @ b": lambda a, b: a @ b,
    "a.T @ b": lambda a, b: a.T @ b,
    "a @ b.T": lambda a, b: a @ b.T,
    "dense": lambda x, w, bias: np.maximum(x @ w + bias, 0),
    "chain": lambda x, y: np.maximum(x * y + x, 0) * 0.5 - y,
    "softmax": softmax,
}


def prepare(task: str, inputs: list[Array]) -> Call:
    function = TASKS[task]
    return lambda: [function(*inputs)]


if __name__ == "__main__":
    blas = np.show_config(mode="dicts")["Build Dependencies"]["blas"]
    serve(f"numpy {np.__version__} with {blas['name']} {blas['version']}", prepare)
