"""One use of each operator that the importer composes of several ops."""

import numpy as np
from graph import TYPES, Graph, Invalid, Value
from onnx import helper
from operators import axes, makes, part_of, shape


@makes("Celu")
def celu(g: Graph, name: str) -> list[Value]:
    return [g.op(name, g.tensor(shape(g)), alpha=g.maybe(g.uniform(0.1, 2)))]


@makes("Mean")
def mean(g: Graph, name: str) -> list[Value]:
    whole = shape(g)
    return [g.op(name, *(g.tensor(whole) for _ in range(g.randint(1, 3))))]


@makes("Mod")
def modulo(g: Graph, name: str) -> list[Value]:
    whole = shape(g)
    x, y = (g.numbers(part_of(g, whole)) for _ in range(2))
    y[y == 0] = 3
    return [g.op(name, g.given(x), g.given(y), **g.flags("fmod"))]


@makes("CastLike")
def cast_like(g: Graph, name: str) -> list[Value]:
    x = g.given(abs(g.numbers(shape(g), "f4")))
    return [g.op(name, x, g.tensor([2], g.choice(list(TYPES.values()))))]


@makes("ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceProd ReduceSumSquare")
def reduction(g: Graph, name: str) -> list[Value]:
    x = g.numbers(shape(g, 1, empty=0))
    if x.dtype.kind != "f" and ("Log" in name or name == "ReduceProd" and x.size > 9):
        raise Invalid  # ONNX Runtime rounds each term, and multiplies integers as floats.
    if x.dtype == "u4" and name == "ReduceSumSquare":
        raise Invalid  # ONNX Runtime lacks it, and ONNX's evaluator gives another type.
    x = abs(x) + 1 if name == "ReduceLogSum" else x
    return [
        g.op(name, g.given(x), axes=g.maybe(axes(g, x.ndim)), **g.flags("keepdims"))
    ]


@makes("CumSum")
def running_sum(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1))
    axis = g.given(np.asarray(axes(g, x.rank)[0]))
    return [g.op(name, x, axis, **g.flags("exclusive reverse"))]


@makes("Hardmax LpNormalization")
def along_an_axis(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1, empty=0))
    return [g.op(name, x, axis=axes(g, x.rank)[0], p=g.maybe(1))]


@makes("Tile")
def tile(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1))
    return [g.op(name, x, repeats=[g.choice([0, 1, 1, 1, 2, 2, 3]) for _ in x.shape])]


@makes("DepthToSpace SpaceToDepth")
def blocks(g: Graph, name: str) -> list[Value]:
    side = g.randint(1, 3)
    factors = [1, side * side, 1, 1] if name == "DepthToSpace" else [1, 1, side, side]
    x = g.tensor([g.randint(1, 3) * it for it in factors])
    return [g.op(name, x, blocksize=side, mode=g.maybe("CRD"))]


@makes("Trilu")
def trilu(g: Graph, name: str) -> list[Value]:
    k = g.maybe(g.given(np.asarray(g.randint(-6, 6))))
    return [g.op(name, g.tensor(shape(g, 2)), k, **g.flags("upper"))]


@makes("EyeLike")
def eye_like(g: Graph, name: str) -> list[Value]:
    dtype = g.maybe(helper.np_dtype_to_tensor_dtype(np.dtype("i8")))
    return [
        g.op(name, g.tensor(shape(g, 2, empty=0)[:2]), k=g.randint(-3, 3), dtype=dtype)
    ]


@makes("OneHot")
def one_hot(g: Graph, name: str) -> list[Value]:
    indices = g.tensor(shape(g, 1, empty=0), "i8")
    if g.opset < 11:
        raise Invalid  # Only since then does the standard say what a negative index is.
    depth, values = g.given(np.asarray([g.randint(1, 7)])), g.tensor([2], "f4")
    return [g.op(name, indices, depth, values, axis=axes(g, indices.rank + 1)[0])]


@makes("GatherElements")
def gather_elements(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1, empty=0))
    axis, wanted = axes(g, x.rank)[0], [g.randint(1, size) for size in x.shape]
    size, wanted[axis] = x.shape[axis], g.randint(1, 6)
    indices = g.numbers(wanted, g.choice(["i4", "i8"])) % (2 * size) - size
    return [g.op(name, x, g.given(indices), axis=axis)]


@makes("GatherND")
def gather_nd(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1, empty=0))
    batch = g.randrange(x.rank) if g.opset >= 12 else 0
    sizes = np.asarray(x.shape[batch : g.randint(batch + 1, x.rank)])
    wanted = [*x.shape[:batch], *shape(g, empty=0)[:2], len(sizes)]
    indices = g.numbers(wanted, "i8") % (2 * sizes) - sizes
    return [g.op(name, x, g.given(indices), batch_dims=batch)]


@makes("GroupNormalization InstanceNormalization LRN")
def channels(g: Graph, name: str) -> list[Value]:
    groups = g.randint(1, 3)
    x = g.tensor([g.randint(1, 2), groups * g.randint(1, 3), g.randint(2, 5), 3])
    if name == "LRN":
        return [
            g.op(name, x, size=g.choice([1, 3, 5, 9]), alpha=0.5, beta=g.maybe(0.4))
        ]
    count = groups if name == "GroupNormalization" and g.opset < 21 else x.shape[1]
    scale, bias = g.tensor([count]), g.tensor([count])
    return [g.op(name, x, scale, bias, num_groups=groups, epsilon=g.maybe(0.1))]


@makes("RMSNormalization")
def rms(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1, empty=0))
    axis = axes(g, x.rank)[0]
    return [g.op(name, x, g.tensor(x.shape[axis:]), axis=axis, epsilon=g.maybe(0.1))]


@makes("RotaryEmbedding")
def rotary(g: Graph, name: str) -> list[Value]:
    batch, tokens, heads, half = (g.randint(1, 3) for _ in range(4))
    width = 2 * half + g.choice([0, 2])
    x = g.tensor(
        g.choice([[batch, heads, tokens, width], [batch, tokens, heads * width]])
    )
    positions = g.maybe(g.given(g.numbers([batch, tokens], "i8") % 5))
    cos, sin = (
        g.tensor([5, half] if positions else [batch, tokens, half]) for _ in range(2)
    )
    settings = {"num_heads": heads, "rotary_embedding_dim": 2 * half}
    return [g.op(name, x, cos, sin, positions, **settings, **g.flags("interleaved"))]


@makes("Einsum")
def einsum(g: Graph, name: str) -> list[Value]:
    sizes = {letter: g.randint(1, 4) for letter in "Aabcd"}
    terms = [
        "".join(g.choices(list(sizes), k=g.randint(1, 3)))
        for _ in range(g.randint(1, 3))
    ]
    batch = g.choice([[], [], [2], [3, 2]])
    dots, used = "..." * bool(batch), sorted(set("".join(terms)))
    equation = ", ".join(dots + term for term in terms)
    if g.chance(0.7):
        equation += "->" + dots + "".join(g.sample(used, g.randint(0, len(used))))
    inputs = [g.tensor([*batch, *map(sizes.__getitem__, term)]) for term in terms]
    result = g.op(name, *inputs, equation=equation)
    # ONNX Runtime gets some diagonals wrong, so numpy has the last word.
    exact = np.einsum(equation, *(it.array for it in inputs))
    return [Value(result.name, np.asarray(exact, result.array.dtype))]


@makes("ConvTranspose")
def conv_transpose(g: Graph, name: str) -> list[Value]:
    rank, groups, inputs, outputs = (g.randint(1, 3) for _ in range(4))

    def each(low: int, high: int, count: int = rank) -> list[int]:
        return [g.randint(low, high) for _ in range(count)]

    x = g.tensor([g.randint(1, 2), groups * inputs, *each(1, 5)])
    filters, strides = g.tensor([groups * inputs, outputs, *each(2, 3)]), each(1, 2)
    mode = g.choice([None, None, "VALID", "SAME_UPPER", "SAME_LOWER"])
    settings = {
        "auto_pad": mode,
        "pads": None if mode else g.maybe(each(0, 2, 2 * rank)),
        "output_padding": None
        if mode
        else g.maybe([g.randrange(it) for it in strides]),
        "dilations": g.maybe(each(1, 2)),
    }
    bias = g.maybe(g.tensor([groups * outputs]))
    return [g.op(name, x, filters, bias, group=groups, strides=strides, **settings)]


@makes("Resize Upsample")
def resize(g: Graph, name: str) -> list[Value]:
    x = g.tensor(
        [g.randint(1, 2), g.randint(1, 2), g.randint(3, 7), g.randint(3, 7)], "f4"
    )
    factors = [1, 1.5, 2, 3] + [0.5, 0.7] * (name == "Resize")
    scales = np.asarray([1, 1, *g.choices(factors, k=2)], "f4")
    mode = g.choice(["nearest", "linear", "cubic"][: 2 if g.opset < 11 else 3])
    if g.opset < 9:
        return [g.op(name, x, scales=scales.tolist(), mode=mode)]
    if g.opset < 11:
        return [g.op(name, x, g.given(scales), mode=mode)]
    transforms = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
    settings = {
        "coordinate_transformation_mode": g.choice(
            transforms + ["half_pixel_symmetric"] * (g.opset >= 19)
        ),
        "nearest_mode": g.choice([None, "round_prefer_ceil", "floor", "ceil"]),
        "cubic_coeff_a": g.maybe(-0.5),
        "exclude_outside": g.maybe(1) if mode == "cubic" else None,
    }
    nothing = g.constant(np.zeros(0, "f4")) if g.opset < 13 else None
    sizes = g.given(np.asarray([*x.shape[:2], g.randint(2, 12), g.randint(2, 12)]))
    by: list[Value | None] = [g.given(scales)] if g.chance() else [nothing, sizes]
    return [g.op(name, x, nothing, *by, mode=mode, **settings)]
