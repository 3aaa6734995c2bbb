"""Each task as a user of numpy would write it."""

from collections.abc import Callable

import numpy as np
from serve import Array, Call, serve


def softmax(x: Array) -> Array:
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return np.asarray(e / e.sum(axis=1, keepdims=True))


def heat(start: Array, steps: Array) -> Array:
    u = start.copy()
    for _ in range(int(steps)):
        middle = u[1:-1, 1:-1]
        around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        u[1:-1, 1:-1] = middle + 0.25 * (around - 4 * middle)
    return u


def heat_in_place(start: Array, steps: Array) -> Array:
    """The same in four passes, since the middle cancels out."""
    u, around = start.copy(), np.empty_like(start[1:-1, 1:-1])
    for _ in range(int(steps)):
        np.add(u[:-2, 1:-1], u[2:, 1:-1], out=around)
        around += u[1:-1, :-2]
        around += u[1:-1, 2:]
        np.multiply(around, 0.25, out=u[1:-1, 1:-1])
    return u


TASKS: dict[str, Callable[..., Array]] = {
    "a @ b": lambda a, b: a @ b,
    "a.T @ b": lambda a, b: a.T @ b,
    "a @ b.T": lambda a, b: a @ b.T,
    "dense": lambda x, w, bias: np.maximum(x @ w + bias, 0),
    "chain": lambda x, y: np.maximum(x * y + x, 0) * 0.5 - y,
    "softmax": softmax,
    "max": lambda x: x.max(axis=1, keepdims=True),
    "log": np.log,
    "transpose": lambda x: x.T.copy(),
    "heat": heat,
    "heat in place": heat_in_place,
}


def prepare(task: str, inputs: list[Array]) -> Call:
    function = TASKS[task]
    return lambda: [function(*inputs)]


if __name__ == "__main__":
    blas = np.show_config(mode="dicts")["Build Dependencies"]["blas"]
    serve(f"numpy {np.__version__} with {blas['name']} {blas['version']}", prepare)
