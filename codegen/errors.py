"""Mistakes in declarations, and where they are."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Location:
    file: str
    line: int

    def below(self, lines: int) -> "Location":
        return Location(self.file, self.line + lines)


class DeclarationError(Exception):
    def __init__(self, location: Location, cause: str) -> None:
        super().__init__(f"{location.file}:{location.line}: error: {cause}")
        self.location = location
        self.cause = cause


def unknown(location: Location, kind: str, name: str, known: Iterable[str]) -> DeclarationError:
    """The error for a name that is not among `known`, with a suggestion if one is close."""
    choices = sorted(known)
    close = difflib.get_close_matches(name, choices, n=1)
    hint = ""
    if close:
        hint = f"; did you mean '{close[0]}'?"
    elif 0 < len(choices) <= 12:
        hint = f"; expected one of {', '.join(choices)}"
    return DeclarationError(location, f"unknown {kind} '{name}'{hint}")
