"""Draws the time of inverse, solve and det against n, for one matrix in float64."""

import argparse
import json
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

OPERATIONS = ("inverse", "solve", "det")


def read_rows(path: Path) -> list[dict[str, Any]]:
    """The good rows in float64 whose size is a single number, from small to large."""
    rows = json.loads(path.read_text())["rows"]
    wanted = (row for row in rows if row["type"] == "double" and row["size"].isdigit() and not row.get("failed"))
    return sorted(wanted, key=lambda row: int(row["size"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cayley", type=Path, help="JSON from cayley-bench")
    parser.add_argument("peers", type=Path, help="JSON from peers.py")
    parser.add_argument("picture", type=Path, help="the SVG or PNG file to write")
    arguments = parser.parse_args()
    ours, theirs = read_rows(arguments.cayley), read_rows(arguments.peers)

    figure, charts = plt.subplots(1, len(OPERATIONS), figsize=(10, 3.4), sharey=True, layout="constrained")
    for chart, operation in zip(charts, OPERATIONS, strict=True):
        for name, rows, field in (
            ("PyTorch", theirs, "PyTorch"),
            ("cuSOLVER", ours, "baseline_ms"),
            ("Cayley", ours, "ms"),
        ):
            points = [(int(row["size"]), row[field]) for row in rows if row["operation"] == operation and field in row]
            chart.loglog(*zip(*points, strict=True), marker=".", label=name)
        chart.set(title=operation, xlabel="n")
        chart.grid(alpha=0.3)
    charts[0].set_ylabel("ms")
    charts[0].legend()
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(arguments.picture)


if __name__ == "__main__":
    main()
