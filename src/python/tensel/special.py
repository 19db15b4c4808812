"""The operators declared as `special_<name>`. A function defined here replaces a declared one."""

from tensel._declared.special import *  # noqa: F403
