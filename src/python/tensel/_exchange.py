"""Sharing memory with other libraries, and sending tensors to other processes."""

from __future__ import annotations

from tensel import _C, _ops
from tensel._C import Tensor
from tensel._constants import dtype, uint8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tensel._types import Buffer, DeviceLike

__all__ = ["from_dlpack", "from_numpy", "to_dlpack"]

DLPACK_CPU, DLPACK_CUDA = 1, 2
# How DLPack's protocol names CUDA's default stream, whose own handle is null.
_LEGACY_STREAM = 1


def from_numpy(ndarray: Any) -> Tensor:
    """A tensor over the array's memory. Negative strides and foreign byte order are copied."""
    if not hasattr(type(ndarray), "__array_finalize__"):
        raise TypeError(f"from_numpy() takes a numpy.ndarray, not {type(ndarray).__name__}")
    if ndarray.dtype.kind not in "biuf":
        raise TypeError(f"from_numpy: tensel has no dtype for NumPy's {ndarray.dtype}")
    return _C.from_buffer(ndarray)


def _request_capsule(source: Any) -> object:
    kind, index = source.__dlpack_device__()
    options = {}
    if kind == DLPACK_CUDA:
        options["stream"] = _C.cuda_current_stream(index) or _LEGACY_STREAM
    try:
        return source.__dlpack__(max_version=(1, 0), **options)
    except TypeError:  # The protocol's way to recognise a producer from before version 1.
        return source.__dlpack__(**options)


def from_dlpack(
    ext_tensor: Any, *, device: DeviceLike | None = None, copy: bool | None = None
) -> Tensor:
    """A tensor over the memory of a DLPack capsule, or of an object that has `__dlpack__`."""
    if hasattr(type(ext_tensor), "__array_finalize__"):
        shared = from_numpy(ext_tensor)  # NumPy's DLPack refuses what this copies.
    elif hasattr(ext_tensor, "__dlpack__"):
        shared = _C.from_capsule(_request_capsule(ext_tensor))
    else:
        shared = _C.from_capsule(ext_tensor)
    result = shared.to(device, copy=bool(copy))
    # Only memory of tensel's own can be resized.
    if copy is False and result.numel() > 0 and result.untyped_storage().resizable():
        raise ValueError("copy=False, but this array's device, strides or byte order need a copy")
    return result


def to_dlpack(tensor: Tensor) -> Any:
    """An unversioned DLPack capsule over the tensor's memory, to be consumed once."""
    return _C.to_capsule(tensor, False, False)


def export_capsule(
    tensor: Tensor,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    """Answers `__dlpack__`."""
    target: DeviceLike | None = None
    if dl_device is not None:
        if dl_device[0] not in (DLPACK_CPU, DLPACK_CUDA):
            raise BufferError(f"cannot export to DLPack device {dl_device}")
        target = "cpu" if dl_device[0] == DLPACK_CPU else dl_device[1]
    exported = tensor.to(target, copy=bool(copy))
    if copy is False and exported is not tensor:
        raise BufferError(f"copy=False, but the tensor is on {tensor.device}")
    versioned = max_version is not None and max_version[0] >= 1
    if exported.is_read_only and not versioned:
        raise BufferError("the tensor is read-only, which only DLPack 1.0 and later can say")
    if exported.is_cuda and stream != -1:
        _C.cuda_make_stream_wait(stream or _LEGACY_STREAM, exported.device)
    return _C.to_capsule(exported, versioned, exported is not tensor)


def pack(tensor: Tensor, protocol: int) -> tuple[Any, ...]:
    """The arguments of `unpack`. From protocol 5, a dense tensor's bytes are not copied."""
    from pickle import PickleBuffer

    order = sorted(range(tensor.ndim), key=tensor.stride, reverse=True)
    is_dense = tensor.permute(order).is_contiguous()
    dense = tensor.cpu() if is_dense else tensor.contiguous().cpu()
    raw = dense.as_strided([dense.numel()], [1]).view(uint8)
    data = PickleBuffer(raw) if protocol >= 5 else bytes(memoryview(raw))
    return data, tensor.dtype, tuple(dense.shape), dense.stride(), str(tensor.device), protocol < 5


def unpack(
    data: Buffer,
    dtype: dtype,
    size: tuple[int, ...],
    stride: tuple[int, ...],
    device: str,
    copy: bool,
) -> Tensor:
    """Stored pickles name this function and its arguments, which therefore cannot change."""
    view = memoryview(data)
    if view.nbytes == 0:
        return _ops.empty(0, dtype=dtype, device=device).as_strided(size, stride)
    raw = _C.from_buffer(view.cast("B"))
    raw = raw.to(device, copy=copy or raw.data_ptr() % dtype.itemsize != 0)
    return raw.view(dtype).as_strided(size, stride)
