"""Prints lowered declarations through the templates."""

import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import jinja2

from codegen.lowered import Function, LoweredFamily, LoweredOperator
from codegen.model import Kernel

# A Highway file costs about a second before its first loop, and a changed formula rebuilds its
# whole file; this many loops balance the two.
_LOOPS_PER_SHARD = 25
_CATEGORY_SETS = {
    "boolean": "DtypeSet::of(kBool)",
    "integer": "kIntegerDtypes",
    "floating": "kFloatingDtypes",
}


def _comment(text: str, indent: str = "") -> str:
    # A backslash that ended a line would pull the next line of code into the comment.
    lines = [line + "." * line.endswith("\\") for line in textwrap.wrap(text, 96 - len(indent))]
    return "".join(f"{indent}/// {line}\n" for line in lines)


def _docstring(text: str) -> str:
    return f'""{json.dumps(text.strip(), ensure_ascii=False)}""'


def _dtype_set(categories: frozenset[str]) -> str:
    return " | ".join(_CATEGORY_SETS[category] for category in sorted(categories))


def _qualified(function: Function) -> Function:
    """The function as it is declared outside tensel's namespace."""

    def qualify(cpp: str) -> str:
        return re.sub(r"\b[A-Z]", r"tensel::\g<0>", cpp)

    parameters = tuple(replace(p, type=qualify(p.type)) for p in function.parameters)
    return replace(function, result=qualify(function.result), parameters=parameters)


def _reference_facts(operator: LoweredOperator) -> str:
    op = operator.source
    forms = [f"`{f.name}`" for f in operator.functions] + [f"`.{m.name}`" for m in operator.methods]
    facts = [f"Forms: {', '.join(dict.fromkeys(forms))}."]
    if op.promote == "int_to_float":
        facts.append("Integers promote to float32.")
    elif op.dtypes:
        facts.append(f"Dtypes: {op.dtypes.words}.")
    if op.needs_cpu or (isinstance(op.body, Kernel) and "cuda" not in op.body.devices):
        facts.append("CPU only.")
    return " ".join(facts)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(
    qualified=_qualified,
    comment=_comment,
    docstring=_docstring,
    dtype_set=_dtype_set,
    reference_facts=_reference_facts,
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{template}.j2").render(**values)


def implementation_files(
    family: LoweredFamily, folder: str, header: str, shards: int | None = None
) -> dict[str, str]:
    """A family's wrappers and element kernels. `header` declares its public functions."""
    files = {f"{folder}/{family.name}.cpp": render("wrappers.cpp", family=family, header=header)}
    shards = shards or -(-len(family.loops) // _LOOPS_PER_SHARD) or len(family.folds[:1])
    for shard in range(shards):
        path = f"{folder}/cpu/{family.name}_{shard}.cpp"
        loops, folds = family.loops[shard::shards], family.folds[shard::shards]
        files[path] = render("cpu_loops.cpp", path=path, loops=loops, folds=folds)
        files[f"{folder}/cuda/{family.name}_{shard}.cu"] = render(
            "cuda_kernels.cu", family=family, loops=loops, fused=family.fused_folds[shard::shards]
        )
    return files


def library_files(families: Sequence[LoweredFamily]) -> dict[str, str]:
    """Every generated file of tensel itself, by its path under the output folder."""
    files = {
        "tensel/ops/tensor.h": render("tensor.h", families=families),
        "tensel/ops/functions.h": render("functions.h", families=families),
        "operators.md": render("operators.md", families=families),
    }
    for family in families:
        files[f"tensel/ops/kernels/{family.name}.h"] = render("kernels.h", family=family)
        files[f"tensel/ops/composite/{family.name}.h"] = render("composite.h", family=family)
        files |= implementation_files(family, "tensel/ops", f"tensel/ops/composite/{family.name}.h")
    return files


def write_changed(folder: Path, files: Mapping[str, str]) -> None:
    """Leaves unchanged files alone, so that nothing recompiles for them, and removes stale ones."""
    manifest = folder / "files.txt"
    for stale in manifest.read_text("utf-8").splitlines() if manifest.exists() else []:
        if stale not in files:
            (folder / stale).unlink(missing_ok=True)
    listing = "".join(f"{name}\n" for name in sorted(files))
    for name, text in {**files, manifest.name: listing}.items():
        path = folder / name
        if not path.exists() or path.read_bytes() != text.encode():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
