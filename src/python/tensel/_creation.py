"""Tensors from Python's and other libraries' data."""

from __future__ import annotations

from tensel import _C, _ops
from tensel._C import Tensor
from tensel._constants import float32
from tensel._exchange import from_dlpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tensel._types import Buffer, DeviceLike, DtypeLike

__all__ = ["as_tensor", "asarray", "frombuffer", "tensor"]

_PLAIN_DATA = frozenset({list, tuple, float, int, bool})


def _shared(data: Any, copy: bool | None = None) -> Tensor | None:
    """A tensor over the memory of an array of any library; None for other data."""
    if type(data) in _PLAIN_DATA:
        return None
    if isinstance(data, Tensor):
        return data
    return from_dlpack(data, copy=copy) if hasattr(data, "__dlpack__") else None


def refuse_gradients(requires_grad: bool) -> None:
    if requires_grad:
        raise RuntimeError("requires_grad=True: tensel has no autograd")


def tensor(
    data: Any,
    *,
    dtype: DtypeLike | None = None,
    device: DeviceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A copy of a number, an array, or nested sequences of them."""
    if requires_grad:
        refuse_gradients(requires_grad)
    if type(data) not in _PLAIN_DATA and (array := _shared(data)) is not None:
        return array.to(device, dtype, copy=True)
    result = _C.from_nested(data, dtype)
    return result if device is None else result.to(device)


def as_tensor(
    data: Any, dtype: DtypeLike | None = None, device: DeviceLike | None = None
) -> Tensor:
    """Like `tensor`, but shares an array's memory where the dtype and device allow."""
    array = _shared(data)
    return tensor(data, dtype=dtype, device=device) if array is None else array.to(device, dtype)


def asarray(
    obj: Any,
    *,
    dtype: DtypeLike | None = None,
    device: DeviceLike | None = None,
    copy: bool | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """Like `as_tensor`, with `copy` to demand or forbid a copy. Reads raw bytes as `dtype`."""
    refuse_gradients(requires_grad)
    array = _shared(obj, False if copy is False else None)
    if isinstance(obj, (bytes, bytearray, memoryview)):
        array = frombuffer(obj, dtype=dtype or float32)
    elif type(obj).__name__ == "PyCapsule":
        array = from_dlpack(obj)
    if array is None:
        result = tensor(obj, dtype=dtype, device=device)
    else:
        result = array.to(device, dtype, copy=bool(copy))
    if copy is False and result is not array:
        raise ValueError("asarray: copy=False, but this data, dtype and device need a copy")
    return result


def frombuffer(
    buffer: Buffer,
    *,
    dtype: DtypeLike,
    count: int = -1,
    offset: int = 0,
    requires_grad: bool = False,
) -> Tensor:
    """A vector over `count` elements of the buffer, from byte `offset`. Copies if misaligned."""
    refuse_gradients(requires_grad)
    itemsize = _ops.empty(0, dtype=dtype).itemsize
    view = memoryview(buffer)
    available = view.nbytes - offset
    length = available if count < 0 else count * itemsize
    if offset < 0 or not 0 <= length <= available or length % itemsize:
        raise ValueError(
            f"frombuffer: {view.nbytes} bytes do not fit count={count} and offset={offset} "
            f"with elements of {itemsize} bytes"
        )
    if length == 0:
        return _ops.empty(0, dtype=dtype)
    raw = _C.from_buffer(view.cast("B")[offset : offset + length])
    return (raw.clone() if raw.data_ptr() % itemsize else raw).view(dtype)
