"""The operators declared as `linalg_<name>`. A function defined here replaces a declared one."""

from __future__ import annotations

from tensel import _ops
from tensel._C import Tensor
from tensel._declared.linalg import *  # noqa: F403


class LinAlgError(RuntimeError):
    """A matrix is singular, not positive definite, or otherwise has no such factorisation."""


def _tolerance(value: float | Tensor | None, matrices: Tensor) -> Tensor | None:
    return value if value is None or isinstance(value, Tensor) else matrices.new_full((), value)


def pinv(
    input: Tensor,
    rcond: float | Tensor | None = None,
    hermitian: bool = False,
    *,
    atol: float | Tensor | None = None,
    rtol: float | Tensor | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The pseudo-inverse. Singular values up to `atol`, or `rtol` times the largest, count as 0."""
    if rcond is not None and (atol is not None or rtol is not None):
        raise TypeError("pinv() takes either rcond, or atol and rtol")
    atol, rtol = _tolerance(atol, input), _tolerance(rtol if rcond is None else rcond, input)
    return _ops.linalg_pinv(input, atol=atol, rtol=rtol, hermitian=hermitian, out=out)


def matrix_rank(
    input: Tensor,
    tol: float | Tensor | None = None,
    hermitian: bool = False,
    *,
    atol: float | Tensor | None = None,
    rtol: float | Tensor | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The number of singular values above `tol`, or else of those that `pinv` would keep."""
    if tol is not None:
        if atol is not None or rtol is not None:
            raise TypeError("matrix_rank() takes either tol, or atol and rtol")
        atol, rtol = tol, 0.0
    atol, rtol = _tolerance(atol, input), _tolerance(rtol, input)
    return _ops.linalg_matrix_rank(input, atol=atol, rtol=rtol, hermitian=hermitian, out=out)
