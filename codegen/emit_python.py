"""Prints the Python module's generated parts: bindings, namespaces and stubs."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from codegen.emit import render
from codegen.lower_python import lower_bindings, python_forms
from codegen.lower_stubs import lower_stubs
from codegen.model import Family

_PREFIXED_MODULES = ("linalg", "special")
# A family whose name starts with one of these is in `tensel.nn.functional` too.
_LAYER_FAMILIES = (
    *("activation", "attention", "conv", "embed", "layer", "loss", "normaliz", "pad", "pool"),
    *("resampl", "softmax"),
)
# So are these operators of other families.
_OTHER_LAYERS = (
    *("cosine_similarity", "embedding", "linear", "one_hot", "pad", "pairwise_distance"),
    *("pixel_shuffle", "pixel_unshuffle", "sigmoid", "tanh"),
)
# The hand-written modules whose functions replace declared ones, for each namespace.
_FRONTS = {
    "top": ("functional.py", "_creation.py"),
    "layers": ("nn/functional.py", "nn/_activations.py", "nn/_layers.py"),
    **{module: (f"{module}.py",) for module in _PREFIXED_MODULES},
}


@dataclass(frozen=True)
class Export:
    declared: str
    public: str


def _public_functions(module: Path) -> set[str]:
    statements = ast.parse(module.read_text("utf-8")).body
    names = {node.name for node in statements if isinstance(node, ast.FunctionDef)}
    return {name for name in names if name.endswith("__") or not name.startswith("_")}


def _exports(families: Sequence[Family], package: Path) -> dict[str, list[Export]]:
    names: dict[str, dict[str, str]] = {namespace: {} for namespace in _FRONTS}
    for family in families:
        for name in (form.name for form in python_forms(family) if form.is_function):
            prefix, _, rest = name.partition("_")
            if prefix in _PREFIXED_MODULES:
                names[prefix][rest] = name
                continue
            names["top"][name] = name
            if family.name.startswith(_LAYER_FAMILIES) or name in _OTHER_LAYERS:
                names["layers"][name] = name
    exports = {}
    for namespace, files in _FRONTS.items():
        replaced = {name for file in files for name in _public_functions(package / file)}
        kept = sorted(names[namespace].keys() - replaced)
        exports[namespace] = [Export(names[namespace][public], public) for public in kept]
    return exports


def _stub_files(families: Sequence[Family], package: Path) -> dict[str, str]:
    forms = [form for family in families for form in python_forms(family)]
    written = _public_functions(package / "_methods.py")
    functions = lower_stubs(form for form in forms if form.is_function)
    methods = lower_stubs(form for form in forms if form.is_method and form.name not in written)
    results = {form.name: form.fields for form in forms if form.fields}
    return {
        "python/tensel/_ops.pyi": render("python_functions.pyi", functions=functions),
        "python/tensel/_declared/results.pyi": render("python_results.pyi", results=results),
        "python/tensel/_declared/methods.pyi": render(
            "python_methods.pyi", methods=methods, written=sorted(written)
        ),
    }


def binding_file(family: Family, header: str) -> str:
    """The C++ that defines `tensel::python::<family>_overloads`. `header` declares the family."""
    return render("python_bindings.cpp", bindings=lower_bindings(family), header=header)


def python_files(families: Sequence[Family], package: Path) -> dict[str, str]:
    """Every generated file of the module, given the folder of its hand-written Python."""
    files = {
        "python/families.cpp": render("python_families.cpp", families=families),
        "python/tensel/_declared/__init__.py": "",
        **_stub_files(families, package),
    }
    for family in families:
        files[f"python/bindings/{family.name}.cpp"] = binding_file(family, "tensel/ops/functions.h")
    for namespace, exports in _exports(families, package).items():
        text = render("python_exports.py", exports=exports)
        files[f"python/tensel/_declared/{namespace}.py"] = text
    return files
