#!/usr/bin/env python3
"""Measures what a program that makes a tensor, adds and sums costs to build, ship and start."""

import argparse
import os
import re
import subprocess
import tempfile
import timeit
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ALWAYS_PRESENT = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")
SOURCE = (ROOT / "tests/packaging/consumer/add_and_sum.cpp").read_text()


def stripped_size(path: Path, folder: Path) -> int:
    subprocess.run(["strip", "-o", folder / "stripped", path], check=True)
    return (folder / "stripped").stat().st_size


def measure(name: str, source: str, flags: list[str], folder: Path) -> None:
    program = folder / name
    before = os.times()
    command = ["g++", "-std=c++23", "-O2", "-s", "-o", str(program), "-xc++", "-", "-xnone", *flags]
    subprocess.run(command, input=source, text=True, check=True)
    after = os.times()
    seconds = sum(after[2:4]) - sum(before[2:4])  # The children's user and system time.

    libraries = re.findall(r"=> (/\S+)", subprocess.check_output(["ldd", program], text=True))
    shipped = [program, *(Path(path) for path in libraries if not ALWAYS_PRESENT.search(path))]
    size = sum(stripped_size(path, folder) for path in shipped)
    start = min(timeit.repeat(lambda: subprocess.check_output([program]), number=1, repeat=30))
    print(f"| {name} | {size / 1e6:.2f} MB | {seconds:.2f} s | {start * 1e3:.1f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libtorch", type=Path, required=True, help="holds include/ and lib/")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="tensel's build folder")
    args = parser.parse_args()
    libtorch = args.libtorch.resolve()

    ours = [f"-I{ROOT}/src", f"-I{ROOT}/generated", f"{args.build}/libtensel.a", "-lgomp"]
    theirs = [f"-I{libtorch}/include", f"-L{libtorch}/lib", f"-Wl,-rpath,{libtorch}/lib"]
    ported = SOURCE.replace("tensel/tensel.h", "ATen/ATen.h").replace("tensel::", "at::")
    print("| Library | Shipped | Compile and link | Run |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        measure("tensel", SOURCE, [*ours, "-Wl,--gc-sections"], Path(folder))
        measure("libtorch", ported, [*theirs, "-ltorch_cpu", "-lc10"], Path(folder))


if __name__ == "__main__":
    main()
