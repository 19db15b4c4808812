#!/usr/bin/env python3
"""Times tensel beside its peers, prints the tables of docs/performance.md and draws its chart.

Run it with a Python that has PyTorch, NumPy and Matplotlib, on an idle machine.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import chart
from compare import ROOT, Times, build, compare, native_blas_environment, run

THREADS = (1, 2)
PAGE = ROOT / "docs/performance.md"
# The programs of each kind of work, and whether they have work for a second thread.
SUITES = {
    "Small calls": (("calls", "more_calls"), False),
    "Array kernels": (("arrays", "kernels"), True),
    "Whole programs": (("programs",), True),
    "Held-out programs": (("applications", "more_programs"), True),
}


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    runs: Sequence[dict[str, Times]]  # On each of THREADS, or on the first alone.

    def ratios(self, run: int = 0) -> list[float]:
        return [times.ratio for times in self.runs[run].values()]


def time_suite(work: str, args: argparse.Namespace) -> Row:
    programs, is_threaded = SUITES[work]
    runs: list[dict[str, Times]] = []
    for threads in THREADS if is_threaded else THREADS[:1]:
        runs.append({})
        for program in programs:
            times, wrong = compare(args.build, program, threads, args.rounds)
            if wrong:
                sys.exit(f"the results differ for {', '.join(wrong)}")
            runs[-1] |= times
    return Row(work, "libtorch", runs)


def time_sweep(args: argparse.Namespace) -> list[Row]:
    with tempfile.NamedTemporaryFile() as file:
        command = [sys.executable, str(ROOT / "benchmarks/sweep.py"), f"--seed={args.seed}"]
        environment = os.environ | {"PYTHONPATH": str(args.build / "python")}
        subprocess.run([*command, "--json", file.name], env=environment, check=True)
        timings = json.load(file)

    def row(work: str, peer: str, is_tiny: bool, *libraries: str) -> Row:
        cases = {
            f"{t['operator']} {t['label']}".strip(): Times(
                1e9 * min(t[name] for name in libraries if t[name]), 1e9 * t["tensel"]
            )
            for t in timings
            if (t["size"] == "tiny") == is_tiny
        }
        return Row(work, peer, [cases])

    return [
        row("Every operator, tiny", "PyTorch", True, "torch"),
        row("Every operator, arrays", "PyTorch", False, "torch"),
        row("The same arrays", "PyTorch or NumPy", False, "torch", "numpy"),
    ]


def time_products(folder: Path) -> Row:
    environment = native_blas_environment()
    output = subprocess.check_output([folder / "benchmarks/bench_gemm"], env=environment, text=True)
    lines = re.findall(r"^(.+?) +([\d.]+) us .* ([\d.]+)x$", output, re.MULTILINE)
    cases = {name: Times(1e3 * float(us) * float(x), 1e3 * float(us)) for name, us, x in lines}
    return Row("Matrix products", "OpenBLAS", [cases])


def table(header: str, lines: Iterable[Sequence[str]]) -> str:
    columns = header.split(", ")
    padded = ([*line, *[""] * (len(columns) - len(line))] for line in lines)
    return "".join(f"| {' | '.join(x)} |\n" for x in (columns, ["---"] * len(columns), *padded))


def duration(nanoseconds: float) -> str:
    scale, unit = next(u for u in ((1e6, "ms"), (1e3, "µs"), (1, "ns")) if nanoseconds >= u[0])
    return f"{nanoseconds / scale:.3g} {unit}"


def summary(row: Row) -> list[str]:
    cells = [row.work, row.peer, str(len(row.runs[0]))]
    for ratios in map(row.ratios, range(len(row.runs))):
        slow = sum(ratio < 0.9 for ratio in ratios)
        worst = f"{min(ratios):.2f}x" + (f" ({slow} under 0.9x)" if slow else "")
        cells += [f"{statistics.geometric_mean(ratios):.1f}x", worst]
    return cells


def tables(rows: Sequence[Row], folder: Path) -> dict[str, str]:
    own = [row for row in rows if row.work in SUITES]
    times = {name.split("/")[1]: t for row in own for name, t in row.runs[0].items()}
    limits = run(folder / "benchmarks/bench_limits", 1, "", {})
    swept = rows[-2].runs[0] | rows[-1].runs[0]
    return {
        "summary": table(
            "Work, Against, Cases, Mean, Worst, Mean on 2 threads, Worst", map(summary, rows)
        ),
        "limits": table(
            "Case, Bare loop, tensel, libtorch",
            (
                [name, duration(bare), *(f"{bare / time:.0%}" for time in reversed(times[name]))]
                for name, (bare, _) in limits.items()
            ),
        ),
        "losses": table(
            "Case, Faster peer, tensel, Ratio",
            (
                [name, *map(duration, t), f"{t.ratio:.2f}x"]
                for name, t in sorted(swept.items(), key=lambda item: item[1].ratio)[:15]
            ),
        ),
        "cases": table(
            "Case, libtorch, tensel, 1 thread, 2 threads",
            (
                [name, *map(duration, t), *(f"{each[name].ratio:.1f}x" for each in row.runs)]
                for row in own
                for name, t in row.runs[0].items()
            ),
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libtorch", type=Path, required=True, help="holds include/ and lib/")
    parser.add_argument("--build", type=Path, default=ROOT / "build-report", help="a build folder")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1000, help="for the sweep; tune with others")
    parser.add_argument("--write", action="store_true", help="also update the docs")
    args = parser.parse_args()

    names = [name for programs, _ in SUITES.values() for name in programs]
    targets = [f"bench_{name}{suffix}" for name in names for suffix in ("", "_libtorch")]
    module = ["-DTENSEL_PYTHON_MODULE=ON", f"-DPython_EXECUTABLE={sys.executable}"]
    others = ["bench_gemm", "bench_limits", "tensel_python"]
    build(args.build, args.libtorch.resolve(), targets + others, module)
    rows = [time_suite(work, args) for work in SUITES]
    rows += [*time_sweep(args), time_products(args.build)]

    page = PAGE.read_text("utf-8")
    for name, text in tables(rows, args.build).items():
        print(f"\n{text}", end="")
        before, _, after = re.split(rf"<!-- /?{name} -->\n", page)
        page = f"{before}<!-- {name} -->\n{text}<!-- /{name} -->\n{after}"
    picture = (PAGE.parent if args.write else args.build) / "speed.png"
    dots = {f"{row.work} ({row.peer})": row.ratios() for row in rows}
    chart.draw(dots, "Speed-up on one thread: each case, and the geometric mean", picture)
    print(f"\nThe chart is {picture}")
    if args.write:
        PAGE.write_text(page, "utf-8")


if __name__ == "__main__":
    main()
