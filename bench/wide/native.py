"""The statements of Cayley and Eigen, through the C functions of module.cpp."""

import ctypes
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FAMILIES = ("entrywise", "rearranging", "reducing", "products", "solvers", "decompositions", "transfers")
# With NumPy's name for each.
TYPES = {"float": "<f4", "double": "<f8", "cfloat": "<c8", "cdouble": "<c16"}
Triple = ctypes.c_int64 * 3


class Array(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("shape", Triple), ("strides", Triple))


@dataclass(frozen=True)
class Memory:
    """What NumPy, or PyTorch on a GPU, can take without a copy. One page has two dimensions, and more have three."""

    array: Array
    type: str

    @property
    def __array_interface__(self) -> dict[str, Any]:
        first = 1 if self.array.shape[0] == 1 else 0
        return {
            "version": 3,
            "typestr": TYPES[self.type],
            "data": (self.array.data, False),
            "shape": tuple(self.array.shape[first:]),
            "strides": tuple(stride * int(TYPES[self.type][2:]) for stride in self.array.strides[first:]),
        }

    __cuda_array_interface__ = __array_interface__


class Native:
    def __init__(self, path: Path) -> None:
        self.module = ctypes.CDLL(str(path.resolve()))
        self.device = self.text("device_name")
        self.type = ""

    def text(self, name: str, *arguments: Any) -> str:
        function = getattr(self.module, name)
        function.restype = ctypes.c_char_p
        return str((function(*arguments) or b"").decode())

    def call(self, name: str, *arguments: Any) -> None:
        if error := self.text(name, *arguments):
            raise RuntimeError(error)

    def open(self, family: str, type_name: str, size: str) -> list[str]:
        """Makes the operands, and gives the names of the family's statements."""
        rows, cols, pages = (*map(int, size.removesuffix(":block").split("x")), 0, 0)[:3]
        shape = Triple(rows, cols or rows, pages or 1)
        self.call("open_case", FAMILIES.index(family), list(TYPES).index(type_name), shape, size.endswith(":block"))
        self.type = type_name
        return self.text("statement_names").split()

    def operand(self, name: str) -> Memory:
        array = Array()
        self.call("get_operand", name.encode(), ctypes.byref(array))
        return Memory(array, self.type)

    def choose(self, name: str) -> bool:
        """Whether Eigen has that statement too."""
        has_eigen = ctypes.c_bool()
        self.call("choose", name.encode(), ctypes.byref(has_eigen))
        return has_eigen.value

    def result(self, is_eigen: bool = False) -> Memory:
        """Valid until the next one."""
        array = Array()
        self.call("get_result", is_eigen, ctypes.byref(array))
        return Memory(array, "cdouble")

    def seconds(self, calls: int, is_eigen: bool = False) -> float:
        seconds = ctypes.c_double()
        self.call("time_calls", is_eigen, calls, ctypes.byref(seconds))
        return seconds.value
