"""Calls Python modules from `--dynamic` with many sizes, and compares them with ONNX Runtime.

Where that refuses the sizes, so must the module.

usage: resized.py NAME...
"""

import importlib
import itertools
import sys

import numpy as np
import onnxruntime  # type: ignore[import-untyped]

SIZES = [1, 2, 5, 19]

sys.path.insert(0, ".")
onnxruntime.set_default_logger_severity(4)
dice = np.random.default_rng(0)

for name in sys.argv[1:]:
    module = importlib.import_module(name)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_reuse = False
    options.graph_optimization_level = (
        onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    )
    session = onnxruntime.InferenceSession(f"{name}.onnx", options)
    ports = session.get_inputs()
    symbols = sorted({it for port in ports for it in port.shape if isinstance(it, str)})
    choices = [[0, *SIZES] if it == "past" else SIZES for it in symbols]
    agreed = 0
    for chosen in itertools.product(*choices):
        sizes = dict(zip(symbols, chosen, strict=True))
        shapes = {port: [sizes.get(it, it) for it in port.shape] for port in ports}
        inputs = {
            port.name: dice.integers(0, 2, shape)
            if "int64" in port.type
            else dice.normal(size=shape).astype("f4")
            for port, shape in shapes.items()
        }
        try:
            wanted = session.run(None, inputs)
        except Exception:  # noqa: BLE001 (its errors have no other class in common)
            wanted = None
        try:
            results = module.run(**inputs)
        except RuntimeError as error:
            if wanted is not None or "the node `" not in str(error):
                print(name, sizes, error)
            continue
        agree = wanted is not None and all(
            x.shape == y.shape and np.allclose(x, y, 1e-4, 1e-4)
            for x, y in zip(results, wanted, strict=True)
        )
        agreed += agree
        if not agree:
            print(name, sizes, "differs" if wanted else "is not refused")
    if agreed < 2:
        print(name, "agrees for fewer than two sizes")
