"""Calls the library made from add.mlir, with nothing but ctypes."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_float, c_int64


# ANCHOR: describe
class Matrix(ctypes.Structure):
    """The descriptor of a memref<?x?xf32>."""

    _fields_ = (
        ("allocated", POINTER(c_float)),
        ("aligned", POINTER(c_float)),
        ("offset", c_int64),
        ("sizes", c_int64 * 2),
        ("strides", c_int64 * 2),
    )


def describe(rows: list[list[float]]) -> Matrix:
    height, width = len(rows), len(rows[0])
    elements = (c_float * (height * width))(*(x for row in rows for x in row))
    return Matrix(elements, elements, 0, (height, width), (width, 1))
    # ANCHOR_END: describe


# ANCHOR: call
library = ctypes.CDLL("./libadd.so")
library.add_last_error.restype = c_char_p


def add(a: list[list[float]], b: list[list[float]]) -> list[list[float]]:
    result = Matrix()
    library._mlir_ciface_add(byref(result), byref(describe(a)), byref(describe(b)))
    if error := library.add_last_error():
        raise ValueError(error.decode())
    height, width = result.sizes
    rows = [result.aligned[i * width : (i + 1) * width] for i in range(height)]
    ctypes.CDLL(None).free(result.allocated)
    return rows
    # ANCHOR_END: call


print(add([[1, 2, 3], [4, 5, 6]], [[10, 20, 30], [40, 50, 60]]))
try:
    add([[1, 2]], [[1], [2]])
except ValueError as failure:
    print("failed:", failure)
