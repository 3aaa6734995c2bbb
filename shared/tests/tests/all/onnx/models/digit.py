"""Writes a case for the book's LeNet and its digit, with the output that ONNX Runtime gives.

usage: digit.py EXAMPLES_FOLDER FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from graph import save_tensors

examples, cases = map(Path, sys.argv[1:])
model, digit = examples / "onnx/lenet.onnx", np.load(examples / "lenet/digit.npy")
session = onnxruntime.InferenceSession(model)
(port,) = session.get_inputs()
save_tensors(cases / "lenet", [digit], session.run(None, {port.name: digit}))
(cases / "lenet/model.onnx").symlink_to(model.resolve())
