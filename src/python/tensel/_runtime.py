"""Settings of the whole process: threads, memory, seeds, and autograd's idle switches."""

from __future__ import annotations

from tensel import _C
from tensel._C import (
    Generator,
    Tensor,
    cached_bytes,
    default_generator,
    empty_cache,
    get_num_threads,
    set_cache_limit,
    set_num_threads,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    _Function = TypeVar("_Function", bound=Callable[..., Any])

__all__ = [
    "cached_bytes",
    "default_generator",
    "empty_cache",
    "get_float32_matmul_precision",
    "get_num_threads",
    "get_rng_state",
    "inference_mode",
    "initial_seed",
    "is_grad_enabled",
    "manual_seed",
    "no_grad",
    "seed",
    "set_cache_limit",
    "set_float32_matmul_precision",
    "set_grad_enabled",
    "set_num_threads",
    "set_rng_state",
]


def manual_seed(seed: int) -> Generator:
    """Seeds the default generator, for every device, and returns it."""
    return default_generator.manual_seed(seed)


def seed() -> int:
    """Gives the default generator a seed that the system picks, and returns the seed."""
    return default_generator.seed()


def initial_seed() -> int:
    """The default generator's seed."""
    return default_generator.initial_seed()


def get_rng_state() -> Tensor:
    """The default generator's state."""
    return default_generator.get_state()


def set_rng_state(new_state: Tensor) -> None:
    """Restores what `get_rng_state` gave."""
    default_generator.set_state(new_state)


def get_float32_matmul_precision() -> str:
    """Gives "high" if float32 products on a GPU may round their inputs, or else "highest"."""
    return "high" if _C.cuda_allow_tf32() else "highest"


def set_float32_matmul_precision(precision: str) -> None:
    """Any precision but "highest" lets float32 products on a GPU round their inputs to 10 bits."""
    if precision not in ("highest", "high", "medium"):
        raise ValueError(f"precision must be 'highest', 'high' or 'medium', not {precision!r}")
    _C.cuda_set_allow_tf32(precision != "highest")


class _Unchanged:
    """A context manager and a decorator that does nothing."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        pass

    def __call__(self, function: _Function) -> _Function:
        return function


def no_grad(mode: Any = True) -> Any:
    """Does nothing, as a context manager or a decorator: tensel records no gradients."""
    return mode if callable(mode) else _Unchanged()


inference_mode = set_grad_enabled = no_grad


def is_grad_enabled() -> bool:
    """False: tensel records no gradients."""
    return False
