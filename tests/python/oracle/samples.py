"""Turns an OpInfo's inputs into cases, few and small enough that every operator runs in minutes."""

import math
import random
from dataclasses import replace
from unittest import mock

import numpy as np
import torch
from torch.testing._internal.opinfo import core

from . import convert
from .essences import ESSENCES
from .judge import TORCH, Case

_MOST_SAMPLES = 120  # For each dtype; likewise the reference inputs.
_SAMPLES_IN_EVERY_FORM = 12  # The others take turns.
_MOST_GENERATED_ELEMENTS = 2000
_MOST_ELEMENTS = 200_000
_ELEMENTWISE = ["clone", "contiguous", "where", "clamp", "lerp", "addcmul", "addcdiv"]


def _make_small_tensor(*shape, **kwargs):
    """The element-wise generators ask for a million elements, which costs more than the test."""
    if len(shape) == 1 and isinstance(shape[0], tuple) and len(shape[0]) == 2:
        shrink = math.ceil(math.sqrt(math.prod(shape[0]) / _MOST_GENERATED_ELEMENTS)) or 1
        shape = (tuple(size // shrink for size in shape[0]),)
    return torch.testing.make_tensor(*shape, **kwargs)


def _generate(function, *args):
    torch.default_generator.manual_seed(0)
    random.seed(0)
    np.random.seed(0)
    with mock.patch.object(core, "make_tensor", _make_small_tensor):
        return list(function(*args)) if function else []


def _is_small(sample):
    values = convert.leaves((sample.input, sample.args, sample.kwargs))
    return all(v.numel() <= _MOST_ELEMENTS for v in values if isinstance(v, torch.Tensor))


def _some(samples, dtype):
    """Each dtype gets another choice, so that together they leave little out."""
    samples = list(filter(_is_small, samples))
    if len(samples) <= _MOST_SAMPLES:
        return samples
    return random.Random(str(dtype)).sample(samples, _MOST_SAMPLES)


def _case(subject, sample, dtype):
    info = subject.info
    return Case(
        name=subject.name,
        form="function",
        call=subject.function(),
        args=(sample.input, *sample.args),
        kwargs=convert.without_unshared_defaults(sample.kwargs),
        dtype=dtype,
        elementwise=isinstance(info, core.UnaryUfuncInfo | core.BinaryUfuncInfo)
        or info.name in _ELEMENTWISE,
        essence=ESSENCES.get(subject.operators[0]),
    )


def _like(results, make):
    return make(results) if isinstance(results, torch.Tensor) else tuple(map(make, results))


def takes_out(case, expected):
    """Whether PyTorch has an out form for these arguments."""
    args, kwargs = convert.copy_in_torch((case.args, case.kwargs))
    try:
        case.call(TORCH, *args, **kwargs, out=_like(expected, lambda t: t.new_empty(0)))
    except (TypeError, RuntimeError):
        return False
    return True


def _with_out(case, expected, fits):
    """The out form, into tensors of the right size but with gaps, or into empty ones.

    PyTorch answers by its function form, as some of its out forms write outside such tensors.
    """

    def call(lib, *args, out, **kwargs):
        if lib is TORCH:
            out = case.call(lib, *args, **kwargs)
        else:
            case.call(lib, *args, out=out, **kwargs)
        return [each.clone(memory_format=lib.contiguous_format) for each in convert.leaves(out)]

    out = _like(
        expected, lambda t: convert.with_gaps(t.new_ones(t.shape)) if fits else t.new_empty(0)
    )
    return replace(case, form="out", call=call, kwargs={**case.kwargs, "out": out})


def _other_forms(subject, case, expected, turn, method, in_place):
    """Functions that each make a case."""

    def strided(base):
        if "as_strided" in case.name or "resize" in case.name:  # These read the storage itself.
            return base
        args, kwargs = convert.map_leaves(convert.with_gaps, (base.args, base.kwargs))
        return replace(base, form=f"strided {base.form}", args=args, kwargs=kwargs)

    forms = [lambda: strided(case)]
    if isinstance(case.args[0], torch.Tensor):
        if method:
            forms.append(lambda: replace(case, form="method", call=method))
        if in_place:
            writing = replace(case, form="in-place", call=in_place)
            forms.append(lambda: strided(writing) if turn % 2 else writing)
    if subject.info.supports_out and takes_out(case, expected):
        forms.append(lambda: _with_out(case, expected, fits=turn % 2))
    return forms


def run_samples(judge, subject):
    info, method, in_place = subject.info, subject.method(), subject.in_place()
    for number, dtype in enumerate(convert.DTYPES):
        if dtype not in info.supported_dtypes("cpu"):
            continue
        arguments = (info, "cpu", dtype, False)
        samples = _some(_generate(info.sample_inputs_func, *arguments), dtype)
        if subject.is_alias:
            samples = samples[:_SAMPLES_IN_EVERY_FORM]
        else:
            samples += _some(_generate(info.reference_inputs_func, *arguments), dtype)
        for position, sample in enumerate(samples):
            case = _case(subject, sample, dtype)
            expected = judge.run(case)
            if expected is None:
                continue
            turn = position + number
            if position < _SAMPLES_IN_EVERY_FORM:
                forms = _other_forms(subject, case, expected, turn, method, in_place)
            else:
                forms = _other_forms(subject, case, expected, turn // 4, method, in_place)
                forms = [forms[turn % len(forms)]]
            for form in forms:
                judge.run(form())


def run_error_inputs(judge, subject):
    for error in _generate(subject.info.error_inputs_func, subject.info, "cpu"):
        judge.run(replace(_case(subject, error.sample_input, None), form="error input"))


def _takes_only_operands(subject, kind):
    return isinstance(subject.info, kind) and not subject.is_alias and "__" not in subject.name


def _operand_case(subject, form, *operands):
    kwargs = subject.info.sample_kwargs("cpu", operands[0].dtype, operands[0])[0]
    sample = core.SampleInput(operands[0], args=operands[1:], kwargs=kwargs)
    return replace(_case(subject, sample, operands[0].dtype), form=form)


def run_promotions(judge, subject):
    """Each dtype meets each other one, as a vector and as a 0-dim tensor, and each kind of number.

    The values are small and whole, so that they are the same in every dtype.
    """
    if not _takes_only_operands(subject, core.BinaryUfuncInfo):
        return
    for dtype in convert.DTYPES:
        left = torch.tensor([3, 0, 1, 2]).to(dtype)
        vectors = [torch.tensor([2, 1, 1, 3]).to(other) for other in convert.DTYPES]
        for right in (*vectors, *(vector[0] for vector in vectors), True, 2, 2.0):
            judge.run(_operand_case(subject, "mixed dtypes", left, right))


def _special_values(dtype):
    if dtype == torch.bool:
        return torch.tensor([False, True])
    if not dtype.is_floating_point:
        limits = torch.iinfo(dtype)
        return torch.tensor([1, 2, 3, 7, 64, -2, -7, limits.min + 1, limits.max]).to(dtype)
    limits = torch.finfo(dtype)
    sizes = [0, limits.tiny / 4, limits.tiny, limits.eps, 0.5, 1, 2, 2.5, 3, 100, limits.max]
    values = torch.tensor([*sizes, math.inf, math.nan], dtype=dtype)
    return torch.cat([values, -values[:-1]])


def run_special_values(judge, subject):
    """Every value, or pair of values, from the edges of each dtype."""
    count = 2 if isinstance(subject.info, core.BinaryUfuncInfo) else 1
    if not _takes_only_operands(subject, core.UnaryUfuncInfo | core.BinaryUfuncInfo):
        return
    for dtype in filter(subject.info.supported_dtypes("cpu").__contains__, convert.DTYPES):
        grids = torch.meshgrid([_special_values(dtype)] * count, indexing="ij")
        judge.run(_operand_case(subject, "special values", *(each.flatten() for each in grids)))


def plain_cases(subject, dtype):
    samples = _generate(subject.info.sample_inputs_func, subject.info, "cpu", dtype, False)
    return [_case(subject, sample, dtype) for sample in _some(samples, dtype)]
