#!/usr/bin/env python3
"""Times benchmark programs against tensel and libtorch in one run, and compares their results."""

import argparse
import math
import os
import statistics
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = (
    *("calls", "more_calls", "arrays", "kernels", "linear_algebra"),
    *("programs", "applications", "more_programs"),
)
TOLERANCE = 1e-4
# Page faults on fresh memory cost libtorch up to 6x; these glibc settings remove them.
TUNED_MALLOC = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "4000000000"}


class Result(NamedTuple):
    nanoseconds: float
    checksum: float


class Times(NamedTuple):
    """In nanoseconds."""

    peer: float
    own: float

    @property
    def ratio(self) -> float:
        return self.peer / self.own


MISSING = Result(math.nan, math.nan)


def restart_with_tuned_malloc() -> None:
    """For a script that times PyTorch in its own process."""
    if not TUNED_MALLOC.items() <= os.environ.items():
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | TUNED_MALLOC)


def build(folder: Path, libtorch: Path, targets: list[str], options: Sequence[str] = ()) -> None:
    configure = ["cmake", "-S", str(ROOT), "-B", str(folder), "-GNinja", *options]
    for command in (
        [*configure, f"-DTENSEL_LIBTORCH={libtorch}"],
        ["cmake", "--build", str(folder), "--target", *targets],
    ):
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{(done.stdout + done.stderr)[-4000:]}\nthe benchmarks do not build")


def native_blas_environment() -> dict[str, str]:
    """This process's, less the settings that keep OpenBLAS from its native kernel."""
    return {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}


def run(program: Path, threads: int, only: str, settings: dict[str, str]) -> dict[str, Result]:
    env = native_blas_environment() | settings
    done = subprocess.run([program, str(threads), only], env=env, stdout=subprocess.PIPE, text=True)
    rows = (line.split("\t") for line in done.stdout.splitlines())
    return {name: Result(float(time), float(checksum)) for name, time, checksum in rows}


def compare(
    folder: Path, program: str, threads: int, rounds: int, only: str = ""
) -> tuple[dict[str, Times], list[str]]:
    """Returns each right case's times, and the names of the wrong or missing ones."""
    stem = f"{folder}/benchmarks/bench_{program}"
    theirs, ours = [], []
    for _ in range(rounds):
        theirs.append(run(Path(f"{stem}_libtorch"), threads, only, TUNED_MALLOC))
        ours.append(run(Path(stem), threads, only, {}))
    times, wrong = {}, []
    for name, expected in theirs[0].items():
        label = f"{program}/{name}"
        got = [results.get(name, MISSING) for results in ours]
        if not all(math.isclose(r.checksum, expected.checksum, rel_tol=TOLERANCE) for r in got):
            print(f"{label:34} WRONG: checksum {got[0].checksum}, expected {expected.checksum}")
            wrong.append(label)
            continue
        peer_time = min(results[name].nanoseconds for results in theirs)
        our_time = min(result.nanoseconds for result in got)
        times[label] = Times(peer_time, our_time)
        print(
            f"{label:34}{peer_time:14,.0f}{our_time:14,.0f}{peer_time / our_time:9.2f}x", flush=True
        )
    return times, wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", choices=PROGRAMS)
    parser.add_argument("--libtorch", type=Path, required=True, help="holds include/ and lib/")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="tensel's build folder")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--filter", default="", help="only cases whose name contains this")
    parser.add_argument("--mean", type=float, default=0, help="fail below this geometric mean")
    parser.add_argument("--floor", type=float, default=0, help="fail if any case is below this")
    args = parser.parse_args()

    targets = [f"bench_{name}{suffix}" for name in args.programs for suffix in ("", "_libtorch")]
    build(args.build, args.libtorch.resolve(), targets)
    print(f"{'case':34}{'libtorch ns':>14}{'tensel ns':>14}{'speed-up':>10}")
    ratios: dict[str, float] = {}
    wrong: list[str] = []
    for program in args.programs:
        times, more_wrong = compare(args.build, program, args.threads, args.rounds, args.filter)
        ratios |= {label: each.ratio for label, each in times.items()}
        wrong += more_wrong
    if not ratios:
        sys.exit("no case gave a right result")
    mean, worst = statistics.geometric_mean(ratios.values()), min(ratios, key=ratios.__getitem__)
    print(
        f"{args.threads} thread(s): mean {mean:.2f}x over {len(ratios)} cases, "
        f"worst {worst} {ratios[worst]:.2f}x, {len(wrong)} wrong"
    )
    return int(bool(wrong) or mean < args.mean or ratios[worst] < args.floor)


if __name__ == "__main__":
    sys.exit(main())
