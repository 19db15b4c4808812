"""Activations and layers. A function defined here replaces a declared one."""

from __future__ import annotations

from tensel import _ops
from tensel._C import Tensor
from tensel._declared.layers import *  # noqa: F403
from tensel.nn._activations import *  # noqa: F403
from tensel.nn._layers import *  # noqa: F403

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tensel._types import Ints


def normalize(
    input: Tensor, p: float = 2.0, dim: Ints = 1, eps: float = 1e-12, out: Tensor | None = None
) -> Tensor:
    """Divides by the p-norm along `dim`, or by `eps` where that is larger."""
    return _ops.div(input, _ops.norm(input, p, dim, True).clamp_min_(eps), out=out)


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """The rows of `weight` that `input` names. `max_norm` first shortens those rows, in place."""
    if padding_idx is not None and not -len(weight) <= padding_idx < len(weight):
        raise IndexError(f"embedding: padding_idx {padding_idx} is outside {len(weight)} rows")
    rows = _ops.embedding(weight, input)
    if max_norm is not None:
        norms = _ops.norm(rows, norm_type, -1, True)
        weight[input] = rows.mul_(_ops.where(norms > max_norm, max_norm / (norms + 1e-7), 1))
    return rows
