"""One use of each operator that becomes a loop."""

import numpy as np
from graph import Array, Graph, Invalid, Value
from operators import axes, makes, shape

# How many numbers each takes.
ACTIVATIONS = {"Affine": 2, "HardSigmoid": 2, "ScaledTanh": 2, "Elu": 1, "LeakyRelu": 1}
ACTIVATIONS |= {"Relu": 0, "Sigmoid": 0, "Softplus": 0, "Softsign": 0, "Tanh": 0}
GATES_AND_ACTIVATIONS = {"RNN": (1, 1), "GRU": (3, 2), "LSTM": (4, 3)}


@makes("GRU LSTM RNN")
def recurrent(g: Graph, name: str) -> list[Value]:
    length, batch, width, hidden = (g.choice([1, 2, 3, 5]) for _ in range(4))
    direction = g.choice([None, "forward", "reverse", "bidirectional"])
    count = 2 if direction == "bidirectional" else 1
    gates, functions = GATES_AND_ACTIVATIONS[name]

    def floats(*sizes: int) -> Value:
        return g.given(g.numbers(sizes, "f4") / 4)

    lengths = np.asarray([g.randint(1, length) for _ in range(batch)], "i4")
    inputs = [
        floats(length, batch, width),
        floats(count, gates * hidden, width),
        floats(count, gates * hidden, hidden),
        g.maybe(floats(count, 2 * gates * hidden)),
        g.maybe(g.given(lengths)),
        g.maybe(floats(count, batch, hidden)),
    ]
    if name == "LSTM":
        inputs += [
            g.maybe(floats(count, batch, hidden)),
            g.maybe(floats(count, 3 * hidden)),
        ]

    settings = g.flags("input_forget linear_before_reset")
    if g.chance():
        # For an RNN, ONNX Runtime gives each function an alpha and a beta.
        names = [it for it, taken in ACTIVATIONS.items() if name != "RNN" or taken != 1]
        chosen = (
            g.choices(names, k=functions * count)
            if name != "RNN"
            else [g.choice(names)] * count
        )
        settings["activations"] = chosen
        for index, key in enumerate(["activation_alpha", "activation_beta"]):
            settings[key] = [
                g.uniform(0.1, 0.9) for it in chosen if ACTIVATIONS[it] > index
            ] or None
    return g.several(
        name,
        3,
        *inputs,
        hidden_size=hidden,
        direction=direction,
        clip=g.maybe(0.3),
        **settings,
    )


@makes("TopK")
def top(g: Graph, name: str) -> list[Value]:
    x = g.tensor(shape(g, 1, empty=0))
    axis = axes(g, x.rank)[0]
    k = g.randint(1, x.shape[axis])
    return g.several(name, 2, x, axis=axis, k=k, K=[k], **g.flags("largest"))


def reduction(g: Graph) -> str | None:
    if np.dtype(g.dtype).kind == "b" or g.opset < 16:
        return None
    return g.choice([None, "add", "mul"] + ["max", "min"] * (g.opset >= 18))


def places(g: Graph, size: int, count: int, may_repeat: bool) -> Array:
    """Indices of an axis, some of which count from its end."""
    if count > size and not may_repeat:
        raise Invalid
    chosen = (
        g.choices(range(size), k=count) if may_repeat else g.sample(range(size), count)
    )
    return np.asarray([it - size * g.chance(0.3) for it in chosen], "i8")


@makes("ScatterElements")
def scatter_elements(g: Graph, name: str) -> list[Value]:
    x, how = g.tensor(shape(g, 1, empty=0)), reduction(g)
    axis, wanted = axes(g, x.rank)[0], [g.randint(1, size) for size in x.shape]
    indices = np.apply_along_axis(
        lambda row: places(g, x.shape[axis], len(row), bool(how)),
        axis,
        np.zeros(wanted),
    )
    return [g.op(name, x, g.given(indices), g.tensor(wanted), axis=axis, reduction=how)]


@makes("ScatterND")
def scatter_slices(g: Graph, name: str) -> list[Value]:
    x, how = g.tensor(shape(g, 1, empty=0)), reduction(g)
    count, depth = g.randint(1, 4), g.randint(1, x.rank)
    columns = [places(g, x.shape[0], count, bool(how))]
    columns += [places(g, size, count, True) for size in x.shape[1:depth]]
    updates = g.tensor([count, *x.shape[depth:]])
    return [g.op(name, x, g.given(np.stack(columns, 1)), updates, reduction=how)]
