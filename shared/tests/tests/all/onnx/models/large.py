"""Writes cases for ResNet-18 and MiniLM, with the outputs that ONNX Runtime gives.

usage: large.py MODELS_FOLDER FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from graph import Array, save_tensors

dice = np.random.default_rng(0)


def write(folder: Path, model: Path, given: dict[str, Array]) -> None:
    session = onnxruntime.InferenceSession(model)
    inputs = {
        port.name: given.get(port.name, given["*"]) for port in session.get_inputs()
    }
    save_tensors(folder, list(inputs.values()), session.run(None, inputs))
    (folder / "model.onnx").symlink_to(model.resolve())


def sentences(lengths: list[int], tokens: int) -> dict[str, Array]:
    mask = (np.arange(tokens) < np.array(lengths)[:, None]).astype("i8")
    words = dice.integers(1000, 30000, mask.shape) * mask
    return {"input_ids": words, "attention_mask": mask, "*": 0 * mask}


models, cases = map(Path, sys.argv[1:])
image = dice.normal(size=[1, 3, 224, 224]).astype("f4")
write(cases / "resnet18", models / "resnet18.onnx", {"*": image})
write(cases / "minilm-1", models / "minilm.onnx", sentences([100], 128))
write(cases / "minilm-3", models / "minilm.onnx", sentences([37, 5, 22], 37))
