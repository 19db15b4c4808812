"""What there is to know about dtypes."""

from __future__ import annotations

import builtins

from tensel import _constants, _ops
from tensel._C import Tensor, can_cast, promote_types
from tensel._constants import bfloat16, dtype, float16, float32, float64, int16, int32, int64

__all__ = [
    "can_cast",
    "double",
    "finfo",
    "float",
    "get_default_dtype",
    "half",
    "iinfo",
    "int",
    "long",
    "promote_types",
    "result_type",
    "set_default_dtype",
    "short",
]

half, float, double = float16, float32, float64
short, int, long = int16, int32, int64

# The bits of each floating dtype's fraction, and its decimal digits of precision.
_FRACTIONS = {float16: (10, 3), bfloat16: (7, 2), float32: (23, 6), float64: (52, 15)}


class finfo:
    """The limits of a floating dtype."""

    def __init__(self, type: dtype = float32) -> None:
        if type not in _FRACTIONS:
            raise TypeError(f"finfo() takes a floating dtype, not {type!r}; try iinfo()")
        fraction, digits = _FRACTIONS[type]
        self.bits = 8 * type.itemsize
        largest_exponent = 2 ** (self.bits - fraction - 2) - 1
        self.dtype = type._name
        self.eps: builtins.float = 2.0**-fraction
        self.max: builtins.float = (2 - self.eps) * 2.0**largest_exponent
        self.min = -self.max
        self.smallest_normal: builtins.float = 2.0 ** (1 - largest_exponent)
        self.tiny = self.smallest_normal
        self.resolution: builtins.float = 10.0**-digits

    def __eq__(self, other: object) -> bool:
        return isinstance(other, finfo) and self.dtype == other.dtype

    def __repr__(self) -> str:
        names = ("resolution", "min", "max", "eps", "smallest_normal", "tiny")
        limits = "".join(f"{name}={getattr(self, name):g}, " for name in names)
        return f"finfo({limits}dtype={self.dtype})"


class iinfo:
    """The limits of an integer dtype."""

    def __init__(self, type: dtype) -> None:
        if not isinstance(type, dtype) or type.is_floating_point or type is _constants.bool:
            raise TypeError(f"iinfo() takes an integer dtype, not {type!r}; try finfo()")
        self.bits = 8 * type.itemsize
        self.dtype = type._name
        self.max = (1 << (self.bits - type.is_signed)) - 1
        self.min = -self.max - 1 if type.is_signed else 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, iinfo) and self.dtype == other.dtype

    def __repr__(self) -> str:
        return f"iinfo(min={self.min}, max={self.max}, dtype={self.dtype})"


def get_default_dtype() -> dtype:
    """float32, the dtype that Python's floats get."""
    return float32


def set_default_dtype(d: dtype) -> None:
    """Accepts only float32: no operator depends on a global setting."""
    if d is not float32:
        raise NotImplementedError(f"the default dtype is always float32; pass dtype={d!r} instead")


def result_type(tensor: Tensor | builtins.float, other: Tensor | builtins.float) -> dtype:
    """The dtype of arithmetic on two tensors or numbers."""

    def stand_in(value: Tensor | builtins.float) -> Tensor | builtins.float:
        if isinstance(value, Tensor):
            return _ops.zeros([0] * (value.ndim > 0), dtype=value.dtype)
        return type(value)(0)

    return _ops.where(_ops.zeros((), dtype=bool), stand_in(tensor), stand_in(other)).dtype
