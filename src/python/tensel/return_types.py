"""The classes of named results, such as `max` with its `values` and `indices`."""

from __future__ import annotations

_classes: dict[str, type] = {}


def _named_results(name: str, fields: str) -> type:
    from collections import namedtuple

    return _classes.setdefault(name, namedtuple(name, fields))  # type: ignore[misc]
