"""Times every public operation beside PyTorch on a GPU, or Eigen on the CPU, and compares the results.

Both work on the same memory. It prints each operation's worst ratio. The exit status is 1 if a row failed or the
two results differ.
"""

import argparse
import csv
import random
import re
import statistics
import sys
from collections.abc import Iterator
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from native import FAMILIES, TYPES, Native
from rivals import Eigen, PyTorch

Rival = Eigen | PyTorch

# Tiny, odd and large matrices, views, thin shapes and batches. Some thresholds were tuned to these: see --seed.
GPU_SIZES = {
    "entrywise": "3x5 257x311 5003x4001 3001x2003:block 7x5x300007",
    "rearranging": "3x5 257x311 5003x4001 3001x2003:block 1000003x5 6x1000003 7x5x300007 93x70x1009",
    "reducing": "3x5 257x311 5003x4001 3001x2003:block 1000003x5 6x1000003 50021x130 7x5x300007 93x70x1009",
    "products": "3x5 257x311 2503x1901 1401x1203:block 300007x6 50021x130 7x5x100003 29x27x5003 93x70x503",
    "solvers": "6 59 211 1201 427:block 7x7x20011 23x23x1009 75x75x101 171x171x23",
    "decompositions": "6 59 211 811 147:block 5003x37 7x7x211 23x23x53 75x75x7",
    "transfers": "3x5 257x311 1201x1009 5003x4001 257x311:block",
}
CPU_SIZES = {
    **dict.fromkeys(FAMILIES, "3x5 101x83 1201x1009 301x203:block 7x5x3001"),
    "products": "3x5 101x83 503x401 151x131:block 30011x6 7x5x3001",
    "solvers": "6 59 401 147:block 7x7x1009",
    "decompositions": "6 59 211 73:block 7x7x211",
}
# As small as they can be while they reach each family of kernels.
SANITIZER_SIZES = {
    "entrywise": "3x5 301x7x2:block",
    "rearranging": "3x5 301x70:block 17x19x33",
    "reducing": "3x5 301x70:block 49153x3 200x2x1500 17000x64",
    "products": "3x5 33000x6 7x5x40 29x27x32:block 17x113x32 70x67",
    "solvers": "2x2x40 7x7x300 23x23x5 59 75x75x3 131x131x2 389:block",
    "decompositions": "6 7x7x40 37x21x3:block 101",
    "transfers": "3x5 257x311:block",
}
# These wait, so a sample is one call. Otherwise it is a millisecond of calls, with one wait.
WAITING = ("solvers", "decompositions", "transfers")
SAMPLE_SECONDS = 1e-3
MOST_CALLS = 100
ROW_SECONDS = 6e-3
# PyTorch rounds halves to even.
DIFFERENT = ("uniform", "normal", "round")
# Their signs or their order may differ.
UNORDERED = ("qr", "eig", "eigvals")


@dataclass(frozen=True)
class Row:
    operation: str
    type: str
    size: str
    cayley_ms: float
    rival_ms: float

    @property
    def ratio(self) -> float:
        return self.rival_ms / self.cayley_ms

    @property
    def target(self) -> float:
        is_large_svd = self.operation == "svd" and self.size.isdigit() and int(self.size) >= 1000
        return 2 if is_large_svd else 0.95


def require_agreement(native: Native, rival: Rival, operation: str) -> None:
    """Only to a few digits, since the rivals sum floats in floats. The tests hold Cayley to its accuracy."""
    theirs = rival.result().reshape(-1)
    ours = rival.adopt(native.result()).reshape(-1)
    if operation in UNORDERED:
        ours, theirs = rival.sort(abs(ours)), rival.sort(abs(theirs))
    difference = float(abs(ours - theirs).max())
    if not difference <= (1e-2 if "float" in native.type else 1e-9) * float(abs(theirs).max()):
        raise RuntimeError(f"the results differ by {difference:.2g}")


def time_both(native: Native, rival: Rival, waits: bool) -> tuple[float, float]:
    """Median milliseconds, from samples that take turns. A close race gets ten times as many."""
    ours, theirs = [native.seconds(1)], [rival.seconds(1)]
    calls = 1 if waits else max(1, min(MOST_CALLS, int(SAMPLE_SECONDS / max(*ours, *theirs))))
    if calls > 1:
        ours, theirs = [native.seconds(calls)], [rival.seconds(calls)]
    while True:
        ratio = statistics.median(theirs) / statistics.median(ours)
        is_close = 0.8 < ratio < 1
        has_enough = len(ours) >= (5 if is_close else 3) or ratio > 3
        if has_enough and calls * (sum(ours) + sum(theirs)) > ROW_SECONDS * (10 if is_close else 1):
            return 1e3 * statistics.median(ours), 1e3 * statistics.median(theirs)
        ours.append(native.seconds(calls))
        theirs.append(rival.seconds(calls))


def redrawn(size: str, seed: int | None) -> str:
    """Each extent times a factor from 2/3 to 3/2. Equal extents stay equal."""

    def extent(digits: re.Match[str]) -> str:
        return str(round(int(digits[0]) * 1.5 ** random.Random(f"{seed} {size} {digits[0]}").uniform(-1, 1)))

    return size if seed is None else re.sub(r"\d+", extent, size)


def cases(native: Native, arguments: argparse.Namespace, sizes: dict[str, str]) -> Iterator[tuple[str, str, str, str]]:
    """The family, type, size and name of each statement that is asked for, with its operands made."""
    for family in FAMILIES:
        for type_name in arguments.types:
            names = native.open(family, type_name, sizes[family].split()[0])
            names = [name for name in names if {name, family, "all"} & {*arguments.ops}]
            for given in (arguments.sizes or sizes[family].split()) if names else ():
                size = redrawn(given, arguments.seed)
                native.open(family, type_name, size)
                yield from ((family, type_name, size, name) for name in names)


def measure(native: Native, rival: Rival, arguments: argparse.Namespace) -> Iterator[Row | str]:
    """Each row, or why it failed."""
    for family, type_name, size, name in cases(native, arguments, CPU_SIZES if isinstance(rival, Eigen) else GPU_SIZES):
        try:
            if not rival.choose(name):
                continue
            if name not in DIFFERENT:
                require_agreement(native, rival, name)
            yield Row(name, type_name, size, *time_both(native, rival, family in WAITING))
        except RuntimeError as error:
            yield f"FAILED {name} {type_name} {size}: {error}"


def run_once(native: Native, arguments: argparse.Namespace) -> None:
    count = 0
    for *_, name in cases(native, arguments, SANITIZER_SIZES):
        native.choose(name)
        native.seconds(1)
        count += 1
    print(f"Ran {count} statements on {native.device}.")


def print_summary(rows: list[Row]) -> None:
    print(f"{'operation':<22} {'median':>7} {'worst':>6}  at")
    for operation in dict.fromkeys(row.operation for row in rows):
        own = [row for row in rows if row.operation == operation]
        worst = min(own, key=lambda row: row.ratio)
        median = statistics.median(row.ratio for row in own)
        print(f"{operation:<22} {median:7.2f} {worst.ratio:6.2f}  {worst.type} {worst.size}")
    print(f"Rows: {len(rows)}, below their target: {sum(row.ratio < row.target for row in rows)}.")


def main() -> int:
    def words(text: str) -> list[str]:
        return text.split(",")

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path, help="lib/libcayley-wide.so in the build folder")
    parser.add_argument("--ops", type=words, default=["all"], help=f"operations, or the families {', '.join(FAMILIES)}")
    parser.add_argument("--types", type=words, default=list(TYPES), help=", ".join(TYPES))
    parser.add_argument("--sizes", type=words, help="N, RxC or RxCxP, with :block for views")
    parser.add_argument("--seed", type=int, help="draw other sizes, near the usual ones")
    parser.add_argument("--csv", type=Path, help="also write every row to this file")
    parser.add_argument("--once", action="store_true", help="only run each of Cayley's statements, for a sanitizer")
    arguments = parser.parse_args()
    if not {*arguments.types} <= {*TYPES}:
        parser.error(f"the types are {', '.join(TYPES)}")

    native = Native(arguments.module)
    if arguments.once:
        run_once(native, arguments)
        return 0
    rival = Eigen(native) if native.device == "cpu" else PyTorch(native)
    print(f"On {native.device}. A ratio is {rival.name}'s time over Cayley's.")
    rows, has_failed = [], False
    with (arguments.csv or Path("/dev/null")).open("w", newline="", buffering=1) as file:
        table = csv.writer(file)
        table.writerow(field.name for field in fields(Row))
        for row in measure(native, rival, arguments):
            if isinstance(row, Row):
                rows.append(row)
                table.writerow(astuple(row))
            else:
                has_failed = True
                print(row, flush=True)
    print_summary(rows)
    return 1 if has_failed or not rows else 0


if __name__ == "__main__":
    sys.exit(main())
