"""Tensors in files. Reading goes by content, and a failed save leaves any old file whole."""

from __future__ import annotations

import os

from tensel import _C
from tensel._C import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from tensel._types import DeviceLike, Path

__all__ = ["load", "load_metadata", "load_tensors", "save", "save_tensors"]


def load(path: Path, map_location: DeviceLike | None = None, *, mmap: bool = False) -> Tensor:
    """Reads one tensor from a .npy or torch.save file. `mmap` maps the file instead."""
    return _C.load(os.fsencode(path), mmap).to(map_location)


def load_tensors(
    path: Path, map_location: DeviceLike | None = None, *, mmap: bool = False
) -> dict[str, Tensor]:
    """Reads tensors by name from a safetensors, .npz or torch.save file, or a sharded index."""
    tensors = _C.load_tensors(os.fsencode(path), mmap)
    return {name: tensor.to(map_location) for name, tensor in tensors.items()}


def load_metadata(path: Path) -> dict[str, str]:
    """Reads the metadata of a safetensors file."""
    return _C.load_metadata(os.fsencode(path))


def save(tensor: Tensor, path: Path) -> None:
    """Writes a .npy file."""
    if not isinstance(tensor, Tensor):
        raise TypeError(f"save() takes a Tensor, not {type(tensor).__name__}; see save_tensors()")
    _C.save(tensor, os.fsencode(path))


def save_tensors(
    tensors: Mapping[str, Tensor], path: Path, metadata: Mapping[str, str] | None = None
) -> None:
    """Writes a .npz file if the path ends so, and otherwise safetensors."""
    for name, tensor in tensors.items():
        if not isinstance(name, str) or not isinstance(tensor, Tensor):
            kind = type(tensor).__name__
            raise TypeError(f"save_tensors() takes Tensors by str, but {name!r} gives {kind}")
    _C.save_tensors(dict(tensors), os.fsencode(path), dict(metadata or {}))
