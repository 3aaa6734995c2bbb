"""Graphs of many nodes, in which the optimizer has layouts to choose and ops to fuse."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from graph import Graph, Invalid, Value
from operators import axes, part_of
from windows import convolve, pool, weights

Layer = Callable[[Graph, Value], Value]

CHANNELS = [1, 2, 3, 4, 6, 8, 12, 16, 16, 17, 24, 32, 32, 48, 64, 80]
MAX_ELEMENTS = 200_000


def convolutional(g: Graph) -> Value:
    rank = g.choice([1, 2, 2, 2, 2, 3])
    space = [g.randint(1, [70, 30, 9][rank - 1]) for _ in range(rank)]
    x = g.input(g.numbers([g.choice([1, 1, 2, 3]), g.choice(CHANNELS), *space]))
    common = [convolution, batch_norm, activation, residual, pooling]
    rare = [branches, squeeze_excite, shuffle, arithmetic, *MOVES]
    for _ in range(g.randint(1, 3)):
        x = stack(g, convolution(g, x), common * 4 + rare, g.randint(0, 4))
    if g.chance(0.3):
        x = g.op(g.choice(["GlobalAveragePool", "GlobalMaxPool", "Identity"]), x)
        x = dense(g, g.op("Flatten", x))
    return x


def transformer(g: Graph) -> Value:
    batch, tokens, width = (
        g.randint(1, 3),
        g.randint(1, 40),
        g.choice([4, 12, 16, 40, 64, 96]),
    )
    words = g.input(g.numbers([batch, tokens], "i8") % 10)
    x = g.op("Gather", g.tensor([10, width]), words)
    return stack(
        g, x, [attention, attention, layer_norm, feed_forward], g.randint(1, 4)
    )


def tangle(g: Graph) -> Value:
    x = g.input(
        g.numbers(
            [g.choice([1, 2, 3, 4, 6, 8, 16, 19]) for _ in range(g.randint(2, 4))]
        )
    )
    layers = [
        activation,
        arithmetic,
        dense,
        gram,
        layer_norm,
        reduction,
        softmax,
        *MOVES * 2,
    ]
    return stack(g, x, layers, g.randint(3, 10))


def stack(g: Graph, x: Value, layers: Sequence[Layer], count: int) -> Value:
    """A value on the way may be an output too, or be added to a later one."""
    earlier: list[Value] = []
    for _ in range(count):
        earlier.append(x)
        if g.chance(0.07):
            g.outputs.append(x)
        x = g.choice(layers)(g, x)
        if alike := [it for it in earlier if it.shape == x.shape and g.chance(0.15)]:
            x = g.op("Add", alike[0], x)
        if x.array.size > MAX_ELEMENTS or abs(x.array).max() > 100:
            raise Invalid
    return x


def convolution(g: Graph, x: Value) -> Value:
    return convolve(g, x, g.choice(CHANNELS))


def same_size(g: Graph, x: Value, outputs: int) -> Value:
    size, rank = g.choice([1, 3]), x.rank - 2
    return convolve(
        g, x, outputs, kernel_shape=[size] * rank, pads=[size // 2] * 2 * rank
    )


def batch_norm(g: Graph, x: Value) -> Value:
    variance = g.given(abs(g.numbers(x.shape[1:2])) + 0.5)
    return g.op(
        "BatchNormalization", x, *(g.tensor(x.shape[1:2]) for _ in range(3)), variance
    )


def activation(g: Graph, x: Value) -> Value:
    names = ["Relu"] * 5 + [
        "Clip",
        "Elu",
        "HardSigmoid",
        "LeakyRelu",
        "Neg",
        "Softplus",
        "Tanh",
    ]
    if g.chance(0.15):
        return g.op("Mul", x, g.op("Sigmoid", x))
    name = g.choice(names + ["Gelu", "HardSwish"] * (g.opset >= 20))
    return g.op(name, x, min=0.0, max=2.0)


def arithmetic(g: Graph, x: Value) -> Value:
    operands = g.sample([x, g.tensor(part_of(g, x.shape))], 2)
    if g.opset >= 9 and g.chance(0.2):
        return g.op("Where", g.tensor(part_of(g, x.shape), "?"), *operands)
    return g.op(
        g.choice(["Add", "Sub", "Mul", "Mul", *["Max"] * (g.opset >= 8)]), *operands
    )


def residual(g: Graph, x: Value) -> Value:
    y = stack(g, same_size(g, x, x.shape[1]), [batch_norm, activation], g.randint(0, 2))
    return g.op(
        "Add", *g.sample([y, same_size(g, x, x.shape[1]) if g.chance(0.3) else x], 2)
    )


def pooling(g: Graph, x: Value) -> Value:
    name, sizes = (
        g.choice(["MaxPool", "AveragePool"]),
        [min(it, g.choice([2, 2, 3])) for it in x.shape[2:]],
    )
    return (
        g.op(name, x, kernel_shape=sizes, strides=sizes)
        if g.chance()
        else pool(g, name, x)[0]
    )


def branches(g: Graph, x: Value) -> Value:
    parts = [
        activation(g, same_size(g, x, g.choice(CHANNELS)))
        for _ in range(g.randint(1, 2))
    ]
    return g.op("Concat", *g.sample([x, *parts], 2), axis=1)


def squeeze_excite(g: Graph, x: Value) -> Value:
    gate = same_size(g, g.op("GlobalAveragePool", x), x.shape[1])
    return g.op("Mul", x, g.op("Sigmoid", gate))


def shuffle(g: Graph, x: Value) -> Value:
    groups = g.op("Reshape", x, shape=[0, math.gcd(x.shape[1], 4), -1, *x.shape[2:]])
    mixed = g.op("Transpose", groups, perm=[0, 2, 1, *range(3, x.rank + 1)])
    return g.op("Reshape", mixed, shape=x.shape)


def dense(g: Graph, x: Value, outputs: int = 0) -> Value:
    depth, outputs = x.shape[-1], outputs or g.choice(CHANNELS)
    if x.rank == 2 and g.chance():
        return g.op(
            "Gemm", x, weights(g, [outputs, depth], 0), g.tensor([outputs]), transB=1
        )
    return g.op(
        "Add", g.op("MatMul", x, weights(g, [depth, outputs], 1)), g.tensor([outputs])
    )


def gram(g: Graph, x: Value) -> Value:
    turned = g.op("Transpose", x, perm=[*range(x.rank - 2), x.rank - 1, x.rank - 2])
    return g.op("Div", g.op("MatMul", x, turned), g.scalar(x.shape[-1]))


def feed_forward(g: Graph, x: Value) -> Value:
    return g.op("Add", x, dense(g, activation(g, dense(g, x)), x.shape[-1]))


def attention(g: Graph, x: Value) -> Value:
    batch, tokens, width = x.shape
    sizes = g.op("Shape", x)
    leading = g.op("Gather", sizes, g.constant(np.array([0, 1])))
    heads = g.op(
        "Concat", leading, g.constant(np.array([g.choice([1, 2, 4]), -1])), axis=0
    )
    together = g.chance(0.3)
    projections = (
        g.several("Split", 3, dense(g, x, 3 * width), axis=2, split=[width] * 3)
        if together
        else [dense(g, x, width) for _ in range(3)]
    )
    query, key, value = (
        g.op("Transpose", g.op("Reshape", it, heads), perm=order)
        for it, order in zip(projections, [[0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]])
    )
    scores = g.op("Div", g.op("MatMul", query, key), g.scalar(width))
    if g.chance():
        padding = g.numbers([batch, 1, g.choice([1, tokens]), tokens], "?")
        padding[..., 0] = False
        scores = g.op("Add", scores, g.input(np.asarray(padding * -1e30, g.dtype)))
    mixed = g.op("MatMul", g.op("Softmax", scores, axis=3), value)
    joined = g.op("Reshape", g.op("Transpose", mixed, perm=[0, 2, 1, 3]), sizes)
    return g.op("Add", dense(g, joined, width), x)


def layer_norm(g: Graph, x: Value) -> Value:
    scale, bias = g.tensor(x.shape[-1:]), g.tensor(x.shape[-1:])
    if g.opset >= 17:
        return g.op("LayerNormalization", x, scale, bias, epsilon=0.1)
    centred = g.op("Sub", x, g.op("ReduceMean", x, axes=[x.rank - 1]))
    variance = g.op("ReduceMean", g.op("Pow", centred, g.scalar(2)), axes=[x.rank - 1])
    normal = g.op("Div", centred, g.op("Sqrt", g.op("Add", variance, g.scalar(0.1))))
    return g.op("Add", g.op("Mul", normal, scale), bias)


def softmax(g: Graph, x: Value) -> Value:
    return g.op(g.choice(["Softmax", "LogSoftmax"]), x, axis=axes(g, x.rank)[0])


def reduction(g: Graph, x: Value) -> Value:
    name = g.choice(["ReduceMax", "ReduceMean", "ReduceMin", "ReduceSum"])
    reduced = g.op(name, x, axes=axes(g, x.rank)[:2])
    return g.op("Sub", x, reduced) if g.chance() else reduced


def transposed(g: Graph, x: Value) -> Value:
    return g.op("Transpose", x, perm=g.sample(range(x.rank), x.rank))


def reshaped(g: Graph, x: Value) -> Value:
    sizes, (source, target) = x.shape, g.sample(range(x.rank), 2)
    factor = math.gcd(sizes[source], g.choice([2, 3, 4, 0]))
    sizes[source], sizes[target] = sizes[source] // factor, sizes[target] * factor
    return g.op("Reshape", x, shape=sizes)


def sliced(g: Graph, x: Value) -> Value:
    axis, step = g.randrange(x.rank), g.choice([1, 1, 2, 3, -1]) if g.opset >= 10 else 1
    start = g.randrange(x.shape[axis])
    end = g.randint(start + 1, x.shape[axis] + 3) if step > 0 else -999
    return g.op("Slice", x, starts=[start], ends=[end], axes=[axis], steps=[step])


def padded(g: Graph, x: Value) -> Value:
    pads = [min(g.choice([0, 0, 1, 2]), size - 1) for size in x.shape * 2]
    mode, value = g.choice(["constant", "constant", "edge", "reflect"]), g.maybe(0.5)
    return g.op("Pad", x, pads=pads, mode=mode, value=value, constant_value=value)


def doubled(g: Graph, x: Value) -> Value:
    other = g.choice([x, activation(g, x), g.tensor(x.shape)])
    return g.op("Concat", *g.sample([x, other], 2), axis=g.randrange(x.rank))


def gathered(g: Graph, x: Value) -> Value:
    axis = g.randrange(x.rank)
    return g.op(
        "Gather",
        x,
        g.given(g.numbers([g.randint(1, 8)], "i8") % x.shape[axis]),
        axis=axis,
    )


def repeated(g: Graph, x: Value) -> Value:
    """Nearest-neighbour upsampling along one axis."""
    axis = g.randrange(x.rank)
    before, size, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
    wide = g.op(
        "Expand",
        g.op("Unsqueeze", x, axes=[axis + 1]),
        shape=[*before, size, 2, *after],
    )
    return g.op("Reshape", wide, shape=[*before, 2 * size, *after])


MOVES: list[Layer] = [transposed, reshaped, sliced, padded, doubled, gathered, repeated]
