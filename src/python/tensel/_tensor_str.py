"""How tensors print."""

from __future__ import annotations

import sys

from tensel import _C
from tensel._C import get_summarized_data

__all__ = ["get_summarized_data", "set_printoptions"]

_PROFILES: dict[str, dict[str, float]] = {
    "default": {},
    "short": {"precision": 2, "edgeitems": 2},
    "full": {"threshold": sys.maxsize},
}


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    profile: str | None = None,
    sci_mode: bool | None = None,
) -> None:
    """Changes the given options. `profile` is "default", "short" or "full", and applies first."""
    if profile is not None and profile not in _PROFILES:
        raise ValueError(f"profile must be one of {', '.join(_PROFILES)}, not {profile!r}")
    options = _C.get_printoptions() if profile is None else _C.PrintOptions()
    given = {
        "precision": precision,
        "threshold": threshold,
        "edgeitems": edgeitems,
        "linewidth": linewidth,
    }
    for name, value in (*_PROFILES[profile or "default"].items(), *given.items()):
        if value is not None:
            setattr(options, name, int(min(value, sys.maxsize)))
    options.sci_mode = sci_mode
    _C.set_printoptions(options)
