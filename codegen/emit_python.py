"""Prints the Python module's generated parts: bindings, namespaces and stubs."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from codegen.emit import render
from codegen.lower_python import lower_bindings, python_forms
from codegen.model import Family

_PREFIXED_MODULES = ("linalg", "special")
# A family whose name starts with one of these is in `tensel.nn.functional` too.
_LAYER_FAMILIES = ("activation", "attention", "conv", "embed", "layer", "loss", "normaliz", "pad")
_LAYER_FAMILIES += ("pool", "resampl", "softmax")
# The hand-written modules whose functions replace declared ones, for each namespace.
_FRONTS = {
    "top": ("functional.py", "_creation.py"),
    "layers": ("nn/functional.py", "nn/_layers.py"),
    **{module: (f"{module}.py",) for module in _PREFIXED_MODULES},
}


@dataclass(frozen=True)
class Export:
    declared: str
    public: str


def _defined_names(statements: Sequence[ast.stmt]) -> set[str]:
    return {node.name for node in statements if isinstance(node, ast.FunctionDef)}


def _exports(families: Sequence[Family], package: Path) -> dict[str, list[Export]]:
    names: dict[str, dict[str, str]] = {namespace: {} for namespace in _FRONTS}
    for family in families:
        for name in (form.name for form in python_forms(family) if form.is_function):
            prefix, _, rest = name.partition("_")
            if prefix in _PREFIXED_MODULES:
                names[prefix][rest] = name
                continue
            names["top"][name] = name
            if family.name.startswith(_LAYER_FAMILIES):
                names["layers"][name] = name
    exports = {}
    for namespace, files in _FRONTS.items():
        modules = (ast.parse((package / file).read_text("utf-8")) for file in files)
        replaced = _defined_names([node for module in modules for node in module.body])
        kept = sorted(names[namespace].keys() - replaced)
        exports[namespace] = [Export(names[namespace][public], public) for public in kept]
    return exports


def binding_file(family: Family, header: str) -> str:
    """The C++ that defines `tensel::python::<family>_overloads`. `header` declares the family."""
    return render("python_bindings.cpp", bindings=lower_bindings(family), header=header)


def python_files(families: Sequence[Family], package: Path) -> dict[str, str]:
    """Every generated file of the module, given the folder of its hand-written Python."""
    files = {
        "python/families.cpp": render("python_families.cpp", families=families),
        "python/tensel/_declared/__init__.py": "",
    }
    for family in families:
        files[f"python/bindings/{family.name}.cpp"] = binding_file(family, "tensel/ops/functions.h")
    for namespace, exports in _exports(families, package).items():
        text = render("python_exports.py", exports=exports)
        files[f"python/tensel/_declared/{namespace}.py"] = text
    return files
