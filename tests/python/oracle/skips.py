"""Every mismatch that is not tensel's fault, with its reason.

The cases still run: an entry excuses only the mismatches that it describes. Deliberate differences
are also in docs/differences.md.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Skip:
    reason: str
    names: str  # A pattern for the whole of the case's name.
    kinds: str  # Of Mismatch.
    text: str = ""  # A pattern to find in the mismatch's text, which quotes any error.
    when: Callable = lambda case: True
    elements: Callable | None = None  # Gives a mask of the only elements that may differ.


def _first_overlaps_itself(case):
    x = case.args[0]
    places = torch.arange(x.untyped_storage().nbytes()).as_strided(x.shape, x.stride())
    return places.unique().numel() < x.numel()


def _has_no_tensor(case):
    return not any(map(torch.is_tensor, case.args))


def _exceeds(dtype, values):
    limits = torch.iinfo(dtype)
    return ~((values > limits.min - 1) & (values < limits.max + 1.0))


def _converts_out_of_range(case):
    x = case.args[0]
    return _exceeds(getattr(x, case.name)().dtype, x.double()) & x.is_floating_point()


def _where(test):
    """Picks elements by a test of the operands, in float64."""
    return lambda case: test(*(torch.as_tensor(each).double() for each in case.args))


SKIPS = [
    Skip(
        "older PyTorch truncates an int64 range's bounds before counting",
        "arange",
        "shape",
        when=lambda case: torch.__version__ < "2.14" and case.dtype == torch.int64,
    ),
    Skip(
        "PyTorch returns a tensor with gaps when asked for a contiguous one",
        "to|b?float(16)?|bool|byte|char|double|half|int|long|short",
        "view",
        when=lambda case: (
            case.kwargs.get("memory_format") == torch.contiguous_format
            and not case.args[0].is_contiguous()
        ),
    ),
    Skip(
        "sinc of a whole number is 0, where PyTorch's rounding error has a sign",
        "sinc",
        "values",
        "0.0 is not -?0.0,",
        elements=_where(lambda x: x == x.round()),
    ),
    Skip(
        "an out tensor of a wider dtype is accepted",
        "aminmax|gather|multinomial",
        "accepts",
        "out tensor to have dtype|expects Long tensor out",
    ),
    Skip(
        "one operand must be a tensor",
        r"add|sub(tract)?|mul(tiply)?|(true_|floor_)?div(ide)?(\..*)?",
        "raises",
        "TypeError",
        _has_no_tensor,
    ),
    Skip(
        "a new result is laid out like the first operand",
        r"__r\w+__|rsub|ldexp|nn.functional.logsigmoid",
        "strides",
        when=lambda case: "in-place" not in case.form,
    ),
    Skip(
        "a float outside an integer dtype has no defined value in it",
        "byte|char|short|int|long",
        "values",
        elements=_converts_out_of_range,
    ),
    Skip(
        "PyTorch's gcd with -128 is negative",
        "gcd",
        "values",
        elements=_where(lambda a, b: (a == -128) | (b == -128)),
    ),
    Skip(
        "either zero is the extreme of 0 and -0",
        r"(max|min)(imum|.binary)|clamp_m(ax|in)|fm(ax|in)",
        "values",
        elements=_where(lambda a, b: (a == 0) & (b == 0)),
    ),
    Skip(
        "PyTorch's sums and widths wrap",
        "trapezoid",
        "values",
        when=lambda case: case.dtype in (torch.uint8, torch.int8),
    ),
    Skip(
        "the multiple overflows",
        "lcm",
        "values",
        elements=lambda case: _exceeds(case.dtype, _where(torch.mul)(case)),
    ),
    Skip(
        "PyTorch's 2 ** other overflows",
        "ldexp",
        "values",
        elements=_where(lambda x, power: power >= 128),
    ),
    Skip(
        "PyTorch overflows on the way to a finite answer",
        r"sinc|round\.decimals_3",
        "values",
        elements=_where(lambda x: x.isfinite() & (x.abs() > 1e305)),
    ),
    Skip(
        "PyTorch gives NaN when the quotient overflows",
        "fmod|remainder",
        "values",
        elements=_where(lambda a, b: (a / b).isinf() & a.isfinite() & (b != 0)),
    ),
    Skip(
        "pow takes no bools, as in PyTorch except for a bool number",
        "pow",
        "raises",
        "dtype bool",
        lambda case: case.args[1] is True,
    ),
    Skip(
        "a negative number is refused for uint8",
        "nn.functional.threshold",
        "raises",
        r"value -\d+ cannot be converted to uint8",
    ),
    Skip(
        "an output that overlaps itself is refused",
        ".*",
        "raises",
        "elements share memory",
        _first_overlaps_itself,
    ),
    Skip(
        "an output of another size is resized, whatever its strides",
        "index_select",
        "accepts",
        "more than one element of the written-to tensor",
    ),
    Skip("PyTorch cannot flatten a strided input", "take_along_dim", "accepts", "view size is not"),
    Skip(
        "PyTorch's differences of uint8 wrap around",
        "nn.functional.pairwise_distance",
        "values",
        when=lambda case: case.dtype == torch.uint8,
    ),
    Skip("PyTorch has no kernel for the dtype", ".*", "accepts", "not implemented for '"),
    Skip(
        "an output may overlap an input",
        ".*",
        "accepts",
        "input tensor and the written-to tensor refer to a single memory location",
    ),
]


def reason_to_skip(case, mismatch):
    for skip in SKIPS:
        if (
            mismatch.kind in skip.kinds.split()
            and re.fullmatch(skip.names, case.name)
            and re.search(skip.text, mismatch.text)
            and skip.when(case)
            and not (skip.elements and (mismatch.elements & ~skip.elements(case)).any())
        ):
            return skip.reason
    return None
