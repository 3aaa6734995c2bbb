"""One use of each operator that shifts bits, or makes or takes quantized tensors."""

import numpy as np
from graph import Graph, Value
from operators import axes, makes, part_of, shape


@makes("BitShift")
def shift(g: Graph, name: str) -> list[Value]:
    whole, width = shape(g), 8 * np.dtype(g.dtype).itemsize
    by = np.asarray(g.numbers(part_of(g, whole), "u1") % width, g.dtype)
    direction = g.choice(["LEFT", "RIGHT"])
    return [g.op(name, g.tensor(part_of(g, whole)), g.given(by), direction=direction)]


def scales(g: Graph, sizes: list[int], least: float = 1 / 64) -> Value:
    """Powers of two, with which no step rounds and a tie is one everywhere."""
    return g.given(np.asarray(least * 2.0 ** (g.numbers(sizes, "u1") % 4), "f4"))


@makes("DequantizeLinear QuantizeLinear")
def linear(g: Graph, name: str) -> list[Value]:
    integers = g.choice(["u1", "i1"] + ["u2", "i2"] * (g.opset >= 21))
    x = g.tensor(shape(g, 1, empty=0), "f4" if name == "QuantizeLinear" else integers)
    axis, block = (
        axes(g, x.rank)[0],
        g.maybe(g.randint(2, 4)) if g.opset >= 21 else None,
    )
    sizes = [x.shape[axis]] if g.opset >= 13 and g.chance() else []
    if block:
        sizes = x.shape
        sizes[axis] = -(-sizes[axis] // block)
    zero = g.maybe(g.tensor(sizes, integers))
    return [g.op(name, x, scales(g, sizes), zero, axis=axis, block_size=block)]


@makes("DynamicQuantizeLinear")
def dynamic(g: Graph, name: str) -> list[Value]:
    x = g.numbers(shape(g, 1, empty=0))
    noise = np.sin(np.arange(x.size, dtype="f4")).reshape(x.shape) / 100
    return g.several(name, 3, g.given(x + noise + np.float32(g.choice([0, 5, -5]))))


def apply(g: Graph, name: str, x: Value, y: Value, count: int, **more: object) -> Value:
    """A product or a convolution, which may have `count` scales for its second input."""
    each = g.choice([[], [count]])
    x_zero, y_zero = g.tensor([], x.array.dtype), g.tensor(each, y.array.dtype)
    if name == "ConvInteger":
        y_zero = g.tensor([], y.array.dtype)  # ONNX Runtime takes no more.
    if "Integer" in name:
        return g.op(name, x, y, g.maybe(x_zero), g.maybe(y_zero), **more)
    bias = g.maybe(g.tensor([count], "i4")) if name == "QLinearConv" else None
    factors = [x, scales(g, []), x_zero, y, scales(g, each), y_zero]
    output = [scales(g, [], 1 / 8), g.tensor([], x.array.dtype)]
    return g.op(name, *factors, *output, bias, **more)


@makes("MatMulInteger QLinearMatMul")
def product(g: Graph, name: str) -> list[Value]:
    rows, depth, columns = (g.choice([1, 3, 8, 17]) for _ in range(3))
    left, right = g.choice([("u1", "u1"), ("u1", "i1"), ("i1", "i1")])
    x = g.tensor([*g.choice([[], [2]]), rows, depth], left)
    return [apply(g, name, x, g.tensor([depth, columns], right), columns)]


@makes("ConvInteger QLinearConv")
def convolution(g: Graph, name: str) -> list[Value]:
    groups, inputs, outputs = (g.randint(1, 3) for _ in range(3))
    x = g.tensor([g.randint(1, 2), groups * inputs, 5, g.randint(3, 7)], "u1")
    filters = g.tensor([groups * outputs, inputs, g.randint(1, 3), 2], "u1")
    pads = g.maybe([g.randint(0, 1) for _ in range(4)])
    settings = {"group": groups, "pads": pads, "strides": g.maybe([2, 1])}
    return [apply(g, name, x, filters, groups * outputs, **settings)]
