"""torch's older constructors: `Tensor(2, 3)` and the classes named after dtypes."""

from __future__ import annotations

from tensel import _C, _constants, _ops
from tensel._C import Size, Tensor
from tensel._constants import dtype as Dtype
from tensel._creation import tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tensel._types import DeviceLike

__all__ = [
    "BFloat16Tensor",
    "BoolTensor",
    "ByteTensor",
    "CharTensor",
    "DoubleTensor",
    "FloatTensor",
    "HalfTensor",
    "IntTensor",
    "LongTensor",
    "ShortTensor",
]


def construct(*args: Any, dtype: Dtype | None = None, device: DeviceLike | None = None) -> Tensor:
    """Takes sizes, a storage or a tensor to alias, or data."""
    data = args[0] if len(args) == 1 else None
    if isinstance(data, (Tensor, _C.Storage)):
        if dtype not in (None, data.dtype):
            raise TypeError(f"expected elements of {dtype}, not {data.dtype}")
        return _ops.empty(0, dtype=data.dtype, device=data.device).set_(data)
    if isinstance(data, Size):
        return _ops.empty(data, dtype=dtype, device=device)
    if hasattr(data, "__len__"):
        return tensor(data, dtype=dtype or _constants.float32, device=device)
    return _ops.empty(args or (0,), dtype=dtype, device=device)


class TensorType(type):
    """A class that constructs, and counts as its instances, the CPU tensors of one dtype."""

    dtype: Dtype

    def __call__(cls, *args: Any) -> Tensor:
        return construct(*args, dtype=cls.dtype)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tensor) and instance.dtype is cls.dtype and instance.is_cpu


def type_name(dtype: Dtype, is_cuda: bool) -> str:
    return f"tensel.{'cuda.' * is_cuda}{dtype._aten_name}Tensor"


def parse_type(name: str | TensorType) -> tuple[str, Dtype]:
    """The device and the dtype of a class, or of its name in tensel or torch."""
    if isinstance(name, TensorType):
        return "cpu", name.dtype
    for dtype in _constants.DTYPES:
        for device in ("cpu", "cuda"):
            if str(name).replace("torch.", "tensel.") == type_name(dtype, device == "cuda"):
                return device, dtype
    raise ValueError(f"invalid type: {name!r}")


def _tensor_type(dtype: Dtype) -> TensorType:
    return TensorType(f"{dtype._aten_name}Tensor", (), {"dtype": dtype, "__module__": "tensel"})


BoolTensor = _tensor_type(_constants.bool)
ByteTensor = _tensor_type(_constants.uint8)
CharTensor = _tensor_type(_constants.int8)
ShortTensor = _tensor_type(_constants.int16)
IntTensor = _tensor_type(_constants.int32)
LongTensor = _tensor_type(_constants.int64)
HalfTensor = _tensor_type(_constants.float16)
BFloat16Tensor = _tensor_type(_constants.bfloat16)
FloatTensor = _tensor_type(_constants.float32)
DoubleTensor = _tensor_type(_constants.float64)
