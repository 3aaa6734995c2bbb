"""The instructions of PTX that make one number of others, for many threads at once.

A register is an array of uint64, with a number's bits at the lower end.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

RELATIONS = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}
ROUNDINGS = {"rmi": np.floor, "rpi": np.ceil, "rni": np.rint, "rzi": np.trunc}
PLAIN: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "add": np.add,
    "and": np.bitwise_and,
    "copysign": lambda sign, size: np.copysign(size, sign),
    "cvta": lambda x: x,
    "mad": lambda x, y, z: x * y + z,
    "mov": lambda x: x,
    "mul": np.multiply,
    "neg": np.negative,
    "not": np.invert,
    "or": np.bitwise_or,
    "rcp": np.reciprocal,
    "sqrt": np.sqrt,
    "sub": np.subtract,
    "xor": np.bitwise_xor,
}


def dtype_of(name: str) -> np.dtype[Any]:
    if name == "pred":
        return np.dtype(bool)
    return np.dtype({"s": "i", "f": "f"}.get(name[0], "u") + str(int(name[1:]) // 8))


def typed(bits: Array, name: str) -> Array:
    dtype = dtype_of(name)
    return (
        (bits & 1 == 1)
        if name == "pred"
        else bits.astype(f"u{dtype.itemsize}").view(dtype)
    )


def bits_of(numbers: Array) -> Array:
    """An integer with a sign fills a wider register with that."""
    if numbers.dtype.kind == "f":
        numbers = numbers.view(f"u{numbers.itemsize}")
    return numbers.astype(np.uint64)


def compute(words: list[str], operands: list[Array]) -> Array:
    name, kind = words[0], words[-1]
    if name == "cvt":
        return convert(words, operands)
    if name == "selp":
        return np.where(operands[2] & 1, operands[0], operands[1])
    if name in ("shl", "shr", "bfe"):
        return bits_of(shift(name, typed(operands[0], kind), *operands[1:]))
    numbers = [typed(operand, kind) for operand in operands]
    if "wide" in words:
        wide = f"{kind[0]}{2 * int(kind[1:])}"
        factors = [number.astype(dtype_of(wide)) for number in numbers[:2]]
        numbers = factors + [typed(operand, wide) for operand in operands[2:]]
    return bits_of(np.asarray(apply(words, *numbers)))


def apply(words: list[str], x: Array, *rest: Array) -> Any:
    name, is_float = words[0], x.dtype.kind == "f"
    if name == "setp":
        return compare(words[1], x, rest[0])
    if name == "fma":
        return (x.astype(np.longdouble) * rest[0] + rest[1]).astype(x.dtype)
    if name in ("min", "max"):
        return getattr(np, f"{name}imum" if "NaN" in words else f"f{name}")(x, rest[0])
    if name == "mul" and "hi" in words:
        return (x.astype(object) * rest[0].astype(object) >> 8 * x.itemsize).astype(
            x.dtype
        )
    if name == "div":
        return x / rest[0] if is_float else (x - np.fmod(x, rest[0])) // rest[0]
    return np.fmod(x, rest[0]) if name == "rem" else PLAIN[name](x, *rest)


def compare(relation: str, x: Array, y: Array) -> Any:
    unordered = np.isnan(x) | np.isnan(y)
    if relation in ("nan", "num"):
        return unordered == (relation == "nan")
    return np.where(unordered, relation[2:] == "u", RELATIONS[relation[:2]](x, y))


def shift(name: str, x: Array, by: Array, length: Array | None = None) -> Any:
    """numpy, like PTX, takes a shift by too many places for one by all of them."""
    by = np.minimum(typed(by, "u32"), 8 * x.itemsize).astype(x.dtype)
    if length is None:
        return x << by if name == "shl" else x >> by
    spare = (8 * x.itemsize - length).astype(x.dtype)
    return x >> by << spare >> spare


def convert(words: list[str], operands: list[Array]) -> Array:
    to, numbers = words[-2], [typed(operand, words[-1]) for operand in operands]
    if to == "f16x2":
        upper, lower = (bits_of(number.astype(np.float16)) for number in numbers)
        return np.asarray(upper << 16 | lower)
    rounded = ROUNDINGS[words[1]](numbers[0]) if words[1] in ROUNDINGS else numbers[0]
    return bits_of(rounded.astype(dtype_of(to)))
