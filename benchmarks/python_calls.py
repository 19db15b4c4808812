"""Times small calls, printing and importing from Python, beside PyTorch and NumPy.

PYTHONPATH=build/python python benchmarks/python_calls.py
"""

import importlib
import statistics
import subprocess
import sys
import timeit
from typing import Any

LIBRARIES = ("tensel", "torch", "numpy")
# A statement for tensel and PyTorch, and NumPy's where it differs. `lib` is the library.
CALLS: dict[str, str | None] = {
    "a + b": None,
    "lib.add(a, b)": None,
    "lib.add(a, b, out=c)": None,
    "a.add_(z)": "lib.add(a, z, a)",
    "a * 2.0": None,
    "1 - a": None,
    "a / 3": None,
    "a < b": None,
    "m + a": None,
    "a.exp()": "lib.exp(a)",
    "a[1]": None,
    "m[1]": None,
    "m[1, 2]": None,
    "a[1:3]": None,
    "m[:, 1]": None,
    "a[i]": None,
    "c[1] = 2.0": None,
    "m.view(-1)": "m.reshape(-1)",
    "m.reshape(2, 8)": None,
    "m.T": None,
    "m.transpose(0, 1)": "m.swapaxes(0, 1)",
    "a.sum()": None,
    "m.sum(dim=0)": "m.sum(axis=0)",
    "m @ m": None,
    "lib.cat([a, b])": "lib.concatenate([a, b])",
    "lib.zeros(4)": None,
    "a.double()": "a.astype(lib.float64)",
    "a.clone()": "a.copy()",
    "s.item()": None,
    "m.shape": None,
    "a.tolist()": None,
    "lib.tensor([1.0, 2.0, 3.0, 4.0])": "lib.array([1.0, 2.0, 3.0, 4.0])",
}


def variables(name: str) -> dict[str, Any]:
    lib = importlib.import_module(name)
    a = lib.asarray([1, 2, 3, 4], dtype=lib.float32)
    m, i = lib.stack([a] * 4), lib.asarray([2, 0])
    return {"lib": lib, "a": a, "b": a + 1, "c": a + 2, "z": a * 0, "m": m, "i": i, "s": a.sum()}


def nanoseconds(timers: list[timeit.Timer], number: int, rounds: int) -> list[float]:
    """The best time of each, taking turns so that all meet the same noise."""
    times = [[timer.timeit(number) for timer in timers] for _ in range(rounds)]
    return [min(column) / number * 1e9 for column in zip(*times, strict=True)]


def time_calls() -> None:
    print(f"{'ns per call':34}" + "".join(f"{name:>9}" for name in LIBRARIES))
    rows = []
    for call, numpy_call in CALLS.items():
        statements = zip(LIBRARIES, (call, call, numpy_call or call), strict=True)
        timers = [timeit.Timer(text, globals=variables(name)) for name, text in statements]
        rows.append(nanoseconds(timers, number=500, rounds=30))
        print(f"{call:34}" + "".join(f"{time:9.0f}" for time in rows[-1]))
    speedups = (statistics.geometric_mean(row[i] / row[0] for row in rows) for i in (1, 2))
    print(f"{'speedup, geometric mean':43}" + "".join(f"{ratio:8.1f}x" for ratio in speedups))


def time_printing() -> None:
    for shape in ((1000, 1000), (100, 100, 100)):
        tensors = [importlib.import_module(name).randn(shape).half() for name in LIBRARIES[:2]]
        timers = [timeit.Timer("repr(x)", globals={"x": tensor}) for tensor in tensors]
        ours, theirs = nanoseconds(timers, number=5, rounds=20)
        print(f"repr of half {shape}: {ours / 1e3:.1f} us, {theirs / ours:.0f}x PyTorch's speed")


def time_import() -> None:
    program = "from time import perf_counter as now; t = now(); import tensel; print(now() - t)"
    runs = [float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(10)]
    print(f"import tensel: {min(runs) * 1e3:.1f} ms")


if __name__ == "__main__":
    time_calls()
    time_printing()
    time_import()
