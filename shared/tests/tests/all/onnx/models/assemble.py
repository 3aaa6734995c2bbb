"""Turns graphs in ONNX's text syntax into .onnx files, without checking them.

Before its graph, a file may say `opset 11`, or for several `opset 11, "ai.onnx": 13`.

usage: assemble.py FILE...
"""

import sys
from pathlib import Path

from onnx import parser

for path in map(Path, sys.argv[1:]):
    prefix, bracket, rest = path.read_text().partition("(")
    opset = prefix.removeprefix("opset").strip() or 17
    model = parser.parse_model(
        f'<ir_version: 10, opset_import: ["": {opset}]> g {bracket}{rest}'
    )
    path.with_suffix(".onnx").write_bytes(model.SerializeToString())
