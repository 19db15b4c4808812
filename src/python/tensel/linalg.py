"""The operators declared as `linalg_<name>`. A function defined here replaces a declared one."""

from tensel._declared.linalg import *  # noqa: F403
