"""Times the declared operators beside PyTorch, in several dtypes, sizes and layouts.

The cases come from the declarations, so a new operator joins without an edit. They are ranked by
their ratio to PyTorch and summed up by dtype, layout and size.
"""

import argparse
import random
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch

import tensel

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
from codegen.load import load_family  # noqa: E402

DTYPES = ("float32", "float64", "float16", "bfloat16", "int32", "int64", "uint8")
SIZES = {"tiny": (3, 5), "cache": (157, 203), "memory": (2003, 1499)}
LAYOUTS = ("contiguous", "transposed", "strided", "broadcast", "short")
HEAVY = (
    "kron",
    "diag_embed",
    "diagflat",
    "cdist",
    "cov",
    "corrcoef",
    "inner",
    "linear",
    "isin",
    "scaled_dot_product_attention",
    "unbind",
    "split",
    "one_hot",
    "cartesian_prod",
)
NUMBERS = {"Scalar": 2, "float": 0.5, "int": 2, "bool": False, "StrictBool": True}


@dataclass(frozen=True)
class Case:
    operator: str
    types: tuple[str, ...]
    dtype: str
    size: str
    layout: str
    dim: int


def declared_calls() -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each operator that starts with a tensor, and the types of the arguments to give it."""
    for path in sorted((ROOT / "declarations").glob("*.yaml")):
        for op in load_family(path).operators:
            wanted = [a for a in op.signature.arguments if a.default is None or a.name == "dim"]
            types = tuple(argument.base for argument in wanted if not argument.keyword_only)
            known = {*NUMBERS, "Tensor", "Operand", "MaskTensor", "Dim", "DimList"}
            has_tensor = {"Tensor", "Operand"} & set(types)
            if not op.internal and not op.signature.mutates and has_tensor and set(types) <= known:
                yield op.name, types


@cache
def make_tensor(dtype: str, size: str, layout: str, position: int) -> Any:
    rows, columns = SIZES[size]
    if layout == "short":
        rows, columns = rows * columns // 3, 3
    if position > 0 and layout in ("broadcast", "short"):
        rows = 1
    is_float = dtype.startswith(("float", "bfloat"))
    values = torch.rand(rows, columns * (2 if layout == "strided" else 1))
    values = values * 0.8 + 0.1 if is_float else values * 2 if dtype == "bool" else values * 9 + 1
    values = (values if is_float else values.floor()).to(getattr(torch, dtype))
    if layout == "transposed" and position == 0:
        return values.t().contiguous().t()
    return values[:, ::2] if layout == "strided" else values


def bind(library: Any, case: Case) -> Callable[[], object]:
    arguments: list[object] = []
    for position, kind in enumerate(case.types):
        if kind in NUMBERS or kind.startswith("Dim"):
            arguments.append(NUMBERS.get(kind, case.dim))
        else:
            dtype = "bool" if kind == "MaskTensor" else case.dtype
            tensor = make_tensor(dtype, case.size, case.layout, position)
            arguments.append(tensor if library is torch else tensel.from_dlpack(tensor))
    homes = (library, library.nn.functional, library.Tensor)
    function = next(getattr(home, case.operator) for home in homes if hasattr(home, case.operator))
    return lambda: function(*arguments)


def seconds(call: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


def measure(case: Case) -> tuple[float, float] | None:
    """PyTorch's time and tensel's, or None if PyTorch has no such call."""
    try:
        peer = bind(torch, case)
        peer()
    except (RuntimeError, TypeError, ValueError, IndexError, StopIteration):
        return None
    own = bind(tensel, case)
    count = {"tiny": 100, "cache": 3, "memory": 1}[case.size]
    rounds = [(seconds(peer, count), seconds(own, count)) for _ in range(4)]
    return min(theirs for theirs, _ in rounds), min(ours for _, ours in rounds)


def report(times: dict[Case, tuple[float, float]], worst: int) -> None:
    ratios = {case: peer / own for case, (peer, own) in times.items()}
    for case in sorted(ratios, key=ratios.__getitem__)[:worst]:
        peer, own = (1e6 * value for value in times[case])
        label = f"{case.operator} {case.dtype} {case.size} {case.layout} dim={case.dim}"
        print(f"{label:60}{peer:11.1f} us{own:11.1f} us{ratios[case]:7.2f}x")
    for field in ("size", "dtype", "layout"):
        groups = defaultdict(list)
        for case, ratio in ratios.items():
            if field == "size" or case.size != "tiny":
                groups[getattr(case, field)].append(ratio)
        for name, group in sorted(groups.items()):
            slow = sum(ratio < 0.9 for ratio in group)
            mean = statistics.geometric_mean(group)
            print(f"{field:7}{name:11} mean {mean:6.2f}x over {len(group):4}, {slow} under 0.9x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operators", nargs="*", help="only these")
    parser.add_argument("--per-operator", type=int, default=8, help="cases drawn for each")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--worst", type=int, default=40, help="how many cases to list")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    tensel.set_num_threads(args.threads)

    draw = random.Random(args.seed)
    times = {}
    for name, types in dict.fromkeys(declared_calls()):
        # Their results grow with the square of the input, or they factorise it.
        is_heavy = name.startswith(("linalg_", "cholesky")) or name in HEAVY
        if (name not in args.operators) if args.operators else is_heavy:
            continue
        for _ in range(args.per_operator):
            size = draw.choices(list(SIZES), (2, 5, 1))[0]
            case = Case(
                name, types, draw.choice(DTYPES), size, draw.choice(LAYOUTS), draw.randrange(2)
            )
            if measured := measure(case):
                times[case] = measured
    report(times, args.worst)


if __name__ == "__main__":
    main()
