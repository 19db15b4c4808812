"""Functions of `tensel` whose Python spelling differs from their declaration.

A function here, once in `__all__`, replaces the declared one of its name, which stays in `_ops`.
"""

from __future__ import annotations

__all__: list[str] = []
