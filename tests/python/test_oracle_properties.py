"""Seeded random programs, judged by PyTorch: chains of views, and large calls in every layout."""

import math
import random

import pytest
import torch
from oracle import convert
from oracle.judge import Case, same_bits
from oracle.layouts import LARGE_SHAPES, broadcastable, laid_out

import tensel

pytestmark = pytest.mark.filterwarnings("ignore")

_WIDE_FLOATS = (torch.float32, torch.float64)


def _factors(rng, count):
    sizes = [1] * rng.randint(1, 4)
    for prime in (2, 3, 5):
        while count and count % prime == 0:
            sizes[rng.randrange(len(sizes))] *= prime
            count //= prime
    sizes[-1] *= count
    return sizes


def _random_view(rng, x):
    """A method's name and arguments, which are usually valid for x."""
    rank = x.dim()
    dim, other = (rng.randint(-max(rank, 1), max(rank - 1, 0)) for _ in range(2))
    size = x.size(dim) if rank else 1
    start = rng.randint(0, size // 2)
    return rng.choice(
        [
            ("transpose", dim, other),
            ("permute", rng.sample(range(rank), rank)),
            ("movedim", dim, other),
            ("unsqueeze", rng.randint(-rank - 1, rank)),
            ("squeeze", dim),
            ("select", dim, rng.randint(-size, size)),
            ("narrow", dim, start, rng.randint(min(size - start, 1), size - start)),
            ("__getitem__", (..., slice(rng.randint(-4, 1), None, rng.randint(1, 3)))),
            ("__getitem__", (None, slice(rng.randint(0, 1), rng.randint(-2, 7)))),
            ("expand", [2, *(3 if each == 1 else -1 for each in x.shape)]),
            ("diagonal", rng.randint(-1, 1), dim, other),
            ("unfold", dim, rng.randint(1, 3), rng.randint(1, 2)),
            ("flatten", dim, other),
            ("unflatten", dim, _factors(rng, size)),
            ("view", _factors(rng, x.numel())),
            ("reshape", _factors(rng, x.numel())),
        ]
    )


def _random_operator(rng, x):
    dim = rng.randrange(max(x.dim(), 1))
    return rng.choice(
        [
            ("contiguous",),
            ("clone",),
            ("double",),
            ("sign",),
            ("mul", 2),
            ("add", broadcastable(rng, x.shape, rng.choice(convert.DTYPES))),
            ("gt", broadcastable(rng, x.shape, x.dtype)),
            ("amax", dim, rng.random() < 0.5),
            ("tile", [2]),
        ]
    )


def _steps_case(start, steps):
    def call(lib, x, steps):
        for name, *args in steps:
            x = getattr(x, name)(*args)
        return x

    return Case("chain", "chain", call, (start, steps), dtype=start.dtype)


@pytest.mark.parametrize("seed", range(4))
def test_chains_of_views_and_operators(judge, seed):
    rng = random.Random(seed)
    for _ in range(150):
        shape = [
            rng.choice([1, 2, 3, 4, 6, 0 if seed == 0 else 5]) for _ in range(rng.randint(0, 4))
        ]
        x = start = laid_out(rng, shape, rng.choice(convert.DTYPES))
        steps = []
        for _ in range(8):
            step = (_random_view if rng.random() < 0.75 else _random_operator)(rng, x)
            result = judge.run(_steps_case(start, [*steps, step]))
            if result is not None and result.numel() < 5000:
                x, steps = result, [*steps, step]
    judge.conclude()


_POINTWISE = {
    "add": lambda t, a, b, c: a + b,
    "mul": lambda t, a, b, c: a * b,
    "maximum": lambda t, a, b, c: t.maximum(a, b),
    "lt": lambda t, a, b, c: a < b,
    "where": lambda t, a, b, c: t.where(c > 0, a, b),
    "addcmul": lambda t, a, b, c: t.addcmul(a.double(), b.double(), c.double()),
    "sigmoid": lambda t, a, b, c: t.sigmoid(a),
    "powers": lambda t, a, b, c: t.stack([a.float() ** power for power in (0, 1, 2, 3, -1, -2)]),
    "add a number": lambda t, a, b, c: a + 3,
    "to": lambda t, a, b, c: a.abs().to(c.dtype) if a.dtype != t.bool else a.to(c.dtype),
    "clone": lambda t, a, b, c: a.clone(),
}
_WRITING = {
    "contiguous": lambda t, a, b, c: a.contiguous(),
    "copy_": lambda t, a, b, c: a.copy_(b.clamp_min(0)),
    "fill_": lambda t, a, b, c: a.fill_(1),
    "triu_": lambda t, a, b, c: a.triu_(1),
    "mul_": lambda t, a, b, c: a.mul_(b),
    "maximum_out": lambda t, a, b, c: t.maximum(b.expand_as(a), c, out=a),
}


def _pointwise_cases(name, call):
    rng = random.Random(name)
    for shape in LARGE_SHAPES * 4:
        dtypes = rng.choices(convert.DTYPES, k=3)
        dtypes = dtypes if rng.random() < 0.5 else dtypes[:1] * 3
        args = [
            laid_out(rng, shape, dtypes[0]),
            *(broadcastable(rng, shape, d) for d in dtypes[1:]),
        ]
        # PyTorch rounds or wraps a 0-dim operand to the others' dtype first, and tensel does not.
        for each in args:
            if each.dim() == 0 and each.is_floating_point():
                each.round_()
            elif each.dim() == 0 and each.is_signed() and torch.uint8 in dtypes:
                each.abs_()
        yield Case(name, "large", call, tuple(args), dtype=dtypes[0], elementwise=True)


_REDUCTIONS = {
    "sum": (convert.DTYPES, lambda t, x, dims, keep: x.sum(dims, keep)),
    "sum in float64": (convert.DTYPES, lambda t, x, dims, keep: x.sum(dims, dtype=t.float64)),
    "amax": (convert.DTYPES, lambda t, x, dims, keep: x.amax(dims, keep)),
    "amin": (convert.DTYPES, lambda t, x, dims, keep: x.amin(dims, keep)),
    "any": (convert.DTYPES, lambda t, x, dims, keep: (x > 8.99).any(dims, keep)),
    "all": (convert.DTYPES, lambda t, x, dims, keep: x.all(dims, keep)),
    "mean": (convert.DTYPES[6:], lambda t, x, dims, keep: x.mean(dims, keep)),
    "var": (convert.DTYPES[6:], lambda t, x, dims, keep: x.var(dims, keepdim=keep)),
    "norm": (_WIDE_FLOATS, lambda t, x, dims, keep: x.norm(2, dims, keep)),
}


def _reduction_cases(name):
    rng = random.Random(name)
    dtypes, call = _REDUCTIONS[name]
    for shape in LARGE_SHAPES * 5:
        dtype = rng.choice(dtypes)
        x = laid_out(rng, shape, dtype) if rng.random() < 0.8 else broadcastable(rng, shape, dtype)
        dims = rng.sample(range(len(shape)), rng.randint(1, len(shape)))
        yield Case(name, "large", call, (x.expand(shape), dims, rng.random() < 0.5), dtype=dtype)


def _large_cases(name):
    if name in _REDUCTIONS:
        return _reduction_cases(name)
    return _pointwise_cases(name, (_POINTWISE | _WRITING)[name])


@pytest.fixture
def restored_threads():
    before = tensel.get_num_threads()
    yield
    tensel.set_num_threads(before)


@pytest.mark.parametrize("name", [*_POINTWISE, *_WRITING, *_REDUCTIONS])
@pytest.mark.usefixtures("restored_threads")
def test_large_calls_on_any_thread_count(judge, name):
    for case in _large_cases(name):
        tensel.set_num_threads(1)
        if judge.run(case) is None or judge.device != "cpu":
            continue
        alone = case.call(tensel, *convert.to_tensel(case.args))
        tensel.set_num_threads(2)
        if not same_bits(case.call(tensel, *convert.to_tensel(case.args)), alone):
            pytest.fail(f"{case} depends on the thread count")
    judge.conclude()


def test_distances_taken_in_pieces(judge):
    rng = random.Random(0)
    for shape in [(600_001,), (3, 200_003), (911, 877)]:
        a, b = (laid_out(rng, shape, torch.float64) for _ in range(2))
        for p in (0, 1, 3, -1, math.inf, -math.inf):
            judge.run(Case("dist", "large", lambda t, *args: t.dist(*args), (a, b, p)))
    judge.conclude()


def test_equal_finds_a_lone_difference(judge):
    rng = random.Random(0)
    for shape in LARGE_SHAPES * 3:
        a = laid_out(rng, shape, rng.choice(convert.DTYPES))
        b = laid_out(rng, shape, rng.choice([a.dtype, torch.float64])).copy_(a)
        judge.run(Case("equal", "large", lambda t, a, b: t.equal(a, b), (a, b)))
        at = tuple(rng.choice([0, size // 8, size - 1]) for size in shape)
        b[at] = b[at] == 0
        judge.run(Case("equal", "large", lambda t, a, b: t.equal(a, b), (a, b)))
    judge.conclude()


def test_results_too_large_for_the_cache(judge):
    rng = random.Random(0)
    row = laid_out(rng, (1801,), torch.float64)
    column = laid_out(rng, (1803, 1), torch.float32)
    judge.run(Case("add", "large", lambda t, a, b: a + b, (row, column), elementwise=True))
    judge.run(Case("to", "large", lambda t, a: a.expand(1803, 1801).double(), (column,)))
    judge.run(Case("repeat", "large", lambda t, a: a.repeat(1803, 1), (row,)))
    judge.conclude()
