"""Times the compilation of a user's file with a product and an inverse, on Cayley and on Eigen."""

import argparse
import os
import statistics
import subprocess
import time
from pathlib import Path

TARGET_SECONDS = 2
TARGET_FRACTION = 0.5

PROGRAM = """
#include <{header}>
#include <iostream>

int main() {{
  using Mat = {matrix};
  const Mat a = {random};
  const Mat b = {random};
  const Mat x = {inverse} * b;
  std::cout << {first_entry} << '\\n';
}}
"""
ON_CAYLEY = PROGRAM.format(
    header="cayley/cayley.hpp",
    matrix="cayley::Matrix<double>",
    random="Mat::uniform({100, 100}, 1)",
    inverse="inverse(a)",
    first_entry="x.at(0, 0)",
)
ON_EIGEN = PROGRAM.format(
    header="Eigen/Dense",
    matrix="Eigen::MatrixXd",
    random="Mat::Random(100, 100)",
    inverse="a.inverse()",
    first_entry="x(0, 0)",
)


def compile_seconds(compiler: str, source: str, flags: list[str]) -> float:
    command = [compiler, "-std=c++20", "-O2", *flags, "-x", "c++", "-c", "-", "-o", os.devnull]
    start = time.perf_counter()
    subprocess.run(command, input=source, text=True, check=True)
    return time.perf_counter() - start


def verdict(value: float, target: float) -> str:
    return f"(<={target:g} {'ok' if value <= target else 'MISS'})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--compiler", default="g++", help="the C++ compiler")
    parser.add_argument("--runs", type=int, default=5, help="how many times to compile each file")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error(f"--runs must be at least 1, not {arguments.runs}")

    cayley_flags = [f"-I{Path(__file__).resolve().parents[1] / 'include'}"]
    cayley_times, eigen_times = [], []
    try:
        eigen_flags = subprocess.check_output(["pkg-config", "--cflags", "eigen3"], text=True).split()
        for _ in range(arguments.runs):
            cayley_times.append(compile_seconds(arguments.compiler, ON_CAYLEY, cayley_flags))
            eigen_times.append(compile_seconds(arguments.compiler, ON_EIGEN, eigen_flags))
    except (OSError, subprocess.CalledProcessError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")

    cayley, eigen = statistics.median(cayley_times), statistics.median(eigen_times)
    print(f"{arguments.compiler} -O2 -c, median of {arguments.runs}")
    print(f"Cayley          {cayley:.2f} s {verdict(cayley, TARGET_SECONDS)}")
    print(f"Eigen           {eigen:.2f} s")
    print(f"Cayley / Eigen  {cayley / eigen:.2f} {verdict(cayley / eigen, TARGET_FRACTION)}")


if __name__ == "__main__":
    main()
