"""Generates tensel's C++ from its declarations."""

import argparse
import sys
from pathlib import Path

from codegen.emit import library_files, write_changed
from codegen.emit_python import python_files
from codegen.errors import DeclarationError
from codegen.load import load_folder
from codegen.lower import lower


def main() -> int:
    parser = argparse.ArgumentParser(prog="codegen", description=__doc__)
    parser.add_argument("--declarations", type=Path, required=True, help="tensel's own YAML files")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--python-package", type=Path, help="the package to write bindings for")
    args = parser.parse_args()
    try:
        families = load_folder(args.declarations)
        files = library_files(lower(families, built_in=families))
        if args.python_package:
            files |= python_files(families, args.python_package)
        write_changed(args.output, files)
    except DeclarationError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
