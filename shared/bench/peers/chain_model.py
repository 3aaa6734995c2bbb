"""Writes an ONNX model that is a chain of links of five nodes: LINKS FILE."""

import sys

import onnx
from onnx import parser


def link(i: int) -> str:
    """The optimizer takes every node but the Gather."""
    return f"""
        a{i} = MatMul(v{i}, w)  b{i} = Gather(a{i}, order)  s{i} = Shape(b{i})
        c{i} = Reshape(b{i}, s{i})  v{i + 1} = Softmax(c{i})"""


if __name__ == "__main__":
    links, path = int(sys.argv[1]), sys.argv[2]
    text = f"""
        <ir_version: 10, opset_import: ["": 17]>
        chain (float[4, 8] v0, float[8, 8] w) => (float[4, 8] v{links})
        <int64[4] order = {{1, 0, 3, 2}}>
        {{ {"".join(map(link, range(links)))} }}"""
    onnx.save(parser.parse_model(text), path)
