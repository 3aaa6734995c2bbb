"""The networks of shared/examples/training under `jax.jit`, on the CPUs that it is given.

A task is a network's name. The inputs and the results are those of its `train` in Toy.
"""

from functools import partial
from timeit import repeat
from typing import Any

import jax  # type: ignore[import-not-found]
import jax.numpy as jnp  # type: ignore[import-not-found]
import numpy as np
from serve import Array, Call, serve

Tensor = Any


def cross_entropy(scores: Tensor, labels: Tensor) -> Tensor:
    right = jax.nn.one_hot(labels, scores.shape[1])
    return -(jax.nn.log_softmax(scores) * right).sum(1).mean()


def mlp(p: list[Tensor], images: Tensor, labels: Tensor) -> Tensor:
    return cross_entropy(jax.nn.relu(images @ p[0] + p[1]) @ p[2] + p[3], labels)


def lenet(p: list[Tensor], images: Tensor, labels: Tensor) -> Tensor:
    """Channels come last in between, as JAX's own libraries have them."""
    x, window = images.transpose(0, 2, 3, 1), (1, 2, 2, 1)
    for i in (0, 2):
        axes = ("NHWC", "OIHW", "NHWC")
        x = jax.lax.conv_general_dilated(x, p[i], (1, 1), "VALID", None, None, axes)
        x = jax.lax.reduce_window(x, -jnp.inf, jax.lax.max, window, window, "VALID")
        x = jax.nn.relu(x + p[i + 1])
    x = x.transpose(0, 3, 1, 2).reshape(-1, 256)
    for i in (4, 6):
        x = jax.nn.relu(x @ p[i].T + p[i + 1])
    return cross_entropy(x @ p[8].T + p[9], labels)


def normalize(x: Tensor) -> Tensor:
    return x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-5)


def block(p: list[Tensor], x: Tensor) -> Tensor:
    heads = [(normalize(x) @ w).reshape(-1, 32, 4, 16) for w in p[:3]]
    means = jax.nn.dot_product_attention(*heads, is_causal=True)
    x = x + means.reshape(-1, 64) @ p[3] + p[4]
    return x + jax.nn.relu(normalize(x) @ p[5] + p[6]) @ p[7] + p[8]


def transformer(p: list[Tensor], texts: Tensor) -> Tensor:
    x = (p[0][texts[:, :-1]] + p[1]).reshape(-1, 64)
    x = normalize(block(p[11:20], block(p[2:11], x)))
    return cross_entropy(x @ p[20] + p[21], texts[:, 1:].reshape(-1))


# The loss, the number of tensors of weights, and that of tensors in a batch.
NETWORKS: dict[str, tuple[Any, int, int]] = {
    "mlp": (mlp, 4, 2),
    "lenet": (lenet, 10, 2),
    "transformer": (transformer, 22, 1),
}


def step(name: str, rate: float, state: list[Tensor], batch: Any) -> Any:
    """Descends, or with running means in the state takes a step of Adam."""
    loss, n, _ = NETWORKS[name]
    p, means, squares = state[:n], state[n : 2 * n], state[2 * n :]
    value, slopes = jax.value_and_grad(loss)(p, *batch)
    if means:
        means = [0.9 * m + 0.1 * g for m, g in zip(means, slopes)]
        squares = [0.99 * s + 0.01 * g * g for s, g in zip(squares, slopes)]
        slopes = [m / (jnp.sqrt(s) + 1e-8) for m, s in zip(means, squares)]
    return [w - rate * g for w, g in zip(p, slopes)] + means + squares, value


def prepare(name: str, inputs: list[Array]) -> Call:
    """The steps are compiled one by one, or as one loop: whichever is quicker."""
    parts = NETWORKS[name][2]
    given = [jnp.asarray(x) for x in inputs]
    first, data = given[: -parts - 1], given[-parts - 1 : -1]
    batches, one = list(zip(*data)), partial(step, name, float(inputs[-1]))
    single, scan = jax.jit(one, donate_argnums=0), jax.jit(partial(jax.lax.scan, one))

    def finish(state: list[Tensor], losses: Any) -> list[Array]:
        return [np.asarray(x) for x in [*state, np.mean(np.asarray(losses))]]

    def one_by_one() -> list[Array]:
        state, losses = [w.copy() for w in first], []
        for batch in batches:
            state, value = single(state, batch)
            losses.append(value)
        return finish(state, losses)

    def as_a_loop() -> list[Array]:
        return finish(*scan(first, data))

    return min(
        one_by_one, as_a_loop, key=lambda it: min(repeat(it, number=1, repeat=3))
    )


if __name__ == "__main__":
    jax.config.update("jax_platforms", "cpu")
    serve(f"JAX {jax.__version__}", prepare)
