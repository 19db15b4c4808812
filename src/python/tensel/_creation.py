"""Tensors from Python's and NumPy's data."""

from __future__ import annotations

from tensel import _C, _ops
from tensel._C import Tensor

__all__ = ["from_numpy", "tensor"]


def tensor(data, *, dtype=None, device=None) -> Tensor:
    result = _C.from_nested(data, dtype)
    return result if device is None else result.to(device)


def from_numpy(ndarray) -> Tensor:
    return _C.from_buffer(ndarray)
