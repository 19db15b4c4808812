"""Runs one call in both libraries and says how the outcomes differ."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import pytest
import torch

import tensel

from . import convert
from .skips import reason_to_skip

# Relative and absolute.
_TOLERANCES = {
    torch.float16: (1e-3, 1e-5),
    torch.bfloat16: (8e-3, 1e-5),
    torch.float32: (1.3e-6, 1e-5),
    torch.float64: (1e-10, 1e-11),
}
_ERROR_CLASSES = (IndexError, ValueError, TypeError, RuntimeError)
_MOST_FAILURES_SHOWN = 8


class _Aten:
    """torch, with the operators that it keeps out of its top level."""

    def __getattr__(self, name):
        homes = (torch, torch._C._nn, torch.ops.aten)
        return next(getattr(home, name) for home in homes if hasattr(home, name))


TORCH = _Aten()


@dataclass
class Case:
    name: str
    form: str
    call: Callable  # Takes the library, then the arguments.
    args: tuple
    kwargs: dict = field(default_factory=dict)
    dtype: torch.dtype | None = None
    # Whether each element is computed alone. That also fixes the strides of a new result.
    elementwise: bool = False
    # Reduces a result with several right answers to what they have in common.
    essence: Callable | None = None

    def __str__(self):
        shown = [*map(_describe, self.args)]
        shown += [f"{key}={_describe(value)}" for key, value in self.kwargs.items()]
        return f"{self.name}({', '.join(shown)}) as {self.form}"


@dataclass
class Mismatch(Exception):
    kind: str  # raises, accepts, count, dtype, shape, view, strides, values or input.
    text: str
    elements: torch.Tensor | None = None  # A mask of the values that differ.


def _describe(value):
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_describe, value[:8]))}]"
    if not isinstance(value, torch.Tensor):
        return repr(value)
    text = f"{str(value.dtype).removeprefix('torch.')}{list(value.shape)}"
    text += "" if value.is_contiguous() else f" stride {value.stride()}"
    return text + (f" = {value.tolist()}" if 0 < value.numel() <= 4 else "")


def _message(error):
    return f"{type(error).__name__}: {' '.join(str(error).split())[:240]}"


def _attempt(case, library, arguments):
    try:
        return case.call(library, *arguments[0], **arguments[1]), None
    except Exception as error:
        return None, error


def _is_tensor(value):
    return isinstance(value, torch.Tensor | tensel.Tensor)


def _storage_address(tensor):
    return tensor.data_ptr() - tensor.storage_offset() * tensor.element_size()


def _is_view(tensor, arguments):
    address = _storage_address(tensor)
    return any(_is_tensor(a) and a.numel() and _storage_address(a) == address for a in arguments)


def _telling_strides(tensor):
    return [stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True) if size > 1]


def _require_equal(kind, actual, expected):
    if actual != expected:
        raise Mismatch(kind, f"{kind} is {actual}, not {expected}")


def same_bits(a, b):
    return a.shape == b.shape and convert.as_array(a).tobytes() == convert.as_array(b).tobytes()


def _check_layout(case, actual, expected, our_arguments, their_arguments):
    _require_equal("dtype", convert.torch_dtype(actual), expected.dtype)
    _require_equal("shape", tuple(actual.shape), tuple(expected.shape))
    if expected.numel() == 0:
        return
    is_view = _is_view(expected, their_arguments)
    _require_equal("view", _is_view(actual, our_arguments), is_view)
    if is_view or case.elementwise:
        _require_equal("strides", _telling_strides(actual), _telling_strides(expected))
    if is_view:
        _require_equal("offset", actual.storage_offset(), expected.storage_offset())


def _largest_finite(values):
    return float(values.nan_to_num(0, 0, 0).abs().max())


def _check_values(case, actual, expected, exact):
    """Floats may be near PyTorch's, or near its float64 answer `exact()`.

    Where elements mix, they may also be about as far from that answer as PyTorch's own are.
    """
    if not expected.is_floating_point():
        right = actual == expected
    else:
        dtype, (rtol, atol) = expected.dtype, _TOLERANCES[expected.dtype]
        actual, expected = actual.double(), expected.double()
        right = torch.isclose(actual, expected, rtol, atol, equal_nan=True)
        if not right.all():
            truth = exact()
            truth = (
                truth.double() if _is_tensor(truth) and truth.shape == actual.shape else expected
            )
            if not case.elementwise:
                atol += 4 * _largest_finite(expected - truth) + rtol * _largest_finite(truth)
            right |= torch.isclose(actual, truth.to(dtype).double(), rtol, atol, equal_nan=True)
        if case.form == "special values":
            right &= (actual != 0) | (expected != 0) | (actual.signbit() == expected.signbit())
    if not right.all():
        wrong = (~right).nonzero()
        at = tuple(wrong[0].tolist())
        inputs = [
            a.expand(right.shape)[at].item()
            for a in case.args
            if case.elementwise and _is_tensor(a) and a.shape in (right.shape, ())
        ]
        raise Mismatch(
            "values",
            f"{len(wrong)} of {right.numel()} differ; at {list(at)}, {actual[at].item()} is not "
            f"{expected[at].item()}" + (f", for {inputs}" if inputs else ""),
            ~right,
        )


def _as_tensor(value):
    is_float = isinstance(value, float)
    return (
        value
        if _is_tensor(value)
        else torch.tensor(value, dtype=torch.float64 if is_float else None)
    )


def _check_results(case, actual, expected, ours, theirs):
    actual, expected = convert.leaves(actual), convert.leaves(expected)
    _require_equal("count", len(actual), len(expected))
    ours, theirs = convert.leaves(ours), convert.leaves(theirs)
    identical = True
    for a, e in zip(actual, expected, strict=True):
        _require_equal("type", _is_tensor(a) or type(a), _is_tensor(e) or type(e))
        if _is_tensor(e):
            _check_layout(case, a, e, ours, theirs)
        identical = identical and (same_bits(a, e) if _is_tensor(e) else a == e)
    if identical:
        return

    def essence(results, args, kwargs):
        results = [_as_tensor(result) for result in results if result is not None]
        return case.essence(results, *args, **kwargs) if case.essence else results

    def exact(position):
        wide = convert.map_leaves(
            convert.in_float64, convert.copy_in_torch((case.args, case.kwargs))
        )
        result, error = _attempt(case, TORCH, wide)
        return None if error else essence(convert.leaves(result), *wide)[position]

    try:
        actual = essence(convert.to_torch(actual), case.args, case.kwargs)
    except (IndexError, RuntimeError) as error:
        raise Mismatch("values", f"the result is unusable: {_message(error)}") from None
    pairs = zip(actual, essence(expected, case.args, case.kwargs), strict=True)
    for position, (a, e) in enumerate(pairs):
        _check_values(case, a, e, lambda position=position: exact(position))


def _check_inputs_kept(case, ours, theirs=None):
    """An input may change only where PyTorch changes it too."""
    before = convert.leaves((case.args, case.kwargs))
    ours, theirs = convert.leaves(ours), convert.leaves(theirs) if theirs else before
    if len(ours) != len(before):  # A torch.Size became a tuple.
        return
    for original, our, their in zip(before, ours, theirs, strict=True):
        if _is_tensor(original) and not same_bits(our, original) and same_bits(their, original):
            raise Mismatch("input", f"the argument {_describe(original)} was changed")


class Judge:
    """Gathers one test's cases, and fails it with one example of each kind of mismatch."""

    def __init__(self, device):
        self.device = device
        self.counts = Counter()
        self._failures = {}

    def run(self, case):
        """Returns PyTorch's result, or None if it has none."""
        try:
            theirs = convert.copy_in_torch((case.args, case.kwargs))
            ours = convert.to_tensel((case.args, case.kwargs), self.device)
        except convert.NotSharedError:
            self.counts["skipped: complex, sparse or otherwise outside tensel"] += 1
            return None
        expected, their_error = _attempt(case, TORCH, theirs)
        actual, our_error = _attempt(case, tensel, ours)
        if isinstance(our_error, NotImplementedError) and "no kernel for cuda" in str(our_error):
            self.counts["no kernel"] += 1
            return None
        try:
            if isinstance(their_error, TypeError) and case.form == "function":
                raise Mismatch("spelling", f"the sample does not fit: {_message(their_error)}")
            if our_error and their_error:
                _check_inputs_kept(case, ours)
                self.counts["refusals"] += 1
                self._note_error_class(our_error, their_error)
            elif our_error:
                raise Mismatch("raises", f"tensel raises {_message(our_error)}")
            elif their_error:
                raise Mismatch("accepts", f"only PyTorch raises {_message(their_error)}")
            else:
                _check_results(case, actual, expected, ours, theirs)
                if case.form == "function":
                    _check_inputs_kept(case, ours, theirs)
                self.counts["results"] += 1
        except Mismatch as mismatch:
            self._record(case, mismatch)
        return expected

    def _note_error_class(self, ours, theirs):
        expected = next((kind for kind in _ERROR_CLASSES if isinstance(theirs, kind)), Exception)
        if not isinstance(ours, expected):
            self.counts["other class"] += 1

    def _record(self, case, mismatch):
        if reason := reason_to_skip(case, mismatch):
            self.counts[f"skipped: {reason}"] += 1
            return
        self.counts["mismatches"] += 1
        wording = "".join(filter(str.isalpha, mismatch.text.partition(" got (")[0]))[:60]
        key = (mismatch.kind, wording if mismatch.kind in ("raises", "accepts") else "")
        self._failures.setdefault(key, []).append((case, mismatch))

    def conclude(self):
        lines = []
        for found in list(self._failures.values())[:_MOST_FAILURES_SHOWN]:
            case, mismatch = found[0]
            forms = dict.fromkeys(each.form for each, _ in found)
            dtypes = dict.fromkeys(str(each.dtype).removeprefix("torch.") for each, _ in found)
            lines += [
                f"{case}"[:400],
                f"    {mismatch.text}",
                f"    {len(found)} such, in {', '.join(list(forms)[:6])}; {' '.join(dtypes)}",
            ]
        if lines:
            pytest.fail("\n".join(lines), pytrace=False)
        assert self.counts["results"] or self.counts["no kernel"], "no result was compared"
