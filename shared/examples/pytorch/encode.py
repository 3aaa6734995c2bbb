"""Calls the module that was made of encoder.onnx, from the current folder."""

import sys

import numpy as np

sys.path.insert(0, ".")

# ANCHOR: call
import encoder  # type: ignore[import-not-found]

[vectors] = encoder.run(tokens=[[7, 42]])
print(vectors.shape)

saved = np.load("encoder.npz")
[vectors] = encoder.run(tokens=saved["tokens"])
print(vectors.shape, np.allclose(vectors, saved["vectors"], atol=1e-5))
# ANCHOR_END: call
