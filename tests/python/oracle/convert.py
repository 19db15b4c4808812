"""Copies arguments from PyTorch to either library, and results back, keeping their layout."""

import numpy as np
import torch

import tensel

_DTYPE_NAMES = [
    "bool",
    "uint8",
    "int8",
    "int16",
    "int32",
    "int64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
]
DTYPES = [getattr(torch, name) for name in _DTYPE_NAMES]
_CONSTANTS = {
    getattr(torch, name): getattr(tensel, name)
    for name in (*_DTYPE_NAMES, "contiguous_format", "preserve_format", "channels_last")
}
_TORCH_DTYPES = {_CONSTANTS[dtype]: dtype for dtype in DTYPES}
_MOST_DIMENSIONS = 64
_UNSHARED_DEFAULTS = {"requires_grad": False, "layout": torch.strided, "pin_memory": False}


class NotSharedError(Exception):
    """The call needs something that tensel does not have, such as complex numbers."""


class Maker:
    """Gives a hand-written case its tensors: the same values for each library."""

    def __init__(self, dtype, convert=lambda value: value):
        self._dtype = dtype
        self._seed = 0
        self.of = convert

    @property
    def dtype(self):
        return self.of(self._dtype)

    @property
    def options(self):
        return self.of({"dtype": self._dtype, "device": torch.device("cpu")})

    def __call__(self, *shape, dtype=None, low=-9, high=9):
        self._seed += 1
        return self.of(random_tensor(shape, dtype or self._dtype, self._seed, low, high))

    def __repr__(self):
        return f"x of {self._dtype}"


def random_tensor(shape, dtype, seed, low=-9, high=9):
    if dtype in (torch.bool, torch.uint8):
        low, high = max(low, 0), 2 if dtype == torch.bool else high
    values = torch.from_numpy(np.array(np.random.default_rng(seed).uniform(low, high, shape)))
    return (values if dtype.is_floating_point else values.floor()).to(dtype)


def map_leaves(function, value):
    """Applies `function` to everything inside nested lists, tuples and dicts."""
    if type(value) in (list, tuple):
        return type(value)([map_leaves(function, item) for item in value])
    if type(value) is dict:
        return {key: map_leaves(function, item) for key, item in value.items()}
    if type(value) is Maker:
        return Maker(value._dtype, lambda made: map_leaves(function, value.of(made)))
    return function(value)


def leaves(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def without_unshared_defaults(kwargs):
    return {
        key: value
        for key, value in kwargs.items()
        if key not in _UNSHARED_DEFAULTS or value != _UNSHARED_DEFAULTS[key]
    }


def _copier(copy_storage, convert_other):
    """Copies whole storages, once each, so that offsets, gaps and aliases all carry over."""
    storages = {}

    def copy(value):
        if not isinstance(value, torch.Tensor):
            return convert_other(value)
        if value.dtype not in _CONSTANTS or value.layout != torch.strided or not value.is_cpu:
            raise NotSharedError
        if value.requires_grad or value.dim() > _MOST_DIMENSIONS:
            raise NotSharedError
        storage = value.untyped_storage()
        key = (storage.data_ptr(), value.dtype)
        if key not in storages or storage.nbytes() == 0:
            count = storage.nbytes() // value.element_size()
            # The original is kept, so that no later tensor can take its address.
            storages[key] = copy_storage(value.as_strided((count,), (1,), 0)), value
        return storages[key][0].as_strided(value.shape, value.stride(), value.storage_offset())

    return copy


def copy_in_torch(value):
    return map_leaves(_copier(torch.clone, lambda other: other), value)


def to_tensel(value, device="cpu"):
    def copy_storage(flat):
        dtype = _CONSTANTS[flat.dtype]
        if flat.numel() == 0:
            return tensel.empty(0, dtype=dtype, device=device)
        copy = tensel.from_numpy(as_array(flat)).view(dtype).clone()
        return copy if device == "cpu" else copy.to(device)

    def convert_other(other):
        if isinstance(other, torch.device | str) and str(other).startswith(("cpu", "cuda")):
            # Where there is a GPU, some samples move to it; PyTorch is to answer on the CPU.
            if str(other) != "cpu":
                raise NotSharedError
            return device
        if isinstance(other, torch.dtype | torch.memory_format | torch.layout | complex):
            if other not in _CONSTANTS:
                raise NotSharedError
            return _CONSTANTS[other]
        return tuple(other) if isinstance(other, torch.Size) else other

    return map_leaves(_copier(copy_storage, convert_other), value)


def torch_dtype(tensor):
    return tensor.dtype if isinstance(tensor, torch.Tensor) else _TORCH_DTYPES[tensor.dtype]


def as_array(tensor):
    """Either library's elements in NumPy, which has no bfloat16 and so gets its bits."""
    if torch_dtype(tensor) == torch.bfloat16:
        tensor = tensor.view(torch.int16 if isinstance(tensor, torch.Tensor) else tensel.int16)
    return tensor.cpu().numpy()


def to_torch(value):
    if isinstance(value, list | tuple):
        return [to_torch(item) for item in value]
    if not isinstance(value, tensel.Tensor):
        return value
    return torch.from_numpy(as_array(value).copy()).view(torch_dtype(value))


def with_gaps(value):
    """The same tensor with its dimensions reversed in memory and a gap after each element."""
    if not isinstance(value, torch.Tensor) or value.layout != torch.strided or value.dim() == 0:
        return value
    room = torch.ones(*reversed(value.shape), 2, dtype=value.dtype)[..., 1]
    return room.permute(*reversed(range(value.dim()))).copy_(value)


def in_float64(value):
    if isinstance(value, torch.dtype):
        return torch.float64 if value.is_floating_point else value
    is_float = isinstance(value, torch.Tensor) and value.is_floating_point()
    return value.double() if is_float else value
