"""The memory behind tensors."""

from __future__ import annotations

from tensel import _C, _constants, _ops
from tensel._C import Tensor
from tensel._constants import dtype as Dtype
from tensel._legacy import construct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, TypeVar

    from tensel._types import DeviceLike, Number

    _Self = TypeVar("_Self", bound="TypedStorage")

__all__ = [
    "BFloat16Storage",
    "BoolStorage",
    "ByteStorage",
    "CharStorage",
    "DoubleStorage",
    "FloatStorage",
    "HalfStorage",
    "IntStorage",
    "LongStorage",
    "ShortStorage",
    "Storage",
    "TypedStorage",
    "UntypedStorage",
    "is_storage",
]


class TypedStorage(_C.Storage):
    """Memory seen as elements of one dtype. Takes a count, or a sequence of values."""

    _default_dtype = _constants.float32

    def __init__(
        self, *args: Any, dtype: Dtype | None = None, device: DeviceLike | None = None
    ) -> None:
        owner = construct(*args, dtype=dtype or self._default_dtype, device=device)
        super().__init__(owner, owner.dtype)

    def _vector(self) -> Tensor:
        return _ops.tensor(self, 0, [self.size()])

    def __len__(self) -> int:
        return self.size()

    def __sizeof__(self) -> int:
        return super().__sizeof__() + self.element_size() * self.size()

    def __getitem__(self, index: int) -> Number:
        element: Number = self._vector()[index].item()
        return element

    def __setitem__(self, index: int | slice, value: Number) -> None:
        self._vector()[index] = value

    def __iter__(self) -> Iterator[Number]:
        return iter(self.tolist())

    def __reduce__(self) -> tuple[Any, ...]:
        return storage_of, (self._vector(), type(self))

    def tolist(self) -> list[Number]:
        """The elements."""
        return list(self._vector().tolist())

    def fill_(self: _Self, value: Number) -> _Self:
        """Sets every element."""
        self._vector().fill_(value)
        return self

    def copy_(self: _Self, source: TypedStorage) -> _Self:
        """Copies the elements of a storage of the same size."""
        self._vector().copy_(source._vector())
        return self

    def clone(self: _Self) -> _Self:
        """A copy in memory of its own."""
        return storage_of(self._vector().clone(), type(self))

    def untyped(self) -> UntypedStorage:
        """The same memory as bytes."""
        return storage_of(self._vector(), UntypedStorage)


class UntypedStorage(TypedStorage):
    """Memory seen as bytes."""

    _default_dtype = _constants.uint8


def storage_of(tensor: Tensor, kind: type[_Self]) -> _Self:
    storage = kind.__new__(kind)
    _C.Storage.__init__(
        storage, tensor, _constants.uint8 if kind is UntypedStorage else tensor.dtype
    )
    return storage


def is_storage(obj: object) -> bool:
    """Whether `obj` is a storage."""
    return isinstance(obj, TypedStorage)


def _storage_class(dtype: Dtype) -> type[TypedStorage]:
    members = {"_default_dtype": dtype, "__module__": __name__}
    return type(f"{dtype._aten_name}Storage", (TypedStorage,), members)


CLASSES = {dtype: _storage_class(dtype) for dtype in _constants.DTYPES}
BoolStorage = CLASSES[_constants.bool]
ByteStorage = CLASSES[_constants.uint8]
CharStorage = CLASSES[_constants.int8]
ShortStorage = CLASSES[_constants.int16]
IntStorage = CLASSES[_constants.int32]
LongStorage = CLASSES[_constants.int64]
HalfStorage = CLASSES[_constants.float16]
BFloat16Storage = CLASSES[_constants.bfloat16]
FloatStorage = CLASSES[_constants.float32]
DoubleStorage = CLASSES[_constants.float64]
Storage = FloatStorage
