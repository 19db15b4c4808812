"""Functions of `tensel` whose Python spelling differs from their declaration.

A function here, once in `__all__`, replaces the declared one of its name, which stays in `_ops`.
"""

from __future__ import annotations

from tensel import _ops
from tensel._C import Size, Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, TypeGuard

    from tensel._types import DtypeLike, Ints

__all__ = [
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "block_diag",
    "broadcast_shapes",
    "broadcast_tensors",
    "cartesian_prod",
    "cdist",
    "einsum",
    "is_complex",
    "is_floating_point",
    "is_tensor",
    "meshgrid",
    "nonzero",
    "norm",
    "numel",
    "split",
    "tensordot",
    "unique",
    "unique_consecutive",
]


def is_tensor(obj: object) -> TypeGuard[Tensor]:
    """Whether `obj` is a tensor."""
    return isinstance(obj, Tensor)


def is_floating_point(input: Tensor) -> bool:
    """Whether the dtype is floating."""
    return Tensor.is_floating_point(input)


def is_complex(input: Tensor) -> bool:
    """False: tensel has no complex dtypes."""
    return input.dtype.is_complex


def numel(input: Tensor) -> int:
    """The number of elements."""
    return Tensor.numel(input)


def split(tensor: Tensor, split_size_or_sections: Ints, dim: int = 0) -> tuple[Tensor, ...]:
    """Views of consecutive parts along `dim`: all of one size, or of the listed sizes."""
    return _ops.split(tensor, split_size_or_sections, dim)


def _one_or_each(tensors: tuple[Any, ...]) -> Any:
    return tensors[0] if len(tensors) == 1 else tensors


def atleast_1d(*tensors: Tensor | Sequence[Tensor]) -> Any:
    """Each tensor, viewed with at least one dimension."""
    return _ops.atleast_1d(_one_or_each(tensors))


def atleast_2d(*tensors: Tensor | Sequence[Tensor]) -> Any:
    """Each tensor, viewed with at least two dimensions."""
    return _ops.atleast_2d(_one_or_each(tensors))


def atleast_3d(*tensors: Tensor | Sequence[Tensor]) -> Any:
    """Each tensor, viewed with at least three dimensions."""
    return _ops.atleast_3d(_one_or_each(tensors))


def block_diag(*tensors: Tensor) -> Tensor:
    """A matrix with the tensors along its diagonal."""
    return _ops.block_diag(tensors)


def cartesian_prod(*tensors: Tensor) -> Tensor:
    """A row for each way to take one element from each vector."""
    return _ops.cartesian_prod(tensors)


def broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    """Views of the tensors, expanded to one shape."""
    return _ops.broadcast_tensors(tensors)


def broadcast_shapes(*shapes: Ints) -> Size:
    """The shape that tensors of these shapes broadcast to."""
    point = _ops.empty(())
    sizes = [Size((shape,) if isinstance(shape, int) else shape) for shape in shapes]
    return _ops.broadcast_tensors([point, *map(point.expand, sizes)])[0].shape


def meshgrid(
    *tensors: Tensor | Sequence[Tensor], indexing: str | None = None
) -> tuple[Tensor, ...]:
    """Views of the vectors, each running along one dimension of a grid."""
    vectors: Any = tensors
    if len(tensors) == 1 and not isinstance(tensors[0], Tensor):
        vectors = tensors[0]
    return _ops.meshgrid(vectors, indexing="ij" if indexing is None else indexing)


def nonzero(input: Tensor, *, as_tuple: bool = False, out: Tensor | None = None) -> Any:
    """The indices of the elements that are not zero: a row each, or a tensor per dimension."""
    if as_tuple and out is not None:
        raise TypeError("nonzero() does not take both as_tuple and out")
    return _ops.where(input) if as_tuple else _ops.nonzero(input, out=out)


def norm(
    input: Tensor,
    p: float | str | None = "fro",
    dim: Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
    dtype: DtypeLike | None = None,
) -> Tensor:
    """The p-norm over `dim`, or over all elements. "fro" is the 2-norm, "nuc" the nuclear one."""
    if p == "nuc":
        return _ops.linalg_norm(input, "nuc", dim, keepdim, dtype=dtype, out=out)
    if isinstance(p, str):
        if p != "fro":
            raise RuntimeError(f"norm: p must be a number, 'fro' or 'nuc', not {p!r}")
        if isinstance(dim, (list, tuple)) and len(dim) > 2:
            raise RuntimeError(f"norm: 'fro' takes at most 2 dimensions, not {dim}")
        p = 2
    return _ops.norm(input, p, dim, keepdim, dtype=dtype, out=out)


_COMPUTE_MODES = (
    "use_mm_for_euclid_dist_if_necessary",
    "use_mm_for_euclid_dist",
    "donot_use_mm_for_euclid_dist",
)


def cdist(x1: Tensor, x2: Tensor, p: float = 2.0, compute_mode: str = _COMPUTE_MODES[0]) -> Tensor:
    """The p-norm of each row of `x1` minus each row of `x2`. Every mode gives the same result."""
    if compute_mode not in _COMPUTE_MODES:
        raise ValueError(f"cdist: compute_mode must be in {_COMPUTE_MODES}, not {compute_mode!r}")
    return _ops.cdist(x1, x2, p)


def _subscripts(labels: Sequence[Any]) -> str:
    letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
    if not all(label is ... or label in range(len(letters)) for label in labels):
        raise ValueError(f"einsum: subscripts must be ... or in [0, 52), not {labels}")
    return "".join("..." if label is ... else letters[label] for label in labels)


def einsum(*args: Any) -> Tensor:
    """Sums of products: `einsum("ij,jk", a, b)`, or `einsum(a, [0, 1], b, [1, 2])`."""
    if len(args) < 2:
        raise ValueError("einsum: expected subscripts and at least one operand")
    if isinstance(args[0], Tensor):
        inputs = ",".join(map(_subscripts, args[1::2]))
        result = f"->{_subscripts(args[-1])}" if len(args) % 2 else ""
        return _ops.einsum(inputs + result, args[:-1:2])
    listed = len(args) == 2 and isinstance(args[1], list | tuple)
    return _ops.einsum(args[0], args[1] if listed else args[1:])


def tensordot(
    a: Tensor, b: Tensor, dims: int | Sequence[Ints] | Tensor = 2, out: Tensor | None = None
) -> Tensor:
    """Sums products over the last `dims` dimensions of a and the first of b, or two lists."""
    given: Any = dims
    if isinstance(dims, Tensor):
        given = dims.item() if dims.numel() == 1 else dims.tolist()
    if isinstance(given, int):
        if not 0 <= given <= min(a.dim(), b.dim()):
            raise RuntimeError(f"tensordot: dims {given} does not fit {a.shape} and {b.shape}")
        given = range(-given, 0), range(given)
    dims_a, dims_b = ((each,) if isinstance(each, int) else tuple(each) for each in given)
    return _ops.tensordot(a, b, dims_a, dims_b, out=out)


def _asked_for(results: tuple[Tensor, ...], return_inverse: bool, return_counts: bool) -> Any:
    flags = (True, return_inverse, return_counts)
    return _one_or_each(tuple(each for each, flag in zip(results, flags, strict=True) if flag))


def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """The distinct elements, or slices along `dim`; then their positions and counts if asked."""
    if dim is None:
        results: tuple[Tensor, ...] = _ops._unique2(input, sorted, return_inverse, return_counts)
    else:
        results = _ops.unique_dim(input, dim, sorted, return_inverse, return_counts)
    return _asked_for(results, return_inverse, return_counts)


def unique_consecutive(
    input: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Any:
    """The first of each run of equal elements; then their positions and counts if asked."""
    results = _ops.unique_consecutive(input, return_inverse, return_counts, dim)
    return _asked_for(results, return_inverse, return_counts)
