"""NVIDIA GPUs, in a build with TENSEL_CUDA."""

from __future__ import annotations

from tensel import _C

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tensel._types import DeviceLike


def device_count() -> int:
    """The number of GPUs. Zero in a build without CUDA, and without a driver."""
    return _C.cuda_device_count()


def is_available() -> bool:
    """Whether there is a GPU to use."""
    return device_count() > 0


def synchronize(device: DeviceLike | None = None) -> None:
    """Waits for all work on the GPU."""
    _C.cuda_synchronize("cuda" if device is None else device)


def empty_cache() -> None:
    """Returns unused GPU memory to the driver."""
    for index in range(device_count()):
        _C.cuda_empty_cache(index)


def manual_seed(seed: int) -> None:
    """Seeds the default generator, which serves every device."""
    _C.default_generator.manual_seed(seed)


manual_seed_all = manual_seed
