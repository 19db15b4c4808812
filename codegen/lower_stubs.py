"""Decides the type stubs of operators."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from codegen.lower_python import Form, kind_of
from codegen.model import Argument

# Builtins are qualified, as operators and methods take some of their names.
_ANNOTATIONS = {
    "Tensor": "Tensor",
    "TensorList": "Sequence[Tensor]",
    "OptionalTensorList": "Sequence[Tensor | None]",
    "Scalar": "Number | Tensor",
    "Int": "builtins.int",
    "Float": "builtins.float",
    "Bool": "builtins.bool",
    "String": "str",
    "IntList": "Ints",
    "FloatList": "Sequence[builtins.float]",
    "Dtype": "DtypeLike",
    "Device": "DeviceLike",
    "MemoryFormat": "_constants.memory_format",
    "Storage": "_C.Storage",
    "Generator": "_C.Generator",
}
_RESULTS = {
    "Tensor": "Tensor",
    "Tensor!": "Tensor",
    "Tensor[]": "tuple[Tensor, ...]",
    "Scalar": "Any",
    "bool": "builtins.bool",
    "int": "builtins.int",
    "float": "builtins.float",
}


@dataclass(frozen=True)
class Stub:
    name: str
    parameters: str
    result: str
    doc: str


def _parameter(argument: Argument, may_default: bool) -> str:
    annotation = _ANNOTATIONS[kind_of(argument)] + " | None" * argument.optional
    value = "..." if kind_of(argument) in ("IntList", "MemoryFormat") else argument.default
    default = f" = {value}" if argument.default and may_default else ""
    return f"{argument.name}: {annotation}{default}"


def _parameter_lists(form: Form) -> Iterator[list[str]]:
    own = form.positional[form.is_method :]
    leading = ["self"] * form.is_method
    keywords = [_parameter(a, True) for a in form.arguments if a.keyword_only]
    if form.outputs:
        out = "Tensor" if form.outputs == 1 else "Sequence[Tensor]"
        keywords.append(f"out: {out} | None = None")
    # Python allows a positional default only where the rest have one too.
    last_required = max((i for i, a in enumerate(own) if not a.default), default=-1)
    positional = [_parameter(argument, i > last_required) for i, argument in enumerate(own)]
    yield [*leading, *positional, *["*"] * bool(keywords), *keywords]
    first_default = next((i for i, a in enumerate(own) if a.default), len(own))
    if first_default < last_required:
        by_name = [_parameter(argument, True) for argument in own[first_default:]]
        yield [*leading, *positional[:first_default], "*", *by_name, *keywords]
    if form.is_variadic:
        yield [*leading, f"*{own[0].name}: builtins.int", *keywords]


def _result(form: Form) -> str:
    results = form.op.signature.results
    if form.fields:
        return f"results.{form.name}"
    if len(results) > 1:
        return f"tuple[{', '.join(['Tensor'] * len(results))}]"
    return _RESULTS[results[0].type]


def lower_stubs(forms: Iterable[Form]) -> list[list[Stub]]:
    """The overloads of each name."""
    by_name: dict[str, dict[str, Stub]] = {}
    # A Scalar may be a tensor too, so overloads that want a tensor there come first.
    for form in sorted(forms, key=lambda form: sum(a.base == "Scalar" for a in form.arguments)):
        for parameters in map(", ".join, _parameter_lists(form)):
            stub = Stub(form.name, parameters, _result(form), form.op.doc)
            by_name.setdefault(form.name, {}).setdefault(parameters, stub)
    return [list(by_name[name].values()) for name in sorted(by_name)]
