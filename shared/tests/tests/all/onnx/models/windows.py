"""Convolutions and poolings that fit their input."""

import math
from typing import Any

from graph import Graph, Shape, Value


def window(g: Graph, x: Value, dilates: bool) -> dict[str, Any]:
    """The attributes of a window that fits."""
    mode = g.choice([None] * 7 + ["VALID", "SAME_UPPER", "SAME_LOWER"])
    largest, is_padded = g.choice([1, 2, 3, 3, 3, 5]), mode is None and g.chance(0.6)
    dilates = dilates and mode in (None, "VALID") and g.chance(0.25)
    stride, rows = g.choice([1, 1, 1, 2, 2, 3]), []
    for length in x.shape[2:]:
        size = largest if g.chance(0.8) else g.randint(1, 4)
        dilation = g.randint(1, 3) if dilates else 1
        pads = [
            is_padded * (size // 2 if g.chance(0.8) else g.randrange(size))
            for _ in range(2)
        ]
        if (size - 1) * dilation >= length + sum(pads) or dilation > length:
            size, dilation, pads = 1, 1, [0, 0]
        step = stride if g.chance(0.8) else g.randint(1, 3)
        rows.append((size, min(step, size) if mode else step, dilation, *pads))
    sizes, strides, dilations, before, after = map(list, zip(*rows))
    return {
        "kernel_shape": sizes,
        "strides": strides,
        "dilations": dilations if dilates else None,
        "pads": before + after if is_padded else None,
        "auto_pad": mode,
    }


def convolve(g: Graph, x: Value, outputs: int, **settings: Any) -> Value:
    """With about so many outputs, in one group, several, or one for each channel."""
    channels, settings = x.shape[1], settings or window(g, x, dilates=True)
    groups = g.choice([1, 1, 1, channels, math.gcd(channels, g.choice([2, 3, 4]))])
    outputs = max(outputs // groups, 1) * groups
    filters = weights(
        g, [outputs, channels // groups, *settings["kernel_shape"]], axis=0
    )
    bias = g.given(g.numbers([outputs])) if g.chance() else None
    return g.op("Conv", x, filters, bias, group=groups, **settings)


def pool(g: Graph, name: str, x: Value, count: int = 1) -> list[Value]:
    settings = window(g, x, dilates="dilations" in g.schema(name).attributes)
    settings |= g.flags("ceil_mode count_include_pad storage_order")
    # Here ONNX Runtime departs from ONNX's own cases and formulas.
    if settings["auto_pad"] or (
        settings["dilations"] and settings["count_include_pad"]
    ):
        settings["ceil_mode"] = None
    return g.several(name, count, x, **settings)


def weights(g: Graph, sizes: Shape, axis: int) -> Value:
    """They keep the size of their input's numbers. `axis` is that of the outputs."""
    return g.given(g.numbers(sizes) / math.sqrt(math.prod(sizes) / sizes[axis]))
