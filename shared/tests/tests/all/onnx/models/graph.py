"""A random ONNX graph that knows the value of each tensor, since it runs a node when it adds it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import DTypeLike, NDArray
from onnx import defs, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

Array = NDArray[Any]
Shape = Sequence[int]

TYPES = {
    "float": "f4",
    "double": "f8",
    "int32": "i4",
    "int64": "i8",
    "uint8": "u1",
    "int8": "i1",
    "int16": "i2",
    "uint16": "u2",
    "uint32": "u4",
    "uint64": "u8",
    "bool": "?",
}


class Invalid(Exception):
    """The dice have made a node that is not valid, or that has no agreed result."""


@dataclass(frozen=True, eq=False)
class Value:
    name: str
    array: Array

    @property
    def shape(self) -> list[int]:
        return list(self.array.shape)

    @property
    def rank(self) -> int:
        return self.array.ndim

    def port(self) -> onnx.ValueInfoProto:
        element = helper.np_dtype_to_tensor_dtype(self.array.dtype)
        return helper.make_tensor_value_info(self.name, element, self.shape)


class Graph(random.Random):
    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.opset = self.choice([7, 8, 9, 10, 11, 12, 13, 14, 17, 18, 19, 20, 22, 25])
        self.dtype: DTypeLike = "f4"
        self.share_of_constants = self.choice([0.0, 0.0, 0.3, 1.0])
        self.inputs: list[Value] = []
        self.constants: list[onnx.TensorProto] = []
        self.nodes: list[onnx.NodeProto] = []
        self.outputs: list[Value] = []

    def chance(self, probability: float = 0.5) -> bool:
        return self.random() < probability

    def maybe(self, value: Any) -> Any:
        return value if self.chance() else None

    def flags(self, names: str) -> dict[str, Any]:
        return {name: self.choice([None, 0, 1]) for name in names.split()}

    def types(self, operator: str) -> list[str]:
        """Those that the operator's first type parameter allows."""
        allowed = self.schema(operator).type_constraints[0].allowed_type_strs
        return [code for name, code in TYPES.items() if f"tensor({name})" in allowed]

    def schema(self, operator: str) -> defs.OpSchema:
        if not defs.has(operator, self.opset):
            raise Invalid
        return defs.get_schema(operator, self.opset)

    def numbers(self, shape: Shape, dtype: DTypeLike | None = None) -> Array:
        """Floats are multiples of 1/16, so that there are ties and zeros."""
        kind, dice = (
            np.dtype(dtype or self.dtype),
            np.random.default_rng(self.getrandbits(32)),
        )
        if kind.kind == "f":
            return np.asarray(np.round(dice.normal(size=shape) * 16) / 16, kind)
        low, high = {"b": (0, 2), "u": (0, 256), "i": (-9, 10)}[kind.kind]
        return np.asarray(dice.integers(low, high, size=shape), kind)

    def input(self, array: Array) -> Value:
        self.inputs.append(Value(f"x{len(self.inputs)}", np.asarray(array)))
        return self.inputs[-1]

    def constant(self, array: Array) -> Value:
        value = Value(f"c{len(self.constants)}", np.asarray(array))
        element = helper.np_dtype_to_tensor_dtype(value.array.dtype)
        if value.array.size < 100 and self.chance():
            tensor = helper.make_tensor(
                value.name, element, value.shape, value.array.ravel()
            )
        else:
            tensor = numpy_helper.from_array(value.array, value.name)
        self.constants.append(tensor)
        return value

    def given(self, array: Array) -> Value:
        """An input or a constant."""
        return (
            self.constant(array)
            if self.chance(self.share_of_constants)
            else self.input(array)
        )

    def tensor(self, shape: Shape, dtype: DTypeLike | None = None) -> Value:
        return self.given(self.numbers(shape, dtype))

    def scalar(self, number: float) -> Value:
        return self.constant(np.asarray(number, self.dtype))

    def op(self, operator: str, *inputs: Value | None, **settings: Any) -> Value:
        return self.several(operator, 1, *inputs, **settings)[0]

    def several(
        self, operator: str, count: int, *inputs: Value | None, **settings: Any
    ) -> list[Value]:
        """A setting becomes an attribute or an input, as the opset wants, or else is left out."""
        schema, operands = self.schema(operator), list(inputs)
        settings = {name: it for name, it in settings.items() if it is not None}
        for formal in schema.inputs[len(operands) :]:
            setting = settings.get(formal.name)
            dtype = "i8" if isinstance(setting, list) else self.dtype
            operands.append(
                None if setting is None else self.given(np.asarray(setting, dtype))
            )
        while operands and operands[-1] is None:
            operands.pop()

        names = [
            f"v{len(self.nodes)}_{index}"
            for index in range(min(count, schema.max_output))
        ]
        node = helper.make_node(
            operator, [it.name if it else "" for it in operands], names
        )
        for name in sorted(settings.keys() & schema.attributes.keys()):
            kind: Any = schema.attributes[name].type
            node.attribute.append(
                helper.make_attribute(name, settings[name], attr_type=kind.value)
            )
        results = self.evaluate(node, {it.name: it.array for it in operands if it})
        self.nodes.append(node)
        return [Value(name, np.asarray(array)) for name, array in zip(names, results)]

    def evaluate(self, node: onnx.NodeProto, inputs: dict[str, Array]) -> list[Array]:
        """By ONNX Runtime. Where that lacks a type, as floats or by ONNX's own evaluator."""
        ports = [Value(name, array).port() for name, array in inputs.items()]
        results = [helper.make_empty_tensor_value_info(name) for name in node.output]
        model = self.model(helper.make_graph([node], "node", ports, results))
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = (
            onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        )
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            session = onnxruntime.InferenceSession(model.SerializeToString(), options)
            return list(session.run(None, inputs))
        except Exception as error:
            if "NOT_IMPLEMENTED" not in str(error):
                raise Invalid from error
        if any(it.dtype == "f8" for it in inputs.values()):
            narrow = {name: recast(it, "f8", "f4") for name, it in inputs.items()}
            return [recast(it, "f4", "f8") for it in self.evaluate(node, narrow)]
        try:
            return [
                np.asarray(it) for it in ReferenceEvaluator(model).run(None, inputs)
            ]
        except Exception as error:
            raise Invalid from error

    def model(self, graph: onnx.GraphProto) -> onnx.ModelProto:
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def save(self, folder: Path) -> None:
        save_tensors(
            folder, [it.array for it in self.inputs], [it.array for it in self.outputs]
        )
        inputs, outputs = (
            [it.port() for it in self.inputs],
            [it.port() for it in self.outputs],
        )
        graph = helper.make_graph(
            self.nodes, folder.name, inputs, outputs, self.constants
        )
        onnx.save(self.model(graph), folder / "model.onnx")


def save_tensors(folder: Path, inputs: list[Array], outputs: list[Array]) -> None:
    """In the layout of ONNX's own test cases."""
    (folder / "test_data_set_0").mkdir(parents=True)
    for kind, arrays in ("input", inputs), ("output", outputs):
        for index, array in enumerate(arrays):
            path = folder / f"test_data_set_0/{kind}_{index}.pb"
            onnx.save_tensor(numpy_helper.from_array(array), path)


def recast(array: Array, old: str, new: str) -> Array:
    return array.astype(new) if array.dtype == old else array
