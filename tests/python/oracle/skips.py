"""Every mismatch that is not tensel's fault, with its reason.

The cases still run: an entry excuses only the mismatches that it describes. Deliberate differences
are also in docs/differences.md.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Skip:
    reason: str
    names: str  # A pattern for the whole of the case's name.
    kinds: str  # Of Mismatch.
    text: str = ""  # A pattern to find in the mismatch's text, which quotes any error.
    when: Callable = lambda case: True


def _first_overlaps_itself(case):
    x = case.args[0]
    places = torch.arange(x.untyped_storage().nbytes()).as_strided(x.shape, x.stride())
    return places.unique().numel() < x.numel()


SKIPS = [
    Skip(
        "an output that overlaps itself is refused",
        ".*",
        "raises",
        "elements share memory",
        _first_overlaps_itself,
    ),
    Skip("PyTorch has no kernel for the dtype", ".*", "accepts", "not implemented for '"),
    Skip(
        "an output may overlap an input",
        ".*",
        "accepts",
        "input tensor and the written-to tensor refer to a single memory location",
    ),
]


def reason_to_skip(case, mismatch):
    for skip in SKIPS:
        if (
            mismatch.kind in skip.kinds.split()
            and re.fullmatch(skip.names, case.name)
            and re.search(skip.text, mismatch.text)
            and skip.when(case)
        ):
            return skip.reason
    return None
