"""Runs the PTX that chapter 16 makes, for `libcuda.c`. It knows only the instructions found there.

It faults where a GPU would, at an access that is misaligned or outside a buffer. Shared memory starts
out as NaNs, and an asynchronous copy lands only when it is waited for. It cannot find a race.

usage: simulator.py DESCRIPTOR_OF_MEMORY_FILE
"""

import mmap
import re
import sys
from dataclasses import dataclass, field

import numpy as np
import ptx_warps
from ptx_arithmetic import Array, bits_of, compute, dtype_of, typed

GROUPS_AT_ONCE = 256
ALIGNMENT = 256


@dataclass
class Instruction:
    guard: str | None
    words: list[str]
    operands: list[list[str]]


@dataclass
class Kernel:
    parameters: list[str]
    shared: dict[str, range] = field(default_factory=dict)
    labels: dict[str, int] = field(default_factory=dict)
    code: list[Instruction] = field(default_factory=list)


def parse(header: str, body: str) -> Kernel:
    kernel, end = Kernel(re.findall(r"\w+_param_\d+", header)), 0
    for alignment, name, size in re.findall(
        r"\.shared \.align (\d+) \.b8 (\w+)\[(\d+)\]", body
    ):
        # No more aligned than it asks to be.
        start = (end // ALIGNMENT + 1) * ALIGNMENT + int(alignment)
        end = start + int(size)
        kernel.shared[name] = range(start, end)
    statement = r"^(\$\w+):|^\t(?:@(!?%\w+) )?([a-z][\w.]*)([^;]*);"
    for label, guard, name, rest in re.findall(statement, body, re.MULTILINE):
        if label:
            kernel.labels[label] = len(kernel.code)
        else:
            operands = re.findall(r"\{[^}]*\}|[^\s,]+", rest)
            parts = [re.findall(r"[^\s,{}\[\]]+", operand) for operand in operands]
            kernel.code.append(Instruction(guard or None, name.split("."), parts))
    return kernel


class Memory:
    def __init__(self, data: Array, pieces: list[range]) -> None:
        self.data = data
        bounds = sorted((piece.start, piece.stop) for piece in [range(0), *pieces])
        self.starts, self.ends = np.array(bounds).T

    def places(self, addresses: Array, size: int) -> Array:
        addresses = addresses.astype(np.int64)
        piece = np.searchsorted(self.starts, addresses, "right") - 1
        assert (addresses % size == 0).all(), "misaligned address"
        assert (piece > 0).all() and (addresses + size <= self.ends[piece]).all(), (
            "illegal address"
        )
        return np.asarray(addresses[:, None] + np.arange(size))


class Launch:
    """Some workgroups, in step. The threads that are furthest behind go first."""

    def __init__(
        self, kernel: Kernel, memory: Memory, places: dict[str, Array]
    ) -> None:
        self.kernel, self.memory, self.registers = kernel, memory, places
        self.count = len(places["%tid.x"])
        self.active = np.arange(self.count)
        room = max((piece.stop for piece in kernel.shared.values()), default=0)
        group = np.cumsum(places["%tid.x"] == 0) - 1
        self.shared = Memory(
            np.full(room * (group[-1] + 1), 255, np.uint8), [*kernel.shared.values()]
        )
        self.shared_start = room * group
        self.begun: list[tuple[Array, Array]] = []
        self.committed: list[tuple[Array, Array]] = []

    def run(self) -> None:
        code, joins = self.kernel.code, set(self.kernel.labels.values())
        ahead, waiting = np.zeros(self.count, np.int64), np.zeros(self.count, bool)
        while (alive := ahead < len(code)).any():
            if waiting[alive].all():
                waiting[:] = False
            at = ahead[alive & ~waiting].min()
            here = np.flatnonzero((ahead == at) & ~waiting)
            while self.step(code[at], here) and at + 1 not in joins:
                at += 1
                # A warp's lanes wait for each other before an instruction that they run together.
                if code[at].words[0] == "ldmatrix" and len(here) < alive.sum():
                    ahead[here], waiting[here] = at, True
                    break
            else:
                ahead[here] = at + 1
                match code[at].words[0]:
                    case "bra":
                        ahead[self.active] = self.kernel.labels[code[at].operands[0][0]]
                    case "ret":
                        ahead[self.active] = len(code)
                    case "bar":
                        waiting[here] = True

    def step(self, instruction: Instruction, threads: Array) -> bool:
        """Runs an instruction, unless it decides where threads go next."""
        self.active = threads
        if guard := instruction.guard:
            holds = typed(self.read(guard.lstrip("!")), "pred")
            self.active = threads[holds != guard.startswith("!")]
        if instruction.words[0] in ("bra", "ret", "bar"):
            return False
        self.execute(instruction.words, instruction.operands)
        return True

    def execute(self, words: list[str], operands: list[list[str]]) -> None:
        match words:
            case ["ld", "param", *_]:
                self.write(
                    operands[0], [bits_of(typed(self.read(operands[1][0]), words[-1]))]
                )
            case ["ld", space, *_]:
                dtype = dtype_of(words[-1])
                data, places = self.locate(
                    space, operands[1][0], dtype.itemsize * len(operands[0])
                )
                self.write(
                    operands[0],
                    [bits_of(lane) for lane in data[places].view(dtype).T.copy()],
                )
            case ["st", space, *_]:
                lanes = np.stack(
                    [typed(self.read(name), words[-1]) for name in operands[1]], 1
                )
                data, places = self.locate(
                    space, operands[0][0], lanes.itemsize * len(operands[1])
                )
                data[places] = lanes.view(np.uint8)
            case ["cp", "async", *_]:
                self.copy(words[2], operands)
            case ["ldmatrix", *_]:
                data, places = self.locate("shared", operands[1][0], 16)
                rows = data[places].view(np.uint16).reshape(-1, 4, 8, 8)
                dealt = [
                    ptx_warps.deal_matrix(rows[:, n], "trans" in words)
                    for n in range(4)
                ]
                self.write(operands[0], dealt)
            case ["mma", *_]:
                a, b, c = (
                    [self.read(name).reshape(-1, 32) for name in it]
                    for it in operands[1:]
                )
                self.write(operands[0], ptx_warps.multiply(words[-2], a, b, c))
            case ["mov", kind] if len(operands[0]) > 1:
                whole, half = self.read(operands[1][0]), int(kind[1:]) // 2
                self.write(operands[0], [whole, whole >> half])
            case ["mov", kind] if len(operands[1]) > 1:
                half = int(kind[1:]) // 2
                lower, upper = (self.read(name) % (1 << half) for name in operands[1])
                self.write(operands[0], [upper << half | lower])
            case _:
                self.write(
                    operands[0],
                    [compute(words, [self.read(it[0]) for it in operands[1:]])],
                )

    def copy(self, step: str, operands: list[list[str]]) -> None:
        if step == "commit_group":
            self.committed, self.begun = self.committed + self.begun, []
        elif step == "wait_group":
            assert operands == [["0"]]
            while self.committed:
                places, data = self.committed.pop(0)
                self.shared.data[places] = data
        else:
            size, wanted = int(operands[2][0]), typed(self.read(operands[3][0]), "u32")
            _, to = self.locate("shared", operands[0][0], size)
            data, places = self.locate("global", operands[1][0], size)
            self.shared.data[to] = 255
            self.begun.append((to, data[places] * (np.arange(size) < wanted[:, None])))

    def locate(self, space: str, address: str, size: int) -> tuple[Array, Array]:
        parts = np.array([self.read(part) for part in address.split("+")])
        addresses = np.asarray(parts.sum(0))
        if space == "global":
            return self.memory.data, self.memory.places(addresses, size)
        return self.shared.data, self.shared.places(
            addresses, size
        ) + self.shared_start[self.active, None]

    def read(self, name: str) -> Array:
        if name in self.registers:
            return np.asarray(self.registers[name][self.active])
        if name in self.kernel.shared:
            number = self.kernel.shared[name].start
        elif name[0] == "%":
            number = -1
        else:
            number = int(re.sub("^0[fd]", "0x", name).rstrip("U"), 0)
        return np.full(len(self.active), number % (1 << 64), np.uint64)

    def write(self, names: list[str], values: list[Array]) -> None:
        for name, value in zip(names, values):
            if name not in self.registers:
                self.registers[name] = np.zeros(self.count, np.uint64)
            self.registers[name][self.active] = value.ravel()


def launch(
    kernel: Kernel, memory: Memory, across: int, down: int, threads: int, *words: int
) -> None:
    for first in range(0, across * down, GROUPS_AT_ONCE):
        end = min(first + GROUPS_AT_ONCE, across * down)
        group, thread = np.divmod(
            np.arange(first * threads, end * threads, dtype=np.uint64), threads
        )
        places = {
            "%tid.x": thread,
            "%ctaid.x": group % across,
            "%ctaid.y": group // across,
        }
        for name, word in zip(kernel.parameters, words, strict=True):
            places[name] = np.full(len(thread), word, np.uint64)
        Launch(kernel, memory, places).run()


def serve(data: Array) -> None:
    kernels: dict[str, Kernel] = {}
    buffers: dict[int, range] = {}
    while line := sys.stdin.readline():
        request, subject, *rest = line.split()
        answer = 0
        if request == "allocate":
            start = ALIGNMENT + max(
                (piece.stop for piece in buffers.values()), default=0
            )
            if start + int(subject) <= len(data):
                answer, buffers[start] = start, range(start, start + int(subject))
        elif request == "free":
            del buffers[int(subject)]
        elif request == "load":
            entry = r"\.entry (\w+)\((.*?)\)(.*?)^}"
            found = re.findall(
                entry, sys.stdin.read(int(subject)), re.DOTALL | re.MULTILINE
            )
            answer = len(kernels) + 1
            for name, header, body in found:
                kernels[f"{answer}.{name}"] = parse(header, body)
        elif request == "parameters":
            answer = len(kernels[subject].parameters)
        else:
            launch(kernels[subject], Memory(data, [*buffers.values()]), *map(int, rest))
        print(answer, flush=True)


if __name__ == "__main__":
    np.seterr(all="ignore")
    serve(np.frombuffer(mmap.mmap(int(sys.argv[1]), 0), np.uint8))
