"""Times every declared operator from Python, beside PyTorch and NumPy, and ranks the cases.

Each seed draws other dtypes, shapes and layouts, so a fresh seed gives untuned cases.
"""

import argparse
import json
import random
import statistics
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import layer_cases
import numpy
import torch
from compare import restart_with_tuned_malloc
from sweep_cases import LAYERS, SIDES, VIEWS, Arguments, Declared, declared_operators, draw_inputs

import tensel

Call = Callable[[], Any]

# Where Python's name is not the declared one.
SPELLINGS = {
    "index": "Tensor.__getitem__",
    "embedding": "nn.functional.embedding",
    "log_sigmoid": "nn.functional.logsigmoid",
    "linalg_vector_norm": "linalg.vector_norm",
    "unfold": "Tensor.unfold",
    "mT": "Tensor.mT.__get__",
    "_unique2": "unique",
    "unique_dim": "unique",
}
NUMPY_NAMES = {
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "neg": "negative",
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
    "clamp": "clip",
    "cat": "concatenate",
    "clone": "copy",
    "contiguous": "ascontiguousarray",
    "equal": "array_equal",
    "_unique2": "unique",
    "take_along_dim": "take_along_axis",
    "repeat_interleave": "repeat",
    "index": "ndarray.__getitem__",
    "to": "astype",
}


@dataclass(frozen=True)
class Timing:
    operator: str
    family: str
    size: str
    label: str
    torch: float
    tensel: float
    numpy: float | None = None

    @property
    def ratio(self) -> float:
        return self.torch / self.tensel

    @property
    def ratio_to_faster(self) -> float:
        return min(self.torch, self.numpy or self.torch) / self.tensel


def convert(value: Any, library: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return value.numpy() if library is numpy else library.from_dlpack(value)
    if isinstance(value, torch.dtype):
        return getattr(library, str(value).removeprefix("torch."))
    if isinstance(value, dict):
        return {key: convert(item, library) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(convert(item, library) for item in value)
    return value


def bind(library: Any, name: str, arguments: Arguments) -> Call:
    """A dict at the end of `arguments` holds the keywords."""
    if library is numpy:
        function = attrgetter(NUMPY_NAMES.get(name, name))(numpy)
    elif name in SPELLINGS:
        function = attrgetter(SPELLINGS[name])(library)
    else:
        homes = (library, library.nn.functional, library.Tensor)
        function = next((f for home in homes if callable(f := getattr(home, name, None))), None)
    given = arguments if library is torch else convert(arguments, library)
    keywords = given[-1] if given and isinstance(given[-1], dict) else None
    return partial(function, *given[: -1 if keywords else None], **(keywords or {}))


def numpy_twin(name: str, arguments: Arguments, expected: Any) -> Call | None:
    """NumPy's function of that name, if it computes the same new array."""
    if name in ("tril_indices", "triu_indices"):
        return None  # NumPy's take no column count, and a square of so many rows fills memory.
    try:
        call = bind(numpy, name, arguments)
        got, wanted = numpy.asarray(call()), expected.numpy()
    except (AttributeError, TypeError, ValueError, IndexError, OverflowError):
        return None
    same = got.flags.owndata and (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
    ends = slice(None, None, max(1, got.size // 1000))
    return (
        call if same and numpy.allclose(got.flat[ends], wanted.flat[ends], 1e-2, 0, True) else None
    )


def best_seconds(calls: list[Call], size: str) -> list[float]:
    """Takes turns, so that a slow spell of the machine falls on all alike."""
    repeats = {"tiny": 200, "cache": 3, "memory": 1}[size]
    best = [float("inf")] * len(calls)
    for turn in range(6):
        for k, call in enumerate(calls):
            # A call that is far behind another needs no exact time.
            if turn > 1 and best[k] > max(0.01, 3 * min(best)):
                continue
            start = time.perf_counter()
            for _ in range(repeats):
                call()
            best[k] = min(best[k], (time.perf_counter() - start) / repeats)
    return best


def time_operator(operator: Declared, size: str) -> Timing | None:
    """The first of some drawn calls that PyTorch accepts."""
    for _ in range(40 if operator.recipes else 0):
        inputs = draw_inputs(operator, size)
        try:
            arguments = random.choice(operator.recipes)(inputs)
            calls = [bind(torch, operator.name, arguments)]
            expected = calls[0]()
        except (RuntimeError, TypeError, ValueError, IndexError):
            continue
        calls.append(bind(tensel, operator.name, arguments))
        calls += filter(None, [numpy_twin(operator.name, arguments, expected)])
        others = [a for a in arguments[1:] if isinstance(a, int | float | str | torch.dtype)]
        label = f"{inputs.dtype} {inputs.layout} {inputs.rows}x{inputs.columns} {others or ''}"
        return Timing(operator.name, operator.family, size, label, *best_seconds(calls, size))
    print(f"PyTorch took no call of {operator.name} at {size} size")
    return None


def time_layer(case: layer_cases.Case) -> Timing | None:
    calls: list[Call] = [partial(case.call(m), *case.arguments(m)) for m in (torch, tensel)]
    try:
        calls[0]()
    except (RuntimeError, NotImplementedError):
        return None
    label = case.label.removeprefix(case.operator).strip()
    return Timing(case.operator, "layers", case.size, label, *best_seconds(calls, case.size))


def sweep(args: argparse.Namespace) -> Iterator[Timing | None]:
    def is_wanted(*names: str) -> bool:
        return not args.only or not set(names).isdisjoint(args.only)

    for operator in declared_operators():
        if operator.family in LAYERS or not is_wanted(operator.name, operator.family, "drawn"):
            continue
        random.seed(f"{args.seed} {operator.name}")
        for size in {"tiny"} & set(args.sizes) if operator.family in VIEWS else args.sizes:
            for _ in range(args.draws * (2 if size == "cache" else 1)):
                yield time_operator(operator, size)
    for case in layer_cases.cases():
        if case.size in args.sizes and is_wanted(case.operator, "layers"):
            yield time_layer(case)


def summary(name: str, ratios: list[float]) -> str:
    slow = sum(ratio < 0.9 for ratio in ratios)
    mean = statistics.geometric_mean(ratios)
    return f"{name:32}{mean:6.2f}x over {len(ratios):4}, {slow} under 0.9x"


def report(timings: list[Timing], worst: int) -> None:
    tiny = [t for t in timings if t.size == "tiny"]
    arrays = [t for t in timings if t.size != "tiny"]
    print(f"{'':64}{'PyTorch':>9}{'NumPy':>9}{'tensel':>9} us")
    for t in [
        *sorted(tiny, key=attrgetter("ratio"))[: worst // 3],
        *sorted(arrays, key=attrgetter("ratio_to_faster"))[:worst],
    ]:
        times = "".join(f"{1e6 * s:9.1f}" if s else " " * 9 for s in (t.torch, t.numpy, t.tensel))
        print(f"{t.operator + ' ' + t.label:64}{times}{t.ratio_to_faster:7.2f}x")
    groups = defaultdict(list)
    for t in arrays:
        groups[t.family].append(t.ratio)
    for t in timings:
        groups[f"~{t.size} inputs"].append(t.ratio)
    for name, ratios in sorted(groups.items()):
        print(summary(name.removeprefix("~"), ratios))
    if arrays:
        print(summary("arrays, the faster peer", [t.ratio_to_faster for t in arrays]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="operators, families, drawn or layers")
    parser.add_argument("--sizes", nargs="+", choices=SIDES, default=list(SIDES))
    parser.add_argument("--draws", type=int, default=1, help="cases for each operator and size")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--worst", type=int, default=45, help="how many cases to list")
    parser.add_argument("--json", type=Path, help="a file for every timing")
    args = parser.parse_args()
    restart_with_tuned_malloc()
    torch.set_num_threads(args.threads)
    tensel.set_num_threads(args.threads)
    warnings.simplefilter("ignore")

    timings = [timing for timing in sweep(args) if timing]
    report(timings, args.worst)
    if args.json:
        args.json.write_text(json.dumps([asdict(timing) for timing in timings]))


if __name__ == "__main__":
    main()
