"""Layers for inference, as functions."""

from tensel.nn import functional as functional
