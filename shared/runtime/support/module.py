"""A function that Mountain Goat has compiled. Call `run`; `INPUTS` and `OUTPUTS` describe it."""

from __future__ import annotations

import ctypes
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Port(NamedTuple):
    """An input or an output. A size of None may be any."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int | None, ...]
    is_scalar: bool = False


def _arguments(
    ports: list[Port], arrays: tuple[ArrayLike, ...], named: dict[str, ArrayLike]
) -> list[tuple[Port, NDArray[Any]]]:
    names = [port.name for port in ports]
    if len(arrays) > len(ports):
        raise TypeError(f"the inputs are {names}, but {len(arrays)} were given")
    given = {names[index]: array for index, array in enumerate(arrays)}
    if unknown := sorted(named.keys() - set(names)):
        raise TypeError(f"there is no input {unknown[0]!r}; the inputs are {names}")
    if twice := sorted(named.keys() & given.keys()):
        raise TypeError(f"the input {twice[0]!r} was given twice")
    given.update(named)
    if missing := [name for name in names if name not in given]:
        raise TypeError(f"the inputs {missing} are missing")
    return [(port, _checked(port, given[port.name])) for port in ports]


def _checked(port: Port, value: ArrayLike) -> NDArray[Any]:
    """An array must have the port's type. Python's own numbers and lists are converted to it."""
    array, about = np.asarray(value), f"the input {port.name!r}"
    if type(value) in (bool, int, float, list, tuple):
        kinds = {"f": "iuf", "i": "iu", "u": "iu", "b": "b"}.get(port.dtype.kind, "")
        if array.dtype.kind in kinds or not array.size:
            with np.errstate(over="ignore"):
                exact, array = array, array.astype(port.dtype)
            lost = (
                np.isinf(array) != np.isinf(exact) if "f" in kinds else array != exact
            )
            if lost.any():
                raise ValueError(f"{about} has a number that {port.dtype} cannot hold")
    if not np.can_cast(array.dtype, port.dtype, "equiv"):
        raise TypeError(f"{about} must hold {port.dtype}, but holds {array.dtype}")
    if array.ndim != len(port.shape) or any(
        size not in (None, array.shape[axis]) for axis, size in enumerate(port.shape)
    ):
        raise ValueError(
            f"{about} must have the shape {port.shape}, but has {array.shape}"
        )
    return np.require(array, port.dtype, ["C_CONTIGUOUS", "ALIGNED"])


def _descriptor(array: NDArray[Any]) -> NDArray[np.uint64]:
    """The allocated and the aligned pointer, the offset, the sizes and the strides."""
    strides = [
        stride // array.itemsize if stride > 0 else 0 for stride in array.strides
    ]
    address = array.ctypes.data
    return np.array([address, address, 0, *array.shape, *strides], np.uint64)


class _Buffer:
    """Owns a result's memory. numpy keeps it for as long as any array views that memory."""

    free = ctypes.CDLL(None).free

    def __init__(self, port: Port, descriptor: list[int]) -> None:
        self.allocated = ctypes.c_void_p(descriptor[0])
        self.__array_interface__ = {
            "version": 3,
            "typestr": port.dtype.str,
            "data": (descriptor[1], False),
            "shape": tuple(descriptor[3 : 3 + len(port.shape)]),
        }

    def __del__(self) -> None:
        self.free(self.allocated)


def _result(port: Port, words: NDArray[np.uint64]) -> NDArray[Any]:
    if port.is_scalar:
        array = words.view(port.dtype)[:1].reshape(())
    else:
        array = np.asarray(_Buffer(port, words.tolist()))
    if port.dtype.kind == "b":
        # Compiled code defines only the lowest bit of a Boolean.
        array.view(np.uint8)[...] &= 1
    return array


class _Library:
    def __init__(self, path: Path, signature: str) -> None:
        # For a path that it has loaded before, the system would give the code of that time.
        with TemporaryDirectory() as folder:
            link = Path(folder, path.name)
            os.symlink(path.resolve(strict=True), link)
            library = ctypes.CDLL(str(link))
        library.entry_signature.restype = library.entry_packed.restype = ctypes.c_char_p
        library.entry_packed.argtypes = [ctypes.c_void_p]
        if library.entry_signature().decode() != signature:
            raise ImportError(f"{path} was made for another module")
        self.packed = library.entry_packed

    def call(
        self, arguments: list[tuple[Port, NDArray[Any]]], outputs: list[Port]
    ) -> list[NDArray[Any]]:
        given = [
            array if port.is_scalar else _descriptor(array) for port, array in arguments
        ]
        rooms = [np.zeros(3 + 2 * len(port.shape), np.uint64) for port in outputs]
        pointers = np.array([it.ctypes.data for it in given + rooms], np.uint64)
        # ctypes releases the global interpreter lock for the call.
        if error := self.packed(pointers.ctypes.data):
            raise RuntimeError(error.decode(errors="replace"))
        return [_result(port, rooms[index]) for index, port in enumerate(outputs)]
