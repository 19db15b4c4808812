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
