"""The layers of `nn.functional` whose arguments differ from their operators'."""

from __future__ import annotations

import math

from tensel import _ops
from tensel._C import Tensor
from tensel._constants import dtype
from tensel._ops import linear

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from tensel._types import Ints

__all__ = [
    "adaptive_avg_pool2d",
    "batch_norm",
    "cross_entropy",
    "embedding",
    "grid_sample",
    "group_norm",
    "interpolate",
    "l1_loss",
    "linear",
    "log_softmax",
    "max_pool1d",
    "max_pool2d",
    "mse_loss",
    "softmax",
    "unfold",
]

_REDUCTIONS = ("none", "mean", "sum")
_SPATIAL_RANKS = {
    "nearest": (1, 2, 3),
    "nearest-exact": (1, 2, 3),
    "area": (1, 2),
    "linear": (1,),
    "bilinear": (2,),
    "bicubic": (2,),
    "trilinear": (3,),
}


def _choice(name: str, value: str, choices: tuple[str, ...]) -> int:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return choices.index(value)


def _class_dim(input: Tensor, dim: int | None) -> int:
    if dim is not None:
        return dim
    return 0 if input.dim() in (0, 1, 3) else 1


def softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: dtype | None = None
) -> Tensor:
    return _ops.softmax(input, _class_dim(input, dim), dtype)


def log_softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: dtype | None = None
) -> Tensor:
    return _ops.log_softmax(input, _class_dim(input, dim), dtype)


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """The row of weight for each index. max_norm first shrinks those rows in weight itself."""
    rows = _ops.embedding(weight, input)
    if max_norm is None:
        return rows
    norms = _ops.linalg_vector_norm(rows, norm_type, [-1], True)
    rows = _ops.where(norms > max_norm, rows * (max_norm / (norms + 1e-7)), rows)
    weight.index_copy_(0, input.flatten(), rows.reshape(input.numel(), weight.size(1)))
    return rows


def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    if training and input.dim() > 1 and input.numel() == input.size(1) > 0:
        raise ValueError(f"training needs more than one value per channel, not size {input.shape}")
    if eps < 0 or (training and eps == 0):
        raise ValueError(f"eps must be positive, not {eps}")
    return _ops.batch_norm(
        input, weight, bias, running_mean, running_var, training, momentum, eps, False
    )


def max_pool1d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    dilation: Ints = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Tensor | tuple[Tensor, Tensor]:
    step = () if stride is None else stride
    pool = _ops.max_pool1d_with_indices if return_indices else _ops.max_pool1d
    return pool(input, kernel_size, step, padding, dilation, ceil_mode)


def max_pool2d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    dilation: Ints = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Tensor | tuple[Tensor, Tensor]:
    step = () if stride is None else stride
    pool = _ops.max_pool2d_with_indices if return_indices else _ops.max_pool2d
    return pool(input, kernel_size, step, padding, dilation, ceil_mode)


def adaptive_avg_pool2d(input: Tensor, output_size: int | Sequence[int | None]) -> Tensor:
    """A size of None is the input's."""
    if isinstance(output_size, int):
        return _ops.adaptive_avg_pool2d(input, output_size)
    if input.dim() <= len(output_size):
        raise ValueError(f"input of size {input.shape} has too few dimensions for {output_size}")
    sizes = enumerate(output_size, -len(output_size))
    return _ops.adaptive_avg_pool2d(input, [input.size(d) if n is None else n for d, n in sizes])


def unfold(
    input: Tensor, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1
) -> Tensor:
    return _ops.im2col(input, kernel_size, dilation, padding, stride)


def _per_axis(name: str, value: object, rank: int) -> list[Any]:
    values = list(value) if isinstance(value, (list, tuple)) else [value] * rank
    if len(values) != rank:
        raise ValueError(f"{name} must have a value for each of {rank} dimensions, not {value}")
    return values


def interpolate(
    input: Tensor,
    size: Ints | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    """Resizes an [N, C, ...] input in one of PyTorch's modes, such as nearest or bilinear."""
    rank = input.dim() - 2
    if rank not in _SPATIAL_RANKS.get(mode, ()):
        raise NotImplementedError(f"mode {mode!r} cannot resize an input of size {input.shape}")
    if mode in ("nearest", "nearest-exact", "area") and align_corners is not None:
        raise ValueError(f"align_corners does not apply to mode {mode!r}")
    if antialias and mode not in ("bilinear", "bicubic"):
        raise ValueError(f"antialias does not apply to mode {mode!r}")

    scales: Sequence[float | None] = [None] * rank
    if size is not None and scale_factor is None and not recompute_scale_factor:
        sizes: list[int] = _per_axis("size", size, rank)
    elif size is None and scale_factor is not None:
        factors: list[float] = _per_axis("scale_factor", scale_factor, rank)
        sizes = [math.floor(input.size(d) * factor) for d, factor in enumerate(factors, 2)]
        scales = scales if recompute_scale_factor else factors
    else:
        raise ValueError("expected either size, or scale_factor and perhaps recompute_scale_factor")

    def resize(images: Tensor, size: list[int], y: float | None, x: float | None) -> Tensor:
        if mode == "area":
            return _ops.adaptive_avg_pool2d(images, size)
        if mode == "nearest":
            return _ops.upsample_nearest2d(images, size, y, x)
        if mode == "nearest-exact":
            return _ops._upsample_nearest_exact2d(images, size, y, x)
        bilinear = _ops._upsample_bilinear2d_aa if antialias else _ops.upsample_bilinear2d
        bicubic = _ops._upsample_bicubic2d_aa if antialias else _ops.upsample_bicubic2d
        return (bicubic if mode == "bicubic" else bilinear)(images, size, bool(align_corners), y, x)

    if rank == 1:
        lines = resize(input.unsqueeze(2), [1, *sizes], None, scales[0]).squeeze(2)
        return lines if mode == "area" else lines.contiguous()  # As in PyTorch.
    if rank == 2:
        return resize(input, sizes, scales[0], scales[1])
    planes = resize(input.flatten(1, 2), sizes[1:], scales[1], scales[2])
    stacks = planes.unflatten(1, input.shape[1:3]).flatten(3)
    return resize(stacks, [sizes[0], stacks.size(3)], scales[0], None).unflatten(3, sizes[1:])


def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Normalises each group of channels in each sample of an [N, C, ...] input."""
    if input.dim() < 2:  # As in PyTorch, the operator itself raises IndexError.
        raise RuntimeError(f"group_norm: input must have size [N, C, ...], not {list(input.shape)}")
    return _ops.group_norm(input, num_groups, weight, bias, eps)


def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Tensor:
    interpolation = _choice("mode", mode, ("bilinear", "nearest", "bicubic"))
    padding = _choice("padding_mode", padding_mode, ("zeros", "border", "reflection"))
    return _ops.grid_sampler(input, grid, interpolation, padding, bool(align_corners))


def mse_loss(input: Tensor, target: Tensor, *, reduction: str = "mean") -> Tensor:
    return _ops.mse_loss(input, target, _choice("reduction", reduction, _REDUCTIONS))


def l1_loss(input: Tensor, target: Tensor, *, reduction: str = "mean") -> Tensor:
    return _ops.l1_loss(input, target, _choice("reduction", reduction, _REDUCTIONS))


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    how = _choice("reduction", reduction, _REDUCTIONS)
    return _ops.cross_entropy_loss(input, target, weight, how, ignore_index, label_smoothing)
