"""Times Cayley's load beside NumPy's and an upload, at one size and at ten times that size."""

import argparse
import io
import math
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy

GROWTH = 10
# Time and memory count as linear up to this factor. The smaller file may fit in a cache that the larger does not.
MOST_GROWTH = 15


@dataclass
class Job:
    name: str
    paths: list[Path]
    read: Callable[[Path], Any]
    runs: int
    target: float


def write_jobs(folder: Path, megabytes: float) -> list[Job]:
    random = numpy.random.default_rng(1)
    jobs = []
    for order in "FC":
        jobs.append(Job(f".npy, {order} order", [folder / f"{order}{n}.npy" for n in (1, GROWTH)], numpy.load, 5, 1))
    array = random.random((max(1, round(megabytes * 1e6 / 8 / 2000)), 2000))
    for job, arrange in zip(jobs, (numpy.asfortranarray, numpy.ascontiguousarray), strict=True):
        numpy.save(job.paths[0], arrange(array))
        numpy.save(job.paths[1], arrange(numpy.tile(array, (GROWTH, 1))))

    # A quarter of the size, and a thousand rows repeated, because NumPy is slow with text.
    text = io.BytesIO()
    numpy.savetxt(text, random.random((1000, 50)), fmt="%.17g", delimiter=",")
    table = text.getvalue() * max(1, round(megabytes * 1e6 / 4 / text.tell()))
    jobs.append(
        Job(".csv", [folder / f"{n}.csv" for n in (1, GROWTH)], lambda p: numpy.loadtxt(p, delimiter=","), 2, 2)
    )
    jobs[-1].paths[0].write_bytes(table)
    jobs[-1].paths[1].write_bytes(table * GROWTH)
    return jobs


def uploader(device: str) -> Callable[[Any], Any]:
    """On the CPU an upload only has to make the array column-major."""
    if device == "cpu":
        return lambda array: numpy.asfortranarray(array)
    import cupy

    gpu = cupy.cuda.Device(int(device.split()[0].removeprefix("cuda:")))
    gpu.use()

    def upload(array: Any) -> Any:
        result = cupy.empty(array.size, array.dtype)
        result.data.copy_from_host(array.ctypes.data, array.nbytes)
        gpu.synchronize()
        return result

    return upload


def numpy_seconds(job: Job, path: Path, upload: Callable[[Any], Any]) -> tuple[float, float, float]:
    """The best time of reading alone and with the upload, and the checksum that load.cpp computes."""
    alone = uploaded = math.inf
    for _ in range(job.runs):
        start = time.perf_counter()
        array = job.read(path)
        alone = min(alone, time.perf_counter() - start)
        upload(array)
        uploaded = min(uploaded, time.perf_counter() - start)
    return alone, uploaded, array.sum() + array[0].sum() + 2 * array[:, 0].sum()


def verdict(value: float, sign: str, target: float) -> str:
    is_met = value >= target if sign == ">=" else value <= target
    return f"{value:.2f} ({sign}{target:g} {'ok' if is_met else 'MISS'})"


def report(job: Job, figures: list[list[float]], upload: Callable[[Any], Any]) -> None:
    for path, (seconds, host, gpu, checksum) in zip(job.paths, figures, strict=True):
        alone, uploaded, expected = numpy_seconds(job, path, upload)
        if not math.isclose(checksum, expected, rel_tol=1e-11):
            raise ValueError(f"Cayley's checksum of {path.name} is {checksum}, but NumPy's is {expected}")
        baseline = uploaded if path.suffix == ".npy" else alone
        print(
            f"{job.name:14}{path.stat().st_size / 1e6:8.0f}{host / 1e6:8.0f}{gpu / 1e6:8.0f}{1e3 * seconds:11.1f}"
            f"{1e3 * alone:10.1f}{1e3 * uploaded:10.1f}  {verdict(baseline / seconds, '>=', job.target)}"
        )
    small, large = figures
    memory = (large[1] + large[2]) / max(1, small[1] + small[2])
    print(
        f"  at {GROWTH} times the size: time x {verdict(large[0] / small[0], '<=', MOST_GROWTH)}, "
        f"memory x {verdict(memory, '<=', MOST_GROWTH)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("program", help="the path of cayley-bench-load")
    parser.add_argument("--megabytes", type=float, default=40, help="the size of the smaller .npy")
    arguments = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as folder:
            jobs = write_jobs(Path(folder), arguments.megabytes)
            command = [arguments.program, *(path for job in jobs for path in job.paths)]
            device, *lines = subprocess.check_output(command, text=True).splitlines()
            figures = [[float(word) for word in line.split()] for line in lines]
            upload = uploader(device)
            print(f"{device}, NumPy {numpy.__version__}: the best time from the page cache, and Cayley's peak memory")
            print(f"{'':14} file MB host MB  GPU MB  Cayley ms  NumPy ms  + upload  ratio")
            for number, job in enumerate(jobs):
                report(job, figures[2 * number : 2 * number + 2], upload)
    except (ImportError, OSError, ValueError, subprocess.CalledProcessError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
