"""ONNX Runtime with all of its optimizations: [THREADS]. A task is a model's path."""

import sys

import onnxruntime  # type: ignore[import-untyped]
from serve import Array, Call, serve


def prepare(model: str, inputs: list[Array]) -> Call:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    options.inter_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    feed = {port.name: x for port, x in zip(session.get_inputs(), inputs, strict=True)}

    # Once both sides are bound to arrays, a call converts and allocates none.
    binding = session.io_binding()
    for name, x in feed.items():
        binding.bind_cpu_input(name, x)
    results: list[Array] = session.run(None, feed)
    for port, y in zip(session.get_outputs(), results, strict=True):
        y.fill(0)
        binding.bind_output(port.name, "cpu", 0, y.dtype, y.shape, y.ctypes.data)

    def call() -> list[Array]:
        session.run_with_iobinding(binding)
        return results

    return call


if __name__ == "__main__":
    serve(f"ONNX Runtime {onnxruntime.__version__}", prepare)
