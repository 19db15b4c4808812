"""Prints those of its arguments, each `name[extra]==version` or less, that are not installed."""

import re
import sys
from importlib import metadata


def is_installed(requirement: str) -> bool:
    names, _, version = requirement.partition("==")
    try:
        # Each extra in use is a package of the same name.
        found = [metadata.version(name) for name in re.findall(r"[\w.-]+", names)]
    except metadata.PackageNotFoundError:
        return False
    return not version or found[0].partition("+")[0] == version


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        if not is_installed(argument):
            print(argument)
