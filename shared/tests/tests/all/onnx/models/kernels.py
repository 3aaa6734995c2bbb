"""Graphs that reach the optimizer's special kernels, at sizes that leave every kind of edge."""

import math

import numpy as np
from graph import Graph, Value
from integers import scales
from networks import activation, batch_norm, pooling, stack
from windows import pool, weights

LENGTHS = [1, 7, 8, 9, 16, 17, 31, 48, 65, 70, 131, 200]


def image(g: Graph, channels: list[int], most: int) -> Value:
    space = [g.randint(5, most), g.randint(5, most)]
    return g.input(g.numbers([g.choice([1, 1, 2, 3]), g.choice(channels), *space]))


def convolve(g: Graph, x: Value, outputs: int, size: int = 3, groups: int = 1) -> Value:
    filters = weights(g, [outputs, x.shape[1] // groups, size, size], 0)
    pads = g.choice([[size // 2] * 4] * 3 + [[g.randrange(size) for _ in range(4)]])
    return g.op(
        "Conv", x, filters, g.maybe(g.tensor([outputs])), pads=pads, group=groups
    )


def winograd(g: Graph) -> Value:
    x = (
        image(g, [24, 32, 35, 64], 23)
        if g.chance(0.6)
        else g.input(g.numbers([1, 130, 7, g.randint(6, 8)]))
    )
    for _ in range(g.randint(1, 2)):
        y = convolve(g, x, g.choice([x.shape[1], x.shape[1], 29, 48]))
        y = stack(g, y, [activation, batch_norm, batch_norm, pooling], g.randint(0, 2))
        x = g.op("Add", x, y) if x.shape == y.shape else y
    return x


def depthwise(g: Graph) -> Value:
    x = activation(g, convolve(g, image(g, [3, 8], 20), g.choice([16, 20, 40]), size=1))
    y = convolve(g, x, x.shape[1], g.choice([3, 5, 7]), groups=x.shape[1])
    if g.chance(0.3):
        g.outputs.append(g.op("Neg", x))
    return pool(g, g.choice(["MaxPool", "AveragePool"]), activation(g, y))[0]


def joined(g: Graph) -> Value:
    """Parts are made in one order, joined in another, and have other readers before and after."""
    shape = [g.randint(1, 3), g.choice([16, 19, 32]), g.choice([16, 21, 40])]
    axis, parts = g.randrange(3), [activation(g, g.input(g.numbers(shape)))]
    for _ in range(g.randint(1, 3)):
        source = g.choice(parts) if g.chance(0.3) else g.input(g.numbers(shape))
        parts.append(activation(g, source))
    whole = g.op("Concat", *g.sample(parts, len(parts)), axis=axis)
    if g.chance():
        pads = [g.randint(0, 2) for _ in range(6)]
        mode = g.choice(["constant", "constant", "edge", "reflect"])
        whole = g.op("Pad", whole, pads=pads, mode=mode)
    if g.chance():
        g.outputs.append(
            g.op("Abs", g.op("Transpose", g.choice(parts), perm=g.sample(range(3), 3)))
        )
    return g.op("Neg", whole) if g.chance() else whole


def attention(g: Graph) -> Value:
    """With each way to write a softmax and a mask. Some queries may see no key."""
    batch, heads, queries, keys = (
        g.randint(1, 2),
        g.randint(1, 3),
        g.choice(LENGTHS[2:]),
        g.choice(LENGTHS),
    )
    depth, features = g.choice([2, 8, 20, 64]), g.choice([2, 7, 16, 40])
    query = g.input(g.numbers([batch, heads, queries, depth]))
    key = g.input(g.numbers([batch, g.choice([1, heads]), keys, depth]))
    value = g.tensor([batch, heads, keys, features])
    scores = g.op("MatMul", query, g.op("Transpose", key, perm=[0, 1, 3, 2]))
    scores = g.op("Mul", scores, g.scalar(g.choice([1, 4]) / math.sqrt(depth)))
    hidden = g.numbers(
        [g.choice([1, batch]), g.choice([1, heads]), g.choice([1, queries]), keys], "?"
    )
    hidden[..., : g.randrange(keys)] |= g.chance(0.3)
    hidden[..., 0, :] |= g.chance(0.3)
    if g.chance(0.3):
        scores = g.op("Where", g.input(hidden), g.scalar(-np.inf), scores)
    elif g.chance(0.7):
        scores = g.op(
            "Add", scores, g.given(np.where(hidden, -np.inf, 0).astype(g.dtype))
        )

    powers = g.op("Exp", g.op("Sub", scores, g.op("ReduceMax", scores, axes=[3])))
    total = g.op("ReduceSum", powers, axes=[3])
    shares = (
        g.op("Div", powers, total)
        if g.chance()
        else g.op("Mul", g.op("Reciprocal", total), powers)
    )
    if g.chance():
        shares = g.op("Where", g.op("IsNaN", shares), g.scalar(0), shares)
    mixed = g.op("MatMul", shares, value)
    if g.chance():
        mixed = g.op("Transpose", mixed, perm=g.sample(range(4), 4))
    return g.op("Add", mixed, g.tensor(mixed.shape[-1:])) if g.chance() else mixed


def grouped_attention(g: Graph) -> Value:
    """ONNX's own operator, with heads that share their keys."""
    g.opset, groups, depth = 24, g.randint(1, 2), g.choice([8, 16])
    heads, queries, keys = (
        groups * g.randint(1, 3),
        g.choice(LENGTHS[2:]),
        g.choice(LENGTHS[1:]),
    )
    query = g.input(g.numbers([1, heads, queries, depth]))
    key, value = (g.input(g.numbers([1, groups, keys, depth])) for _ in range(2))
    mask = g.maybe(g.input(g.numbers([queries, keys])))
    return g.op("Attention", query, key, value, mask, is_causal=g.randint(0, 1))


def quantized(g: Graph) -> Value:
    g.share_of_constants = g.choice([0.0, 1.0, 1.0])
    depth, columns = g.choice([2, 6, 32, 70, 600]), g.choice([9, 16, 50])
    if g.chance(0.3):
        x, filters = (
            g.input(g.numbers([1, 6, 9, 11], "u1")),
            g.tensor([columns, 6, 3, 3], "u1"),
        )
        return g.op(
            "ConvInteger", x, filters, g.tensor([], "u1"), pads=g.maybe([1] * 4)
        )
    x, y = (
        g.input(g.numbers([g.choice(LENGTHS), depth], "u1")),
        g.tensor([depth, columns], "u1"),
    )
    zeros = (
        g.maybe(g.tensor([], "u1")),
        g.maybe(g.tensor(g.choice([[], [columns]]), "u1")),
    )
    sums = g.op("MatMulInteger", x, y, *zeros)
    return (
        g.op("Mul", g.op("Cast", sums, to=1), scales(g, [columns]))
        if g.chance()
        else sums
    )


def narrow(g: Graph) -> Value:
    """Weights too large to be folded, of 16 bits, or of 8 with scales."""
    g.opset, depth, columns = 21, g.choice([160, 544]), g.choice([112, 131, 200])
    x, stored = (
        g.input(g.numbers([g.choice([1, 3, 9, 40]), depth]) / 16),
        g.choice([g.constant, g.constant, g.input]),
    )
    is_transposed = g.chance()
    shape = [columns, depth] if is_transposed else [depth, columns]
    if g.chance():
        wide = g.op("Cast", stored(g.numbers(shape).astype("f2")), to=1)
    else:
        axis = g.randrange(2)
        sizes = g.choice([[], [shape[axis]]])
        integers = stored(g.numbers(shape, "i1"))
        wide = g.op(
            "DequantizeLinear",
            integers,
            scales(g, sizes),
            g.maybe(g.tensor(sizes, "i1")),
            axis=axis,
        )
    return activation(
        g, g.op("Gemm", x, wide, g.tensor([columns]), transB=int(is_transposed))
    )


def lookup(g: Graph) -> Value:
    table = g.tensor([g.randint(1, 12), g.choice([9, 30]), g.choice([17, 64, 100])])
    table, axis = activation(g, table) if g.chance() else table, g.randrange(3)
    if g.chance(0.15):
        table = g.constant(np.full(table.shape, 0.5, g.dtype))
    size = table.shape[axis]
    indices = g.numbers(g.choice([[20], [4, 5]]), "i8") % (2 * size) - size
    return g.op("Gather", table, g.input(indices), axis=axis)


def pooled(g: Graph) -> Value:
    x = g.input(g.numbers([1, 24, g.randint(38, 60), g.randint(38, 60)]))
    settings = {
        "strides": [g.randint(1, 3), g.randint(1, 2)],
        "pads": [g.randint(0, 1) for _ in range(4)],
    }
    name = g.choice(["MaxPool", "AveragePool"])
    return g.op(name, x, kernel_shape=[g.randint(2, 3), 3], **settings)


KERNELS = [
    winograd,
    attention,
    joined,
    quantized,
    narrow,
    depthwise,
    lookup,
    pooled,
    grouped_attention,
]
