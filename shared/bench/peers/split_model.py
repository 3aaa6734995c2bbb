"""Cuts an ONNX model of one input and one output in two: MODEL VALUE FIRST SECOND."""

import sys

import onnx
from onnx.utils import Extractor

if __name__ == "__main__":
    path, value, first, second = sys.argv[1:]
    model = onnx.shape_inference.infer_shapes(onnx.load(path))
    start, end = model.graph.input[0].name, model.graph.output[0].name
    onnx.save(Extractor(model).extract_model([start], [value]), first)
    onnx.save(Extractor(model).extract_model([value], [end]), second)
