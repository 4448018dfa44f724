"""Times PyTorch, CuPy and compiled JAX in float64 on the GPU, beside Cayley if given its results.

Given those, it runs only the jobs that they have.

As in cayley-bench, a time is the median wall time of one call with its result complete.
"""

import argparse
import json
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

PEERS = ("PyTorch", "CuPy", "JAX")
LEARNING_RATE = 1e-4
SAMPLING_SECONDS = 0.08
FEWEST_SAMPLES = 7
FEWEST_SLOW_SAMPLES = 2
MOST_SAMPLES = 1001


@dataclass(frozen=True)
class Library:
    """What the jobs need from a peer: its array functions, and its own best form of those that differ."""

    arrays: Any
    sigmoid: Callable[[Any], Any]
    softmax_rows: Callable[[Any], Any]
    adopt: Callable[[Any], Any]
    compile: Callable[[Callable[..., Any]], Callable[..., Any]]
    wait: Callable[[Any], object]


def cost(library: Library, h: Any, y: Any) -> Any:
    log = library.arrays.log
    return (-y * log(h) - (1 - y) * log(1 - h)).sum()


def cross_entropy(library: Library, z: Any, y: Any) -> Any:
    return cost(library, 1 / (1 + library.arrays.exp(-z)), y)


def training_step(library: Library, data: Any, y: Any, w1: Any, w2: Any) -> tuple[Any, Any, Any]:
    def add_bias(a: Any) -> Any:
        return library.arrays.concatenate([library.arrays.ones_like(a[:, :1]), a], axis=1)

    a1 = add_bias(data)
    s = library.sigmoid(a1 @ w1.T)
    a2 = add_bias(s)
    h = library.sigmoid(a2 @ w2.T)
    d3 = h - y
    d2 = (d3 @ w2)[:, 1:] * s * (1 - s)
    return cost(library, h, y), w1 - LEARNING_RATE * (d2.T @ a1), w2 - LEARNING_RATE * (d3.T @ a2)


def softmax(library: Library, a: Any) -> Any:
    return library.softmax_rows(a)


def inverse(library: Library, a: Any) -> Any:
    return library.arrays.linalg.inv(a)


def det(library: Library, a: Any) -> Any:
    return library.arrays.linalg.det(a)


def solve(library: Library, a: Any, b: Any) -> Any:
    return library.arrays.linalg.solve(a, b)


def gemm(library: Library, a: Any, b: Any) -> Any:
    return library.arrays.matmul(a, b)


@dataclass(frozen=True)
class Operand:
    """A matrix, or a batch of them, that is uniform between -bound and bound."""

    rows: int
    cols: int
    bound: float = 1
    pages: int = 1

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.rows, self.cols) if self.pages == 1 else (self.pages, self.rows, self.cols)


@dataclass(frozen=True)
class Job:
    function: Callable[..., Any]
    size: str
    operands: tuple[Operand, ...]
    # cayley-bench's operations for this job, each with how many times faster than a peer it should be.
    targets: dict[str, dict[str, float]]
    peers: tuple[str, ...] = PEERS


def step_job(samples: int, inputs: int, hidden: int, outputs: int, targets: dict[str, float]) -> Job:
    operands = (
        Operand(samples, inputs),
        Operand(samples, outputs),
        Operand(hidden, inputs + 1, 1 / math.sqrt(inputs + 1)),
        Operand(outputs, hidden + 1, 1 / math.sqrt(hidden + 1)),
    )
    size = f"{samples}x{inputs}x{hidden}x{outputs}"
    return Job(training_step, size, operands, {"step": targets, "step-unrecorded": {}})


def solver_jobs(n: int) -> tuple[Job, ...]:
    a, b = Operand(n, n), Operand(n, 1)
    return tuple(
        Job(function, str(n), operands, {function.__name__: {}}, ("PyTorch",))
        for function, operands in ((inverse, (a,)), (solve, (a, b)), (det, (a,)))
    )


def batch_job(function: Callable[..., Any], n: int, *widths: int) -> Job:
    """On the full batch that cayley-bench means by the size n. Each operand has n rows."""
    operands = tuple(Operand(n, cols, pages=min(2**20, 2**25 // n**2)) for cols in widths)
    return Job(function, str(n), operands, {f"batch-{function.__name__}": {}}, ("PyTorch", "CuPy"))


SOLVER_SIZES = (8, 33, 64, 128, 256, 512, 1000, 2048, 4096, 8192, 16384)
BATCH_SIZES = (2, 3, 4, 8, 16, 32, 64, 128)
JOBS = (
    Job(cross_entropy, "256", (Operand(256, 256),) * 2, {"xent-formula": {}, "xent-builtin": {}}),
    Job(
        cross_entropy,
        "8192",
        (Operand(8192, 8192),) * 2,
        {"xent-formula": {"PyTorch": 6, "JAX": 1}, "xent-builtin": {"JAX": 2}},
    ),
    step_job(5000, 400, 25, 10, {"JAX": 2}),
    step_job(60000, 784, 256, 10, {}),
    Job(softmax, "60000x10", (Operand(60000, 10),), {"softmax-rows": {}}),
    Job(softmax, "8192", (Operand(8192, 8192),), {"softmax-rows": {}}),
    *(job for n in SOLVER_SIZES for job in solver_jobs(n)),
    *(batch_job(function, n, n) for function in (inverse, det) for n in BATCH_SIZES),
    *(batch_job(solve, n, n, 1) for n in BATCH_SIZES),
    *(batch_job(gemm, n, n, n) for n in BATCH_SIZES if n <= 16),
)


def load_libraries() -> dict[str, Library]:
    """Imports the peers, which takes seconds, so it comes after the arguments are checked."""
    # JAX would otherwise take most of the GPU's memory from the other two.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import cupy
    import jax
    import jax.numpy as jnp
    import torch

    jax.config.update("jax_enable_x64", True)

    def cupy_softmax(a: Any) -> Any:
        powers = cupy.exp(a - a.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)

    return {
        "PyTorch": Library(
            arrays=torch,
            sigmoid=torch.sigmoid,
            softmax_rows=partial(torch.softmax, dim=1),
            adopt=lambda tensor: tensor,
            compile=lambda function: function,
            wait=lambda _: torch.cuda.synchronize(),
        ),
        "CuPy": Library(
            arrays=cupy,
            sigmoid=lambda z: 1 / (1 + cupy.exp(-z)),
            softmax_rows=cupy_softmax,
            adopt=cupy.from_dlpack,
            compile=lambda function: function,
            wait=lambda _: cupy.cuda.runtime.deviceSynchronize(),
        ),
        "JAX": Library(
            arrays=jnp,
            sigmoid=lambda z: 1 / (1 + jnp.exp(-z)),
            softmax_rows=partial(jax.nn.softmax, axis=1),
            adopt=jnp.from_dlpack,
            compile=jax.jit,
            wait=jax.block_until_ready,
        ),
    }


def median_ms(wait: Callable[[Any], object], call: Callable[[], Any]) -> float:
    def sample() -> float:
        start = time.perf_counter()
        wait(call())
        return time.perf_counter() - start

    # The first calls compile, and fill the memory pool.
    sample()
    second = sample()
    times = [second] if second > SAMPLING_SECONDS else []
    while len(times) < (FEWEST_SLOW_SAMPLES if second > SAMPLING_SECONDS else FEWEST_SAMPLES) or (
        len(times) < MOST_SAMPLES and sum(times) < SAMPLING_SECONDS
    ):
        times.append(sample())
    return 1e3 * statistics.median(times)


def time_job(job: Job, libraries: dict[str, Library]) -> dict[str, float]:
    """The time of each peer, all on the same data. One that fails says why, and is left out."""
    torch = libraries["PyTorch"].arrays
    tensors = [(2 * torch.rand(a.shape, dtype=torch.float64, device="cuda") - 1) * a.bound for a in job.operands]
    torch.cuda.synchronize()
    times = {}
    for name in job.peers:
        library = libraries[name]
        try:
            function = library.compile(partial(job.function, library))
            times[name] = median_ms(library.wait, partial(function, *map(library.adopt, tensors)))
        except Exception as error:  # The peers share no base class for their errors.
            print(f"{name} failed on {job.function.__name__} {job.size}: {error}", file=sys.stderr)
    return times


def read_cayley(paths: list[Path]) -> dict[tuple[str, str], float]:
    """The milliseconds of each good row in double, by operation and size."""
    times = {}
    for path in paths:
        for row in json.loads(path.read_text())["rows"]:
            if row["type"] == "double" and not row["failed"]:
                times[row["operation"], row["size"]] = row["ms"]
                if row["operation"] == "step":
                    times["step-unrecorded", row["size"]] = row["baseline_ms"]
    return times


def table_line(operation: str, job: Job, ours: float | None, peers: dict[str, float]) -> str:
    line = f"{operation:<16} {job.size:<17}"
    for ms in (ours, *map(peers.get, PEERS)):
        line += f" {'-':>8}" if ms is None else f" {ms:8.4f}"
    if ours is not None:
        for name, ms in peers.items():
            line += f"  {ms / ours:.2f}x {name}"
            if target := job.targets[operation].get(name):
                line += f" (>={target:g} {'ok' if ms / ours >= target else 'MISS'})"
    return line


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="*", type=Path, help="JSON from cayley-bench, on the same GPU")
    parser.add_argument("--json", type=Path, help="also write the peers' times to this file")
    arguments = parser.parse_args()
    try:
        cayley = read_cayley(arguments.results)
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot read cayley-bench's results: {error!r}")

    libraries = load_libraries()
    print(f"On {libraries['PyTorch'].arrays.cuda.get_device_name()}, in ms.")
    print(f"{'operation':<16} {'size':<17}", *(f"{name:>8}" for name in ("Cayley", *PEERS)), " Cayley's speed")
    all_ran = True
    rows = []
    for job in JOBS:
        if cayley and not any((operation, job.size) in cayley for operation in job.targets):
            continue
        peers = time_job(job, libraries)
        all_ran &= len(peers) == len(job.peers)
        for operation in job.targets:
            print(table_line(operation, job, cayley.get((operation, job.size)), peers), flush=True)
            rows.append({"operation": operation, "type": "double", "size": job.size, **peers})
    if arguments.json:
        arguments.json.write_text(json.dumps({"rows": rows}, indent=2))
    return 0 if all_ran else 1


if __name__ == "__main__":
    sys.exit(main())
