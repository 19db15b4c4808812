"""Calls every declared operator with extreme arguments, drawn from its signature.

A call returns or raises one of torch's exceptions, and one that raises leaves its tensors as they
were. TENSEL_FUZZ_CALLS sets the calls for each operator, and TENSEL_FUZZ_SEED the seed.
"""

import math
import multiprocessing
import os
import random
import sys
from pathlib import Path

import pytest

import tensel

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))
from codegen.load import load_family  # noqa: E402

CALLS = int(os.environ.get("TENSEL_FUZZ_CALLS", "150"))
SEED = os.environ.get("TENSEL_FUZZ_SEED", "0")
FAMILIES = sorted((ROOT / "declarations").glob("*.yaml"))
DTYPES = [
    getattr(tensel, name)
    for name in ("bool", "uint8", "int8", "int32", "int64", "float16", "float32", "float64")
]
HUGE = (2**63 - 1, -(2**63), 2**62, -(2**62), 2**63 - 2)
REALS = (0.0, -0.0, 0.5, 1.0, 2.0, -1.5, 1e300, -1e300, 1e-300, math.inf, -math.inf, math.nan)
WORDS = (
    "none tanh floor sum mean amax reflect circular replicate same fro nuc r U left ij ,".split()  # noqa: SIM905
)
REFUSALS = (RuntimeError, IndexError, TypeError, ValueError)


class Arguments:
    """Mostly plausible together, so that calls get past the first checks."""

    def __init__(self, draw):
        self.draw = draw
        self.dtype = draw.choice([*DTYPES, tensel.float32, tensel.float32, tensel.float64])
        self.shape = self.any_shape()
        self.tensors = []

    def any_shape(self):
        rank = self.draw.choice((0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 64))
        sizes = (0, 1, 1, 2, 2, 3, 3, 3, 4, 5, 9)
        return [self.draw.choice(sizes) if d < 5 else 1 for d in range(rank)]

    def integer(self):
        draw = self.draw
        return draw.choice(HUGE if draw.random() < 0.15 else (0, 0, 1, 1, 1, 2, 2, 3, -1, -2, 65))

    def number(self):
        return self.draw.choice((self.integer(), self.draw.choice(REALS), True, 2, 0.5))

    def tensor(self, dtype=None):
        draw = self.draw
        if self.tensors and dtype is None and draw.random() < 0.15:
            earlier = draw.choice(self.tensors)
            return earlier.mT if earlier.dim() > 1 and draw.random() < 0.5 else earlier
        dtype = dtype or (self.dtype if draw.random() < 0.85 else draw.choice(DTYPES))
        shape = draw.choice((self.shape, self.shape, self.shape[-1:], self.any_shape()))
        odd = HUGE if dtype == tensel.int64 else REALS if dtype.is_floating_point else (-1, 100)
        values = (0, 1, 1, 2, *(odd if draw.random() < 0.3 else ()))
        wide = tensel.float64 if dtype.is_floating_point else tensel.int64
        memory = tensel.tensor(draw.choices(values, k=2 * math.prod(shape) + 1), dtype=wide)
        step, strides = draw.choice((1, 1, 2)), [0] * len(shape)
        for d in sorted(range(len(shape)), reverse=draw.random() < 0.7):
            strides[d], step = step * (draw.random() > 0.05), step * max(shape[d], 1)
        self.tensors.append(memory.to(dtype).as_strided(shape, strides, 1))
        return self.tensors[-1]

    def of(self, argument):
        draw = self.draw
        if argument.optional and draw.random() < 0.3:
            return None
        several = range(draw.choice((0, 1, 1, 2, 2, 2, 3, 4)))
        makers = {
            "Tensor": lambda: self.tensor(tensel.int64 if "ind" in argument.name else None),
            "IndexTensor": lambda: self.tensor(tensel.int64),
            "MaskTensor": lambda: self.tensor(tensel.bool),
            "Operand": draw.choice((self.tensor, self.number)),
            "TensorList": lambda: [self.tensor() for _ in several],
            "OptionalTensorList": lambda: [self.tensor(draw.choice(DTYPES[::4])) for _ in several],
            "Scalar": self.number,
            "float": lambda: draw.choice(REALS),
            "FloatList": lambda: [draw.choice(REALS) for _ in several],
            "bool": lambda: draw.random() < 0.5,
            "StrictBool": lambda: draw.random() < 0.5,
            "str": lambda: draw.choice(WORDS),
            "ScalarType": lambda: draw.choice(DTYPES),
            "Storage": lambda: self.tensor().storage(),
            "Device": lambda: "cpu",
            "Generator": lambda: None,
            "MemoryFormat": lambda: draw.choice((tensel.channels_last, tensel.contiguous_format)),
        }
        if argument.base in makers:
            return makers[argument.base]()
        return [self.integer() for _ in several] if "List" in argument.base else self.integer()


def snapshot(tensors):
    return [(t.shape, t.stride(), repr(t.reshape(-1).tolist())) for t in tensors]


def spellings(op):
    homes = (tensel.Tensor, tensel, tensel.nn.functional, tensel.linalg)
    names = {op.name, op.name.removeprefix("linalg_")}
    names |= {f"{op.name}_"} if "inplace" in op.variants else set()
    return [
        getattr(home, n) for home in homes for n in sorted(names) if callable(getattr(home, n, 0))
    ]


def fuzz(op, latest):
    draw = random.Random(f"{SEED}{op.signature.text}")
    functions = spellings(op)
    for _ in range(CALLS if functions else 0):
        drawn, positional, named = Arguments(draw), [], {}
        for argument in op.signature.arguments:
            is_left_out = argument.default is not None and draw.random() < 0.2
            if argument.base == "TensorOptions":
                named["dtype"] = draw.choice(DTYPES)
            elif is_left_out and not argument.keyword_only:
                break
            elif not argument.keyword_only:
                positional.append(drawn.of(argument))
            elif not is_left_out:
                named[argument.name] = drawn.of(argument)
        if "out" in op.variants and draw.random() < 0.2:
            outs = tuple(drawn.tensor() for _ in op.signature.results)
            named["out"] = outs if len(outs) > 1 else outs[0]
        function = draw.choice(functions)
        before = snapshot(drawn.tensors)
        shown = [
            (v.dtype, v.shape) if tensel.is_tensor(v) else v
            for v in positional
            if not isinstance(v, list) or not any(map(tensel.is_tensor, v))
        ]
        latest.value = f"{function.__name__}{shown} {list(named)}".encode()[:999]
        try:
            function(*positional, **named)
        except REFUSALS:
            assert snapshot(drawn.tensors) == before, "a refused call changed a tensor"


@pytest.mark.parametrize("path", FAMILIES, ids=lambda path: path.stem)
def test_extreme_arguments(path):
    # In a child, so that a crash or a hang is reported with the call that caused it.
    context = multiprocessing.get_context("fork")
    latest, failures = context.RawArray("c", 1000), []
    for op in load_family(path).operators:
        if op.internal:
            continue
        child = context.Process(target=fuzz, args=(op, latest))
        child.start()
        child.join(30 + CALLS / 100)
        if child.exitcode != 0:
            failures.append(f"exit code {child.exitcode}: {latest.value.decode()}")
            child.kill()
    assert not failures, "\n".join(failures)
