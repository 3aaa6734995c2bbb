"""One use of each operator, with any attributes, element type and shape that it allows."""

from collections.abc import Callable

import numpy as np
from graph import TYPES, Graph, Invalid, Shape, Value
from onnx import helper, numpy_helper
from windows import convolve, pool

Maker = Callable[[Graph, str], list[Value]]
MAKERS: dict[str, Maker] = {}


def makes(operators: str) -> Callable[[Maker], Maker]:
    def register(maker: Maker) -> Maker:
        MAKERS.update(dict.fromkeys(operators.split(), maker))
        return maker

    return register


def shape(g: Graph, least_rank: int = 0, empty: float = 0.04) -> list[int]:
    sizes = [1, 1, 2, 3, 4, 5, 8, 17]
    return [
        0 if g.chance(empty) else g.choice(sizes)
        for _ in range(g.randint(least_rank, 4))
    ]


def part_of(g: Graph, whole: Shape) -> list[int]:
    """A shape that broadcasts to another."""
    return [
        1 if g.chance(0.3) else size for size in whole[g.choice([0, g.randint(0, 4)]) :]
    ]


def axes(g: Graph, rank: int, least: int = 1) -> list[int]:
    chosen = g.sample(range(rank), g.randint(least, rank))
    return [axis - rank * (g.opset >= 11 and g.chance()) for axis in chosen]


@makes(
    "Abs Ceil Cos Elu Erf Exp Floor Gelu HardSigmoid HardSwish Identity LeakyRelu Log Neg Not"
)
@makes("Reciprocal Relu Sigmoid Sin Softplus Sqrt Tanh")
@makes("Acos Acosh Asin Asinh Atan Atanh Cosh IsInf IsNaN Mish Round Selu Sinh Size")
@makes("BitwiseNot Sign Softsign Swish Tan ThresholdedRelu")
def unary(g: Graph, name: str) -> list[Value]:
    x = g.numbers(shape(g))
    if x.dtype.kind == "f" and x.size > 8:
        x.flat[:6] = [np.inf, -np.inf, np.nan, 30, -30, 1e-6]
    elif name == "Erf" and x.dtype.kind != "f":
        raise Invalid  # Whether erf(4) is 0 or 1 depends on the precision.
    alpha, beta = g.maybe(g.uniform(-1, 2)), g.maybe(g.random())
    return [g.op(name, g.given(x), alpha=alpha, beta=beta, approximate=g.maybe("tanh"))]


@makes(
    "Add And Div Equal Greater GreaterOrEqual Less LessOrEqual Mul Or Sub Max Min Sum Xor"
)
@makes("BitwiseAnd BitwiseOr BitwiseXor")
def broadcasting(g: Graph, name: str) -> list[Value]:
    whole, count = shape(g), g.randint(1, 4) if name in ("Max", "Min", "Sum") else 2
    operands = [g.numbers(part_of(g, whole)) for _ in range(count)]
    if name == "Div" and operands[1].dtype.kind != "f":
        operands[1][operands[1] == 0] = 3
    return [g.op(name, *map(g.given, operands))]


@makes("Pow")
def power(g: Graph, name: str) -> list[Value]:
    whole, dtype = (
        shape(g),
        g.choice(["f4", "f8", "i4", "i8"]) if g.opset >= 12 else g.dtype,
    )
    exponents = np.asarray(abs(g.numbers(part_of(g, whole), "i4")) % 5, dtype)
    return [g.op(name, g.tensor(part_of(g, whole)), g.given(exponents))]


@makes("PRelu")
def prelu(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g))
    return [g.op(name, x, g.tensor(part_of(g, x.shape)))]


@makes("Where")
def where(g: Graph, name: str) -> list[Value]:
    whole, dtype = shape(g), g.choice(list(TYPES.values()))
    return [
        g.op(name, *(g.tensor(part_of(g, whole), it) for it in ("?", dtype, dtype)))
    ]


@makes("Cast")
def cast(g: Graph, name: str) -> list[Value]:
    x, to = g.numbers(shape(g)), np.dtype(g.choice(list(TYPES.values())))
    if x.dtype.kind == "f" and to.kind == "u":
        x = abs(x) * 40
    return [
        g.op(
            name,
            g.given(x),
            to=helper.np_dtype_to_tensor_dtype(to),
            **g.flags("saturate"),
        )
    ]


@makes("Clip")
def clip(g: Graph, name: str) -> list[Value]:
    low, high = (g.maybe(it) for it in sorted(g.numbers([2]).tolist()))
    return [g.op(name, g.tensor(shape(g)), min=low, max=high)]


@makes("Dropout")
def dropout(g: Graph, name: str) -> list[Value]:
    count = g.randint(1, 2) if g.opset >= 12 else 1
    return g.several(
        name, count, g.tensor(shape(g)), ratio=g.maybe(0.25), seed=g.maybe(1)
    )


@makes("Constant")
def constant(g: Graph, name: str) -> list[Value]:
    forms = {
        "value_float": 1.5,
        "value_floats": [1.5, -2.0],
        "value_int": -3,
        "value_ints": [4, 5],
    }
    form = g.choice(list(forms))
    tensor = {"value": numpy_helper.from_array(g.numbers(shape(g)))}
    return [g.op(name, **({form: forms[form]} if g.chance() else tensor))]


@makes("ConstantOfShape")
def constant_of_shape(g: Graph, name: str) -> list[Value]:
    value = numpy_helper.from_array(g.numbers([1], g.choice(list(TYPES.values()))))
    return [g.op(name, input=shape(g), value=g.maybe(value))]


@makes("Range")
def arange(g: Graph, name: str) -> list[Value]:
    start, limit, delta = g.numbers([3]).tolist()
    return [g.op(name, start=start * 4, limit=limit * 4, delta=delta)]


@makes("ReduceMax ReduceMean ReduceMin ReduceSum")
def reduce(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, empty=0.04 * (name == "ReduceSum")))
    chosen = axes(g, x.rank, least=0) or None
    return [g.op(name, x, axes=chosen, **g.flags("keepdims noop_with_empty_axes"))]


@makes("ArgMax ArgMin Flatten LogSoftmax Softmax")
def along_an_axis(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1, empty=0.04 * ("Arg" not in name)))
    axis = g.choice([None, *axes(g, x.rank), *[x.rank] * (name == "Flatten")])
    return [g.op(name, x, axis=axis, **g.flags("keepdims select_last_index"))]


@makes("Shape")
def shape_of(g: Graph, name: str) -> list[Value]:
    start, end = g.maybe(g.randint(-5, 5)), g.maybe(g.randint(-5, 5))
    return [g.op(name, g.tensor(shape(g)), start=start, end=end)]


@makes("Reshape")
def reshape(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1))
    sizes = [*g.sample(x.shape, x.rank), 1]
    sizes[g.randrange(len(sizes))] = g.choice([-1, 0, 1])
    return [g.op(name, x, shape=sizes, **g.flags("allowzero"))]


@makes("Squeeze")
def squeeze(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1))
    return [
        g.op(name, x, axes=[it for it in axes(g, x.rank) if x.shape[it] == 1] or None)
    ]


@makes("Unsqueeze")
def unsqueeze(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g))
    return [g.op(name, x, axes=axes(g, x.rank + 2, least=2)[:2])]


@makes("Expand")
def expand(g: Graph, name: str) -> list[Value]:
    whole = shape(g, empty=0)
    return [g.op(name, g.tensor(part_of(g, whole)), shape=part_of(g, whole))]


@makes("Transpose")
def transpose(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1))
    return [g.op(name, x, perm=g.maybe(g.sample(range(x.rank), x.rank)))]


@makes("Concat")
def concat(g: Graph, name: str) -> list[Value]:
    sizes, parts = shape(g, 1), []
    axis = axes(g, len(sizes))[0]
    for _ in range(g.randint(1, 4)):
        sizes[axis] = g.randint(0, 5)
        parts.append(g.tensor(sizes))
    return [g.op(name, *parts, axis=axis)]


@makes("Split")
def split(g: Graph, name: str) -> list[Value]:
    x, count = g.tensor(shape(g, 1)), g.randint(1, 4)
    axis = axes(g, x.rank)[0]
    if g.chance():
        return g.several(name, count, x, axis=axis, num_outputs=count)
    cuts = sorted(g.randint(0, x.shape[axis]) for _ in range(count - 1))
    return g.several(
        name, count, x, axis=axis, split=np.diff([0, *cuts, x.shape[axis]]).tolist()
    )


@makes("Gather")
def gather(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1, empty=0))
    axis, indices = axes(g, x.rank)[0], g.numbers(shape(g)[:2], g.choice(["i4", "i8"]))
    size = x.shape[axis]
    return [g.op(name, x, g.given(indices % (2 * size) - size), axis=axis)]


@makes("Slice")
def slice_of(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1))
    chosen = axes(g, x.rank)
    starts = [g.choice([0, 1, 2, -1, -3, 99, -99]) for _ in chosen]
    ends = [g.choice([0, 3, -1, 99, -99, 2**62, -(2**63)]) for _ in chosen]
    steps = g.maybe([g.choice([1, 2, 3, -1, -2, 99]) for _ in chosen])
    return [g.op(name, x, starts=starts, ends=ends, axes=g.maybe(chosen), steps=steps)]


@makes("Pad")
def pad(g: Graph, name: str) -> list[Value]:
    x, value = g.tensor(shape(g, 1, empty=0)), g.maybe(g.numbers([]).item())
    mode = g.choice([None, "constant", "edge", "reflect", *["wrap"] * (g.opset >= 19)])
    chosen = g.maybe(axes(g, x.rank)) if g.opset >= 18 else None
    sizes = [x.shape[axis] for axis in chosen or range(x.rank)]
    pads = [g.randint(-(size > 4), min(size - 1, 3)) for size in sizes * 2]
    return [
        g.op(
            name,
            x,
            pads=pads,
            mode=mode,
            value=value,
            constant_value=value,
            axes=chosen,
        )
    ]


@makes("MatMul")
def matmul(g: Graph, name: str) -> list[Value]:
    batch, (rows, depth, columns, _) = shape(g, empty=0)[:2], shape(g, 4)
    left = [depth] if g.chance(0.2) else [*part_of(g, batch), rows, depth]
    right = [depth] if g.chance(0.2) else [*part_of(g, batch), depth, columns]
    if depth == 0 and len(left) + len(right) != 4:
        raise Invalid  # ONNX Runtime leaves such a result unwritten.
    return [g.op(name, g.tensor(left), g.tensor(right))]


@makes("Gemm")
def gemm(g: Graph, name: str) -> list[Value]:
    (rows, depth, columns, _), settings = shape(g, 4, empty=0), g.flags("transA transB")
    a = g.tensor([depth, rows] if settings["transA"] else [rows, depth])
    b = g.tensor([columns, depth] if settings["transB"] else [depth, columns])
    c = g.maybe(g.tensor(part_of(g, [rows, columns])))
    alpha, beta = (g.choice([None, 0.0, -2.0, 0.5]) for _ in range(2))
    return [g.op(name, a, b, c, alpha=alpha, beta=beta, **settings)]


@makes("BatchNormalization")
def batch_normalization(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 2, empty=0))
    spatial, trains = g.opset >= 9 or g.chance(), g.opset >= 14 and g.chance(0.3)
    sizes = x.shape[1:2] if spatial else x.shape[1:]
    inputs = [
        x,
        *(g.tensor(sizes) for _ in range(3)),
        g.given(abs(g.numbers(sizes)) + 0.5),
    ]
    settings = {
        "spatial": int(spatial),
        "training_mode": int(trains),
        "momentum": g.maybe(0.7),
    }
    return g.several(name, 3 if trains else 1, *inputs, epsilon=0.1, **settings)


@makes("LayerNormalization")
def layer_normalization(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1, empty=0))
    axis = axes(g, x.rank)[0]
    scale, bias = g.tensor(x.shape[axis:]), g.maybe(g.tensor(x.shape[axis:]))
    return g.several(
        name, g.randint(1, 3), x, scale, bias, axis=axis, epsilon=g.maybe(0.1)
    )


@makes("AveragePool Conv GlobalAveragePool GlobalMaxPool MaxPool")
def sliding(g: Graph, name: str) -> list[Value]:
    space = [g.randint(1, 9) for _ in range(g.randint(1, 3))]
    x = g.tensor([g.choice([0, 1, 1, 1, 2, 2, 3]), g.randint(1, 6), *space])
    return (
        [convolve(g, x, g.randint(1, 6))]
        if name == "Conv"
        else pool(g, name, x, g.randint(1, 2))
    )
