"""Activations and layers. A function defined here replaces a declared one."""

from __future__ import annotations

from tensel._declared.layers import *  # noqa: F403
from tensel.nn._activations import *  # noqa: F403
from tensel.nn._layers import *  # noqa: F403
