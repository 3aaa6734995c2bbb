"""The networks of shared/examples/training in PyTorch, on one thread.

A task is a network's name and an entry: `train`, or `slopes` for one gradient. The inputs
and the results are those of that entry in Toy.
"""

from typing import Any

import torch  # type: ignore[import-not-found]
from serve import Array, Call, serve
from torch.nn import functional as F  # type: ignore[import-not-found]

Tensor = Any


def mlp(p: list[Tensor], images: Tensor, labels: Tensor) -> Tensor:
    hidden = torch.addmm(p[1], images, p[0]).relu()
    return F.cross_entropy(torch.addmm(p[3], hidden, p[2]), labels)


def lenet(p: list[Tensor], x: Tensor, labels: Tensor) -> Tensor:
    for i in (0, 2):
        x = F.max_pool2d(F.conv2d(x, p[i], p[i + 1]), 2).relu()
    x = x.flatten(1)
    for i in (4, 6):
        x = F.linear(x, p[i], p[i + 1]).relu()
    return F.cross_entropy(F.linear(x, p[8], p[9]), labels)


def block(p: list[Tensor], x: Tensor) -> Tensor:
    y = F.rms_norm(x, [64], eps=1e-5)
    heads = [(y @ w).view(-1, 32, 4, 16).transpose(1, 2) for w in p[:3]]
    means = F.scaled_dot_product_attention(*heads, is_causal=True)
    x = x + torch.addmm(p[4], means.transpose(1, 2).reshape(-1, 64), p[3])
    hidden = torch.addmm(p[6], F.rms_norm(x, [64], eps=1e-5), p[5]).relu()
    return x + torch.addmm(p[8], hidden, p[7])


def transformer(p: list[Tensor], texts: Tensor) -> Tensor:
    x = (F.embedding(texts[:, :-1], p[0]) + p[1]).view(-1, 64)
    x = F.rms_norm(block(p[11:20], block(p[2:11], x)), [64], eps=1e-5)
    return F.cross_entropy(torch.addmm(p[21], x, p[20]), texts[:, 1:].flatten())


# The loss, the number of tensors of weights, and that of tensors in a batch.
NETWORKS: dict[str, tuple[Any, int, int]] = {
    "mlp": (mlp, 4, 2),
    "lenet": (lenet, 10, 2),
    "transformer": (transformer, 22, 1),
}


def update(state: list[Tensor], slopes: list[Tensor], rate: float) -> None:
    """Descends, or with running means in the state takes a step of Adam."""
    n = len(slopes)
    p, means, squares = state[:n], state[n : 2 * n], state[2 * n :]
    if not means:
        torch._foreach_add_(p, slopes, alpha=-rate)
        return
    torch._foreach_lerp_(means, slopes, 0.1)
    torch._foreach_mul_(squares, 0.99)
    torch._foreach_addcmul_(squares, slopes, slopes, 0.01)
    roots = torch._foreach_sqrt(squares)
    torch._foreach_add_(roots, 1e-8)
    torch._foreach_addcdiv_(p, means, roots, -rate)


def prepare(task: str, inputs: list[Array]) -> Call:
    name, entry = task.split()
    loss, count, parts = NETWORKS[name]
    given = [torch.from_numpy(x) for x in inputs]

    def slopes() -> list[Array]:
        p = [w.requires_grad_() for w in given[:count]]
        return [g.numpy() for g in torch.autograd.grad(loss(p, *given[count:]), p)]

    def train() -> list[Array]:
        state, losses = [w.clone() for w in given[: -parts - 1]], []
        p = [w.requires_grad_() for w in state[:count]]
        for batch in zip(*given[-parts - 1 : -1]):
            value = loss(p, *batch)
            gradient = torch.autograd.grad(value, p)
            with torch.no_grad():
                update(state, list(gradient), float(inputs[-1]))
            losses.append(value.detach())
        return [w.detach().numpy() for w in [*state, torch.stack(losses).mean()]]

    return train if entry == "train" else slopes


if __name__ == "__main__":
    torch.set_num_threads(1)
    serve(f"PyTorch {torch.__version__.split('+')[0]}", prepare)
