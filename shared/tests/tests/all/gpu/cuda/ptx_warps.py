"""The instructions that a warp runs together, as the PTX manual lays them down.

Each array has a row for each warp, and a column for each of its 32 lanes.
"""

import numpy as np
from ptx_arithmetic import Array, bits_of, typed

LANE = np.arange(32)
GROUP, MEMBER = LANE // 4, LANE % 4


def deal_matrix(rows: Array, transposed: bool) -> Array:
    """`ldmatrix`: each lane gets two of the 8 by 8 elements, which have 16 bits."""
    matrix = (rows.swapaxes(1, 2) if transposed else rows).astype(np.uint64)
    return np.asarray(
        matrix[:, GROUP, 2 * MEMBER] | matrix[:, GROUP, 2 * MEMBER + 1] << 16
    )


def multiply(
    kind: str, left: list[Array], right: list[Array], sums: list[Array]
) -> list[Array]:
    """`mma.sync`, as `m16n8k16` on `f16` or as `m16n8k8` on `tf32`."""
    each, warps = 2 if kind == "f16" else 1, len(sums[0])
    a, b = np.zeros((warps, 16, 8 * each)), np.zeros((warps, 8 * each, 8))

    def element(register: Array, part: int) -> Array:
        if kind == "f16":
            return typed(register >> 16 * part, "f16")
        return typed(register >> 13 << 13, "f32")

    for part in range(each):
        term = each * MEMBER + part
        for number, register in enumerate(left):
            a[:, GROUP + 8 * (number % 2), term + 4 * each * (number // 2)] = element(
                register, part
            )
        for number, register in enumerate(right):
            b[:, term + 4 * each * number, GROUP] = element(register, part)
    product = a @ b
    added = [
        product[:, GROUP + 8 * (number // 2), 2 * MEMBER + number % 2]
        for number in range(4)
    ]
    return [
        bits_of((typed(old, "f32") + new).astype(np.float32))
        for old, new in zip(sums, added)
    ]
