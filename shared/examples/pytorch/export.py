"""Writes encoder.onnx, and what PyTorch gives for some sentences, into the current folder."""

import numpy as np
import torch  # type: ignore[import-not-found,unused-ignore]

torch.manual_seed(0)

# ANCHOR: export
model = torch.nn.Sequential(
    torch.nn.Embedding(100, 16),
    torch.nn.TransformerEncoderLayer(16, nhead=2, dim_feedforward=32, batch_first=True),
).eval()

program = torch.onnx.export(
    model,
    (torch.randint(100, (2, 5)),),
    input_names=["tokens"],
    output_names=["vectors"],
    dynamic_shapes=({0: "batch", 1: "length"},),
)
# ANCHOR_END: export

# The exporter notes the path of a source file on each node.
for node in program.model.graph:
    node.metadata_props.clear()
program.save("encoder.onnx")

tokens = torch.randint(100, (3, 11))
np.savez("encoder.npz", tokens=tokens, vectors=model(tokens).detach())
