#!/usr/bin/env python3
"""Times the formulas of formulas.yaml against other ways to compute them, on one thread.

Run it with a Python that has PyTorch, on a machine that has Eigen (libeigen3-dev).
"""

import argparse
import math
import os
import sys
import timeit
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from compare import ROOT, TOLERANCE, build, restart_with_tuned_malloc, run


def compiled_times() -> dict[str, float]:
    """The nanoseconds that each formula takes under torch.compile."""
    # Where its own probe of the compiler fails, it silently writes scalar loops.
    os.environ["TORCHINDUCTOR_VEC_ISA_OK"] = "1"
    torch = import_module("torch")
    torch.set_num_threads(1)

    def option(a: Any, b: Any, c: Any) -> Any:
        d = (a / b).log() / c + 0.5 * c
        return a * torch.special.ndtr(d) - b * torch.special.ndtr(d - c)

    def huber(a: Any, b: Any, _: Any) -> Any:
        gap = (a - b).abs()
        return torch.where(gap < 1, 0.5 * gap * gap, gap - 0.5)

    formulas = {
        "adam": lambda a, b, c: a * 0.99 - 0.1 * b / (c.sqrt() + 1e-8),
        "option": option,
        "green": lambda a, b, c: (a - 0.344 * (b - 0.5) - 0.714 * (c - 0.5)).clamp(0, 1),
        "huber": huber,
        "density": lambda a, b, c: 0.39894228 * (-0.5 * ((a - b) / c).square()).exp() / c,
    }
    inputs = [torch.empty(1 << 24).uniform_(0.1, 2) for _ in range(3)]
    calls = {name: partial(torch.compile(f), *inputs) for name, f in formulas.items()}
    return {
        name: min(timeit.repeat(call, number=1, repeat=40)) * 1e9 for name, call in calls.items()
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libtorch", type=Path, required=True, help="holds include/ and lib/")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="tensel's build folder")
    args = parser.parse_args()
    restart_with_tuned_malloc()

    programs = ["bench_fused", "bench_fused_libtorch", "bench_fused_eigen"]
    build(args.build, args.libtorch.resolve(), programs)
    compiled = compiled_times()
    ours, libtorch, eigen = (run(args.build / "benchmarks" / name, 1, "", {}) for name in programs)

    print("| Formula | Declared | Unfused | libtorch | torch.compile | Eigen |\n|" + "---|" * 6)
    wrong = []
    for name, expected in libtorch.items():
        fused = ours[f"{name}_fused"]
        results = (fused, ours[name], eigen[name])
        if not all(math.isclose(r.checksum, expected.checksum, rel_tol=TOLERANCE) for r in results):
            wrong.append(name)
        others = (
            ours[name].nanoseconds,
            expected.nanoseconds,
            compiled[name],
            eigen[name].nanoseconds,
        )
        ratios = " | ".join(f"{time / fused.nanoseconds:.1f}x" for time in others)
        print(f"| {name} | {fused.nanoseconds / 1e6:.2f} ms | {ratios} |")
    if wrong:
        sys.exit(f"the results differ for {', '.join(wrong)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
