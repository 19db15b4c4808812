"""The classes of named results, such as `max` with its `values` and `indices`."""

from __future__ import annotations

from tensel import _C, _ops

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_classes: dict[tuple[str, str], type] = {}


def _describe(results: Any) -> str:
    fields = ",\n".join(f"{name}={value!r}" for name, value in results._asdict().items())
    return f"{__name__}.{type(results).__name__}(\n{fields})"


def _named_results(name: str, fields: str) -> type:
    """Classes are made on first use, which keeps importing quick."""
    from collections import namedtuple

    if (name, fields) not in _classes:
        members = {"__slots__": (), "__repr__": _describe, "__module__": __name__}
        made = type(name, (namedtuple(name, fields),), members)
        _classes.setdefault((name, fields), made)
    return _classes[name, fields]


if TYPE_CHECKING:
    from tensel._declared.results import *  # noqa: F403
else:

    def __getattr__(name: str) -> type:
        if fields := _C.result_fields(getattr(_ops, name, name)):
            return _named_results(name, fields)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
