"""Tensor's hand-written methods: every public function defined here.

One replaces the declared method of its name, whose function form stays in `_ops`.
"""

from __future__ import annotations

import builtins

from tensel import _C, _constants, _creation, _exchange, _legacy, _ops, functional
from tensel import storage as storages
from tensel._C import Tensor
from tensel._constants import dtype as Dtype
from tensel._constants import memory_format as MemoryFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from tensel._types import DeviceLike, DtypeLike, Ints, Number


def __repr__(self: Tensor) -> str:
    return _C.to_string(self)


def __format__(self: Tensor, spec: str) -> str:
    return format(self.item(), spec) if self.ndim == 0 else object.__format__(self, spec)


def __sizeof__(self: Tensor) -> int:
    """Counts the elements, so that schedulers such as Dask's can weigh a tensor."""
    return object.__sizeof__(self) + min(self.nbytes, self.untyped_storage().nbytes())


def __iter__(self: Tensor) -> Iterator[Tensor]:
    if self.ndim == 0:
        raise TypeError("iteration over a 0-dim tensor")
    return map(self.__getitem__, range(len(self)))


def __reversed__(self: Tensor) -> Tensor:
    return self.flip(0)


def __contains__(self: Tensor, element: Tensor | Number) -> bool:
    return bool(_ops.eq(self, element).any())


def __reduce_ex__(self: Tensor, protocol: Any) -> tuple[Any, ...]:
    if builtins.type(self) is Tensor:
        return _exchange.unpack, _exchange.pack(self, protocol)
    return as_subclass, (self.detach(), builtins.type(self)), getattr(self, "__dict__", None)


def __copy__(self: Tensor) -> Tensor:
    copy = self.as_subclass(builtins.type(self))
    if hasattr(self, "__dict__"):
        vars(copy).update(vars(self))
    return copy


def __deepcopy__(self: Tensor, memo: dict[Any, Any]) -> Tensor:
    """Copies the whole storage, once for all the views in one deep copy."""
    from copy import deepcopy

    source = self.untyped_storage()
    key = ("tensel storage", source._identity())
    if key not in memo:
        memo[key] = source.clone(), source
    copy = _ops.tensor(memo[key][0], self.storage_offset(), self.shape, self.stride(), self.dtype)
    memo[id(self)] = copy = copy.as_subclass(builtins.type(self))
    if hasattr(self, "__dict__"):
        vars(copy).update(deepcopy(vars(self), memo))
    return copy


def as_subclass(self: Tensor, cls: builtins.type[Tensor]) -> Tensor:
    """A view that is an instance of `cls`. Operators return plain tensors for it."""
    return Tensor.__new__(cls, self)


def numpy(self: Tensor, *, force: bool = False) -> Any:
    """An array over the tensor's memory. With `force`, a GPU tensor is copied."""
    import numpy

    if self.is_cuda and not force:
        raise TypeError(f"cannot share a tensor on {self.device} with NumPy; call cpu() first")
    if self.dtype is _constants.bfloat16:
        raise TypeError("NumPy has no bfloat16; call float() first")
    return numpy.asarray(memoryview(self.cpu()))


def __array__(self: Tensor, dtype: Any = None, copy: bool | None = None) -> Any:
    array = self.numpy()
    result = array.astype(array.dtype if dtype is None else dtype, copy=bool(copy))
    if copy is False and result is not array:
        raise ValueError(f"copy=False, but {self.dtype} must be converted to {dtype}")
    return result


def __array_wrap__(self: Tensor, array: Any, *details: Any) -> Tensor:
    """Makes NumPy's ufuncs return a tensor for a tensor."""
    return _C.from_buffer(array)


def __dlpack__(
    self: Tensor,
    *,
    stream: int | None = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> Any:
    return _exchange.export_capsule(self, stream, max_version, dl_device, copy)


def __dlpack_device__(self: Tensor) -> tuple[int, int]:
    return _exchange.DLPACK_CUDA if self.is_cuda else _exchange.DLPACK_CPU, self.device.index or 0


def storage(self: Tensor) -> storages.TypedStorage:
    """The memory behind the tensor, as elements of its dtype."""
    return storages.storage_of(self, storages.CLASSES[self.dtype])


def untyped_storage(self: Tensor) -> storages.UntypedStorage:
    """The memory behind the tensor, as bytes."""
    return storages.storage_of(self, storages.UntypedStorage)


def type(
    self: Tensor, dtype: Dtype | _legacy.TensorType | str | None = None, non_blocking: bool = False
) -> Any:
    """Converts to a dtype or a class such as ByteTensor. With neither, gives the class's name."""
    if dtype is None:
        return _legacy.type_name(self.dtype, self.is_cuda)
    return self.to(dtype) if isinstance(dtype, Dtype) else self.to(*_legacy.parse_type(dtype))


def cuda(self: Tensor, device: DeviceLike | None = None, non_blocking: bool = False) -> Tensor:
    """The tensor on a GPU, copied only if it is not there."""
    if device is None:
        return self if self.is_cuda else self.to("cuda", non_blocking=non_blocking)
    if _constants.device(device).type != "cuda":
        raise RuntimeError(f"cuda: {device} is not a GPU")
    return self.to(device, non_blocking=non_blocking)


def get_device(self: Tensor) -> int:
    """The GPU's index, or -1 on the CPU."""
    return self.device.index or 0 if self.is_cuda else -1


def is_complex(self: Tensor) -> bool:
    """False: tensel has no complex dtypes."""
    return False


def conj(self: Tensor) -> Tensor:
    """The tensor itself, as its elements are real."""
    return self


def resolve_conj(self: Tensor) -> Tensor:
    """The tensor itself, as its elements are real."""
    return self


def requires_grad_(self: Tensor, requires_grad: bool = True) -> Tensor:
    """Accepts only False: tensel has no autograd."""
    _creation.refuse_gradients(requires_grad)
    return self


def new(self: Tensor, *args: Any, device: DeviceLike | None = None) -> Tensor:
    """A tensor of this dtype and device, from sizes or data."""
    return _legacy.construct(*args, dtype=self.dtype, device=device or self.device)


def new_tensor(
    self: Tensor, data: Any, *, dtype: DtypeLike | None = None, device: DeviceLike | None = None
) -> Tensor:
    """A copy of `data`, by default with this tensor's dtype and device."""
    target = self.device if device is None else device
    return _creation.tensor(data, dtype=dtype or self.dtype, device=target)


def nonzero(self: Tensor, *, as_tuple: bool = False) -> Any:
    """The indices of the elements that are not zero: a row each, or a tensor per dimension."""
    return functional.nonzero(self, as_tuple=as_tuple)


def norm(
    self: Tensor,
    p: float | str | None = "fro",
    dim: Ints | None = None,
    keepdim: bool = False,
    dtype: DtypeLike | None = None,
) -> Tensor:
    """The p-norm over `dim`; see `tensel.norm`."""
    return functional.norm(self, p, dim, keepdim, dtype=dtype)


def unique(
    self: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """The distinct elements; see `tensel.unique`."""
    return functional.unique(self, sorted, return_inverse, return_counts, dim)


def unique_consecutive(
    self: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Any:
    """The first of each run of equal elements; see `tensel.unique_consecutive`."""
    return functional.unique_consecutive(self, return_inverse, return_counts, dim)


def _cast_to(name: str, dtype: Dtype) -> Callable[..., Tensor]:
    def cast(self: Tensor, *, memory_format: MemoryFormat | None = None) -> Tensor:
        return (
            self.to(dtype) if memory_format is None else self.to(dtype, False, False, memory_format)
        )

    cast.__name__ = cast.__qualname__ = name
    cast.__doc__ = f"The tensor as {dtype}, copied only if it has another dtype."
    return cast


def _install() -> None:
    members: dict[str, object] = {
        name: member
        for name, member in globals().items()
        if getattr(member, "__globals__", None) is globals()
        and (name.endswith("__") or not name.startswith("_"))
    }
    for dtype in _constants.DTYPES:
        members[dtype._aten_name.lower()] = _cast_to(dtype._aten_name.lower(), dtype)
    members |= dict.fromkeys(("requires_grad", "is_sparse", "is_quantized", "is_meta"), False)
    members |= {"grad": None, "grad_fn": None, "is_leaf": True, "layout": _constants.strided}
    members |= {"data": property(Tensor.detach), "real": property(lambda self: self)}
    members |= {"H": Tensor.T, "mH": Tensor.mT}
    # NumPy's scalars and arrays then leave `x * tensor` to the tensor.
    members["__array_priority__"] = 1000
    for name, member in members.items():
        setattr(Tensor, name, member)


_install()
