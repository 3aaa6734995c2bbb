"""Writes an ONNX model from the text of its graph: GRAPH FILE."""

import sys

import onnx
from onnx import parser

if __name__ == "__main__":
    graph, path = sys.argv[1:]
    onnx.save(
        parser.parse_model(f'<ir_version: 10, opset_import: ["": 20]> model {graph}'),
        path,
    )
