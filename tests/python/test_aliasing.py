"""In-place and out forms on overlapping views give what the same call gives on copies."""

import contextlib
import itertools
import random

import pytest
import torch
from oracle import convert, samples
from oracle.judge import TORCH, Case, same_bits
from oracle.spelling import SUBJECTS

import tensel

pytestmark = pytest.mark.filterwarnings("ignore")

_MOST_SAMPLES = 10
_OFFSETS = [(0, 0), (0, 1), (1, 0)]


def _outcome(call, arguments):
    """The tensor that the call wrote, or None if it was refused."""
    tensel.manual_seed(0)
    try:
        return call(*arguments)
    except NotImplementedError as error:
        pytest.skip(str(error))
    except (RuntimeError, IndexError, ValueError):
        return None


def _require_same_as_on_copies(call, arguments, device, description):
    copies = [convert.to_tensel(each, device) for each in arguments]
    expected = _outcome(call, copies)
    actual = _outcome(call, convert.to_tensel(arguments, device))
    assert (actual is None) == (expected is None), f"{description}: only one call was refused"
    if actual is not None and not same_bits(actual, expected):
        pytest.fail(description, pytrace=False)


def _overlapping(target, source, offsets):
    """Both in one storage. The source keeps its values, which may have to be valid indices."""
    room = torch.ones(max(target.numel(), source.numel()) + 1, dtype=source.dtype)
    pairs = zip((target, source), offsets, strict=True)
    return [room[at : at + each.numel()].view(each.shape).copy_(each) for each, at in pairs]


def _writing_calls(subject, case):
    """Each is a form's name, its target, the inputs, and a call that takes the two in a row."""
    kwargs = convert.to_tensel({k: v for k, v in case.kwargs.items() if not torch.is_tensor(v)})
    names = [key for key in case.kwargs if key not in kwargs]
    inputs = [*(case.kwargs[name] for name in names), *case.args]

    def invoke(function, values, **extra):
        named = dict(zip(names, values, strict=False))
        return function(tensel, *values[len(names) :], **kwargs, **named, **extra)

    if (in_place := subject.in_place()) and torch.is_tensor(case.args[0]):
        others = [*inputs[: len(names)], *case.args[1:]]

        def write_in_place(target, *values):
            return invoke(in_place, [*values[: len(names)], target, *values[len(names) :]])

        yield "in-place", case.args[0], others, write_in_place
    result = case.call(TORCH, *convert.copy_in_torch(case.args), **case.kwargs)
    if subject.info.supports_out and samples.takes_out(case, result):
        results = convert.leaves(result)

        def write_out(target, *values):
            rest = [convert.to_tensel(each, str(target.device)) for each in results[1:]]
            invoke(case.call, values, out=(target, *rest) if rest else target)
            return target

        yield "out", results[0], inputs, write_out


def _check_overlaps(subject, case, judge):
    for form, target, inputs, call in _writing_calls(subject, case):
        sources = [each for each in convert.leaves(inputs) if torch.is_tensor(each)]
        for source, offsets in itertools.product(sources[:3], _OFFSETS):
            if source.dtype != target.dtype or source.numel() == 0:
                continue
            shared_target, shared = _overlapping(target, source, offsets)
            swapped = convert.map_leaves(lambda v, a=source, b=shared: b if v is a else v, inputs)
            description = f"{case}, {form}, with the target and an input at offsets {offsets}"
            _require_same_as_on_copies(call, [shared_target, *swapped], judge.device, description)
            judge.counts["overlaps"] += 1


@pytest.mark.parametrize(
    "subject",
    [s for s in SUBJECTS if not s.is_alias and (s.info.supports_out or s.in_place())],
    ids=lambda subject: subject.id,
)
def test_opinfo_samples_on_overlapping_memory(subject, judge):
    supported = subject.info.supported_dtypes("cpu")
    for dtype in (each for each in (torch.float32, torch.int64, torch.bool) if each in supported):
        cases = samples.plain_cases(subject, dtype)
        for case in random.Random(0).sample(cases, min(len(cases), _MOST_SAMPLES)):
            with contextlib.suppress(convert.NotSharedError):
                _check_overlaps(subject, case, judge)
    if not judge.counts["overlaps"]:
        pytest.skip("no input has the dtype of the result")


_LARGE_CALLS = {
    "copy_": lambda out, a, b: out.copy_(a),
    "add_": lambda out, a, b: out.add_(a),
    "addcmul_": lambda out, a, b: out.addcmul_(a, b),
    "sub_out": lambda out, a, b: tensel.sub(a, b, out=out),
    "where_out": lambda out, a, b: tensel.where(a > b, a, b, out=out),
    "amax_out": lambda out, a, b: tensel.amax(a, 0, out=out[1]),
}


@pytest.mark.parametrize("name", _LARGE_CALLS)
@pytest.mark.parametrize("dtype", [torch.uint8, torch.float16, torch.float32, torch.int64], ids=str)
def test_large_overlapping_views(name, dtype, judge):
    side = 270
    grid = convert.random_tensor((side + 2, 2 * side), dtype, seed=0)
    square = grid.view(-1)[: side * side].view(side, side)
    writable = [
        square,
        square.t(),
        grid.view(-1)[1 : side * side + 1].view(side, side),
        grid[:side, :side],
        grid[1:-1, side - 1 : -1],
        grid[:side, ::2],
        grid[2:, 1::2].t(),
    ]
    readable = [*writable, square[3].expand(side, side), square[:, 5:6].expand(side, side)]
    rng = random.Random(name)
    for out, a in itertools.product(writable, readable):
        arguments = [out, a, rng.choice(readable)]
        description = str(Case(name, "large", None, tuple(arguments)))
        _require_same_as_on_copies(_LARGE_CALLS[name], arguments, judge.device, description)
        judge.counts["overlaps"] += 1
