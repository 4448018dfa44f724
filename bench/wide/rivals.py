"""What Cayley is timed beside: PyTorch on a GPU, and Eigen on the CPU."""

import inspect
import time
from collections.abc import Callable
from typing import Any

from native import Memory, Native


class Eigen:
    name = "Eigen"

    def __init__(self, native: Native) -> None:
        # Only once Cayley is loaded: a NumPy that comes first may put its own BLAS in the place of Cayley's.
        import numpy

        self.numpy, self.native = numpy, native

    def choose(self, operation: str) -> bool:
        """Makes it the current statement, here and in Cayley. False if there is no such statement here."""
        return self.native.choose(operation)

    def seconds(self, calls: int) -> float:
        return self.native.seconds(calls, is_eigen=True)

    def result(self) -> Any:
        return self.adopt(self.native.result(is_eigen=True)).copy()

    def adopt(self, memory: Memory) -> Any:
        return self.numpy.asarray(memory)

    def sort(self, values: Any) -> Any:
        return self.numpy.sort(values)


class PyTorch:
    name = "PyTorch"

    def __init__(self, native: Native) -> None:
        # Here, since the CPU has no need of it.
        import numpy
        import torch
        import torch_statements

        self.numpy, self.torch, self.statements, self.native = numpy, torch, torch_statements, native
        self.statement: Callable[..., Any] = print
        self.operands: list[Any] = []
        self.is_transposed = False

    def operands_of(self, statement: Callable[..., Any]) -> list[Any]:
        return [self.operand(name) for name in inspect.signature(statement).parameters]

    def operand(self, name: str) -> Any:
        if derive := self.statements.DERIVED.get(name):
            return derive(*self.operands_of(derive))
        if name == "host":
            return self.torch.from_numpy(self.numpy.asarray(self.native.operand(name))).mT
        return self.operand(name[0]).mT if name[1:] == "t" else self.adopt(self.native.operand(name))

    def choose(self, operation: str) -> bool:
        if operation not in self.statements.STATEMENTS:
            return False
        self.native.choose(operation)
        self.statement = self.statements.STATEMENTS[operation]
        self.operands = self.operands_of(self.statement)
        self.is_transposed = any(name[1:] == "t" for name in inspect.signature(self.statement).parameters)
        return True

    def seconds(self, calls: int) -> float:
        statement, operands, wait = self.statement, self.operands, self.torch.cuda.current_stream().synchronize
        start = time.perf_counter()
        for _ in range(calls):
            statement(*operands)
        wait()
        return (time.perf_counter() - start) / calls

    def result(self) -> Any:
        result = self.statement(*self.operands)
        return result.mT if self.is_transposed and result.dim() >= 2 else result

    def adopt(self, memory: Memory) -> Any:
        return self.torch.as_tensor(memory, device="cuda")

    def sort(self, values: Any) -> Any:
        return values.sort().values
