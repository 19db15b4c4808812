"""Dtypes, devices and memory formats. The extension looks them up by name."""

from __future__ import annotations

import builtins

__all__ = [
    "OutOfMemoryError",
    "bfloat16",
    "bool",
    "channels_last",
    "channels_last_3d",
    "contiguous_format",
    "device",
    "dtype",
    "float16",
    "float32",
    "float64",
    "int8",
    "int16",
    "int32",
    "int64",
    "layout",
    "memory_format",
    "preserve_format",
    "strided",
    "uint8",
]


class OutOfMemoryError(RuntimeError):
    """An allocation failed."""


class _Constant:
    """An object that is the only one of its name, and is pickled and copied as that name."""

    __slots__ = ("_name",)

    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return f"tensel.{self._name}"

    def __reduce__(self) -> str:
        return self._name


class dtype(_Constant):
    """The type of a tensor's elements."""

    __slots__ = ("_aten_name", "is_floating_point", "is_signed", "itemsize")
    is_complex = False

    def __init__(self, name: str, aten_name: str, itemsize: int) -> None:
        super().__init__(name)
        self._aten_name = aten_name
        self.itemsize = itemsize
        self.is_floating_point = "float" in name
        self.is_signed = name not in ("bool", "uint8")


class memory_format(_Constant):
    """An order of dimensions in memory."""

    __slots__ = ()


class layout(_Constant):
    """How elements are stored. Every tensor is `strided`."""

    __slots__ = ()


class device:
    """The CPU or a GPU: `device("cpu")`, `device("cuda:1")` or `device("cuda", 1)`."""

    __slots__ = ("_index", "_type")

    def __init__(self, type: str | int | device, index: int | None = None) -> None:
        if not isinstance(type, (str, int, device)):
            raise TypeError(f"device() takes a str or an int, not {builtins.type(type).__name__}")
        name = f"cuda:{type}" if isinstance(type, int) else str(type)
        name += "" if index is None else f":{index}"
        kind, colon, number = name.partition(":")
        if kind not in ("cpu", "cuda") or (colon and not (number.isascii() and number.isdigit())):
            raise RuntimeError(f"unknown device '{name}'; use cpu, cuda or cuda:<index>")
        self._type: str = kind
        self._index: int | None = int(number) if colon else None

    @property
    def type(self) -> str:
        return self._type

    @property
    def index(self) -> int | None:
        return self._index

    def __str__(self) -> str:
        return self._type if self._index is None else f"{self._type}:{self._index}"

    def __repr__(self) -> str:
        index = "" if self._index is None else f", index={self._index}"
        return f"device(type='{self._type}'{index})"

    def __eq__(self, other: object) -> builtins.bool:
        return isinstance(other, device) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[object, ...]:
        return device, (str(self),)


bool = dtype("bool", "Bool", 1)
uint8 = dtype("uint8", "Byte", 1)
int8 = dtype("int8", "Char", 1)
int16 = dtype("int16", "Short", 2)
int32 = dtype("int32", "Int", 4)
int64 = dtype("int64", "Long", 8)
float16 = dtype("float16", "Half", 2)
bfloat16 = dtype("bfloat16", "BFloat16", 2)
float32 = dtype("float32", "Float", 4)
float64 = dtype("float64", "Double", 8)
DTYPES = (bool, uint8, int8, int16, int32, int64, float16, bfloat16, float32, float64)

contiguous_format = memory_format("contiguous_format")
preserve_format = memory_format("preserve_format")
channels_last = memory_format("channels_last")
channels_last_3d = memory_format("channels_last_3d")
strided = layout("strided")
