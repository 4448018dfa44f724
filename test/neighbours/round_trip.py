"""Shows that matrices go through DLPack to NumPy, PyTorch and CuPy, and back, at the same address."""

import argparse
import ctypes
import gc
import importlib.util
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

SKIPPED = 77
CPU, CUDA = 1, 2
TYPES = ("float32", "float64", "complex64", "complex128")
# A capsule points to its name, so these must outlive it.
UNUSED, USED = b"dltensor", b"used_dltensor"

ADDRESS = ctypes.c_void_p
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ADDRESS, ctypes.c_char_p, ADDRESS)(
    ("PyCapsule_New", ctypes.pythonapi)
)
open_capsule = ctypes.PYFUNCTYPE(ADDRESS, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
rename_capsule = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_SetName", ctypes.pythonapi)
)


@dataclass
class Peer:
    """Another library, with the stream on which it works."""

    name: str
    from_dlpack: Callable[[Any], Any]
    from_numpy: Callable[[Any], Any]
    address: Callable[[Any], int]
    stream: int | None = None
    on_stream: Callable[[], AbstractContextManager[Any]] = nullcontext
    keep_busy: Callable[[], Any] = lambda: None


def installed_peers(gpu: int) -> Iterator[Peer]:
    if gpu < 0:
        import numpy

        yield Peer("NumPy", numpy.from_dlpack, numpy.array, lambda a: a.ctypes.data)
    if importlib.util.find_spec("torch"):
        import torch

        device = "cpu" if gpu < 0 else f"cuda:{gpu}"
        peer = Peer("PyTorch", torch.from_dlpack, lambda a: torch.tensor(a, device=device), lambda a: a.data_ptr())
        if gpu >= 0:
            torch_stream = torch.cuda.Stream(device)
            peer.stream, peer.on_stream = torch_stream.cuda_stream, lambda: torch.cuda.stream(torch_stream)
            peer.keep_busy = lambda: torch.ones(1 << 28, device=device).cumsum(0)
        yield peer
    if gpu >= 0 and importlib.util.find_spec("cupy"):
        import cupy

        cupy.cuda.Device(gpu).use()
        stream = cupy.cuda.Stream(non_blocking=True)
        peer = Peer("CuPy", cupy.from_dlpack, cupy.asarray, lambda a: a.data.ptr, stream.ptr, lambda: stream)
        peer.keep_busy = lambda: cupy.ones(1 << 28)
        yield peer


@dataclass
class Exported:
    """A tensor of Cayley's, which was ordered with the consumer's stream when it was made."""

    tensor: int
    gpu: int

    def __dlpack__(self, **_: object) -> object:
        return new_capsule(self.tensor, UNUSED, None)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (CPU, 0) if self.gpu < 0 else (CUDA, self.gpu)


class Cayley:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)
        for name, result, arguments in (
            ("bytes_in_use", ctypes.c_size_t, []),
            ("address_in", ADDRESS, [ADDRESS]),
            ("make_batch", ADDRESS, [ctypes.c_bool, ctypes.c_int, ADDRESS]),
            ("cube", ADDRESS, [ADDRESS, ADDRESS, ADDRESS]),
        ):
            function = getattr(self.library, name)
            function.restype, function.argtypes = result, arguments
        self.gpu: int = self.library.gpu_index()

    def hand_to(self, peer: Peer, tensor: int) -> Any:
        address = self.library.address_in(tensor)
        array = peer.from_dlpack(Exported(tensor, self.gpu))
        require(peer.address(array) == address, f"{peer.name} copied Cayley's matrix")
        return array

    def cube(self, peer: Peer, array: Any) -> Any:
        # A stream of -1 leaves the ordering to Cayley.
        capsule = array.__dlpack__(stream=None if self.gpu < 0 else -1)
        tensor = open_capsule(capsule, UNUSED)
        rename_capsule(capsule, USED)
        result = self.hand_to(peer, self.library.cube(tensor, peer.stream, peer.stream))
        require(peer.address(result) == peer.address(array), f"Cayley copied {peer.name}'s array")
        return result


def require(condition: bool, complaint: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {complaint}")


def cubed(a: Any) -> Any:
    return a * (a @ a) if a.ndim == 1 else a @ a.swapaxes(-1, -2) @ a


def check(cayley: Cayley, peer: Peer, dtype: str) -> None:
    import numpy

    is_complex = dtype.startswith("complex")
    page = numpy.array([[1, 2, 3], [4, 5, 6]], dtype)
    expected = numpy.stack([page, 10 * page])
    batch = cayley.hand_to(peer, cayley.library.make_batch(is_complex, 8 * page.itemsize, peer.stream))
    require(batch.tolist() == expected.tolist(), f"{peer.name} sees other {dtype} values than Cayley's")
    # NumPy takes an unversioned tensor as read-only, and then does not hand it on.
    if peer.name != "NumPy":
        require(cayley.cube(peer, batch).tolist() == cubed(expected).tolist(), f"Cayley's {dtype} came back wrong")

    values = (numpy.arange(24).reshape(2, 3, 4) % 7 * (1 + 2j if is_complex else 1)).astype(dtype)
    parts: list[Callable[[Any], Any]] = [
        lambda a: a,
        lambda a: a[1],
        lambda a: a[1].T,
        lambda a: a[:, 1:, ::2],
        lambda a: a[1, :, 2],
    ]
    for number, part in enumerate(parts):
        whole, expected = peer.from_numpy(values), 2 * values
        peer.keep_busy()
        whole += whole
        part(expected)[...] = cubed(part(expected))
        result = cayley.cube(peer, part(whole))
        require(result.tolist() == part(expected).tolist(), f"part {number} of {peer.name}'s {dtype} array is wrong")
        require(whole.tolist() == expected.tolist(), f"Cayley wrote outside part {number} of {peer.name}'s array")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libcayley-round-trip.so")
    path = parser.parse_args().library
    # PyTorch brings CUDA libraries of its own, which it must be the first to load.
    if importlib.util.find_spec("torch"):
        importlib.import_module("torch")
    cayley = Cayley(path)
    peers = list(installed_peers(cayley.gpu)) if importlib.util.find_spec("numpy") else []
    if not peers:
        print("skipped: this needs NumPy, and on a GPU also PyTorch or CuPy")
        sys.exit(SKIPPED)
    for peer in peers:
        with peer.on_stream():
            for dtype in TYPES:
                check(cayley, peer, dtype)
        gc.collect()
        require(cayley.library.bytes_in_use() == 0, f"memory that {peer.name} had was not freed")
        print(f"{peer.name} on the {'CPU' if cayley.gpu < 0 else 'GPU'}: both ways at the same address, in all 4 types")


if __name__ == "__main__":
    main()
