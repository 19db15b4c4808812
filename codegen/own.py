"""Generates C++ for a user's own operators. tensel_add_operators runs this."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from codegen.emit import implementation_files, render, write_changed
from codegen.emit_python import binding_file
from codegen.errors import DeclarationError
from codegen.load import load_family, load_folder
from codegen.lower import lower
from codegen.model import Family
from codegen.own_checks import check_shadowing, checked_family


def own_files(path: Path, built_in: Sequence[Family]) -> dict[str, str]:
    """The same paths for any declarations, so that a build knows them in advance."""
    family = checked_family(load_family(path))
    extras = load_family(Path(__file__).with_name("formula_functions.yaml"))
    (lowered,) = lower([family], [*built_in, extras])
    for operator in lowered.operators:
        check_shadowing(operator)
    header = f"include/{family.name}.h"
    files = {
        header: render("own.h", family=lowered),
        "sources/bindings.cpp": binding_file(replace(family, name="own"), header),
    }
    return files | implementation_files(lowered, "sources", header, shards=1)


def main() -> int:
    parser = argparse.ArgumentParser(prog="codegen.own", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--declarations", type=Path, required=True, help="tensel's own YAML files")
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    try:
        write_changed(args.output, own_files(args.file, load_folder(args.declarations)))
    except DeclarationError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
