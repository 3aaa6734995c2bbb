"""The Python side of a race, which `src/peer.rs` starts once and then talks to.

Each line of standard input is a request in JSON, and gets one line in reply:

    {"task": T, "inputs": [FILE...], "folder": F}   ->   [FILE...], the results of one call
    {"calls": N}                                    ->   the seconds that N more calls took

The first line that is written describes the peer.
"""

import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Call = Callable[[], Sequence[Array]]


def serve(description: str, prepare: Callable[[str, list[Array]], Call]) -> None:
    """Answers requests until standard input ends. `prepare` is not timed."""
    reply(description)
    call: Call = list
    for line in sys.stdin:
        request = json.loads(line)
        if "task" in request:
            inputs = [np.load(file) for file in request["inputs"]]
            call = prepare(request["task"], inputs)
            reply(save(call(), Path(request["folder"])))
        else:
            start = time.perf_counter()
            for _ in range(request["calls"]):
                call()
            reply(time.perf_counter() - start)


def save(results: Sequence[Array], folder: Path) -> list[str]:
    files = [str(folder / f"output_{i}.npy") for i in range(len(results))]
    for file, result in zip(files, results):
        np.save(file, np.asarray(result, order="C"))
    return files


def reply(answer: object) -> None:
    print(json.dumps(answer), flush=True)
