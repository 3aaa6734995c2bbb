"""Writes ONNX's own cases for the supported operators, and prints their tolerances.

usage: official.py OPERATORS.md FOLDER
"""

import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from graph import Array, save_tensors
from onnx.backend.test.case.node import collect_testcases

NAMES = "BOOL INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64 FLOAT16 FLOAT DOUBLE"
TYPES = {onnx.TensorProto.DataType.Value(name) for name in NAMES.split()}


def nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from nodes(attribute.g)


def is_supported(model: onnx.ModelProto, operators: set[str]) -> bool:
    graph = model.graph
    ports = [*graph.input, *graph.output]
    return all(node.op_type in operators for node in nodes(graph)) and all(
        port.type.tensor_type.elem_type in TYPES for port in ports
    )


def array(x: object) -> Array:
    if isinstance(x, onnx.TensorProto):
        return onnx.numpy_helper.to_array(x)
    return np.asarray(x)


reference, folder = map(Path, sys.argv[1:])
operators = set(re.findall(r"\b[A-Z]\w+", reference.read_text()))
with warnings.catch_warnings(action="ignore"):
    cases = collect_testcases()
print("name", "rtol", "atol", sep="\t")
for case in cases:
    if case.name.startswith("test_training_dropout") and "zero_ratio" not in case.name:
        continue  # It expects numpy's random numbers.
    if case.model and case.data_sets and is_supported(case.model, operators):
        inputs, outputs = ([array(x) for x in xs] for xs in case.data_sets[0])
        save_tensors(folder / case.name, inputs, outputs)
        onnx.save(case.model, folder / case.name / "model.onnx")
        print(case.name, case.rtol, case.atol, sep="\t")
