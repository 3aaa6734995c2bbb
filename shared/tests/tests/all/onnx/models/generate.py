"""Writes random models, with inputs and the outputs that ONNX Runtime gives for them.

usage: generate.py operators|networks|kernels FIRST_SEED..END FOLDER
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import composed  # noqa: F401 (It adds to MAKERS, as the next two do.)
import integers  # noqa: F401
import loops  # noqa: F401
import numpy as np
from graph import Graph, Invalid
from kernels import KERNELS
from networks import convolutional, tangle, transformer
from operators import MAKERS

NETWORKS = [convolutional, tangle, convolutional, transformer, convolutional]
ATTEMPTS = 200


def operator(g: Graph, seed: int) -> str:
    """Each operator has its turn. Its uses share a model, since each model takes time to compile."""
    name = sorted(MAKERS)[seed % len(MAKERS)]
    for _ in range(4):
        g.dtype = g.choice(g.types(name))
        with suppress(Invalid):
            g.outputs += MAKERS[name](g, name)
    return name


def network(g: Graph, seed: int) -> str:
    make = NETWORKS[seed % len(NETWORKS)]
    g.dtype = "f8" if g.chance(0.15) else "f4"
    g.share_of_constants = g.choice([0.0, 0.7, 1.0, 1.0, 1.0])
    g.outputs.append(make(g))
    return make.__name__


def kernel(g: Graph, seed: int) -> str:
    make = KERNELS[seed % len(KERNELS)]
    g.opset, g.share_of_constants = max(g.opset, 13), 1.0
    g.outputs.append(make(g))
    return make.__name__


def write(fill: Callable[[Graph, int], str], seed: int, folder: Path) -> None:
    for attempt in range(ATTEMPTS):
        g = Graph(f"{seed}.{attempt}")
        try:
            name = fill(g, seed)
        except Invalid:
            continue
        if g.outputs:
            return g.save(folder / f"{seed}-{name}")
    sys.exit(f"the seed {seed} gives no valid model")


if __name__ == "__main__":
    kind, seeds, folder = sys.argv[1:]
    np.seterr(all="ignore")
    for seed in range(*map(int, seeds.split(".."))):
        fill = {"operators": operator, "networks": network, "kernels": kernel}[kind]
        write(fill, seed, Path(folder))
