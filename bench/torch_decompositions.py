"""Times PyTorch on cayley-bench's rows of `decompositions`, in the same type and on the same kind of input."""

import argparse
import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from peers import median_ms

TYPES = {"float": "float32", "double": "float64", "cfloat": "complex64", "cdouble": "complex128"}
LEAST_RATIO = 0.95
SVD_RATIO, SVD_FROM = 2, 1000


def shape_of(size: str) -> tuple[int, int, int]:
    """Rows, columns and pages."""
    rows, cols, pages = (*map(int, size.split("x")), 0, 0)[:3]
    return rows, cols or rows, pages or 1


def call_for(torch: Any, operation: str, a: Any) -> Callable[[], Any] | None:
    linalg = torch.linalg
    b = a[..., :1].contiguous()
    if operation in ("qr", "eig", "pinv"):
        function = getattr(linalg, operation)
        return lambda: function(a)
    if operation == "rank":
        a[..., -1] = a[..., 0]
    n = a.shape[-1]
    is_square = n == a.shape[-2]
    moderate = a / math.sqrt(n)
    positive = a @ a.mH + n * torch.eye(n, device=a.device) if is_square else None
    lower = linalg.cholesky(positive) if operation == "triangular" else None
    calls: dict[str, Callable[[], Any]] = {
        "cholesky": lambda: linalg.cholesky(positive),
        "cholesky-solve": lambda: torch.cholesky_solve(b, linalg.cholesky(positive)),
        "cholesky-inverse": lambda: torch.cholesky_inverse(linalg.cholesky(positive)),
        "triangular": lambda: linalg.solve_triangular(lower, b, upper=False),
        "svd": lambda: linalg.svd(a, full_matrices=False),
        "eigh": lambda: linalg.eigh(positive),
        "lstsq": lambda: linalg.lstsq(a, b),
        "rank": lambda: linalg.matrix_rank(a),
        "expm": lambda: linalg.matrix_exp(moderate),
        "power": lambda: linalg.matrix_power(moderate, 10),
        # Its own kron would also pair every page with every other.
        "kron": lambda: torch.kron(a, a) if a.dim() == 2 else a[:, :, None, :, None] * a[:, None, :, None, :],
    }
    return calls.get(operation)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="JSON from cayley-bench, on the same GPU")
    rows = json.loads(parser.parse_args().results.read_text())["rows"]
    import torch

    print(f"{'operation':<17} {'type':<8} {'size':<13} {'Cayley ms':>10} {'PyTorch ms':>10} {'ratio':>7}")
    for row in rows:
        if row["failed"]:
            continue
        m, n, pages = shape_of(row["size"])
        a = torch.randn(
            (m, n) if pages == 1 else (pages, m, n), dtype=getattr(torch, TYPES[row["type"]]), device="cuda"
        )
        call = call_for(torch, row["operation"], a)
        if call is None:
            continue
        ms = median_ms(lambda _: torch.cuda.synchronize(), call)
        target = SVD_RATIO if row["operation"] == "svd" and min(m, n) >= SVD_FROM else LEAST_RATIO
        ratio = ms / row["ms"]
        print(
            f"{row['operation']:<17} {row['type']:<8} {row['size']:<13} {row['ms']:10.4f} {ms:10.4f} {ratio:7.2f}",
            f"(>={target:g} {'ok' if ratio >= target else 'MISS'})",
            flush=True,
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
