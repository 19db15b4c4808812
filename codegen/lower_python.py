"""Decides the tables and thunks through which Python calls each operator."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from codegen.argument_types import ARGUMENT_TYPES
from codegen.lower_forms import overloads
from codegen.model import Argument, Family, Operator, View

# The parser's Kind for each declared type that is not its own.
_KINDS = {
    **dict.fromkeys(("IndexTensor", "MaskTensor"), "Tensor"),
    **dict.fromkeys(("int", "Dim", "NewDim"), "Int"),
    **dict.fromkeys(("DimList", "IntListSize", "IntListStride"), "IntList"),
    **dict.fromkeys(("bool", "StrictBool"), "Bool"),
    "float": "Float",
    "str": "String",
    "ScalarType": "Dtype",
}
# The kinds that the parser passes by address.
_REFERRED = ("Tensor", "Storage", "Generator")
# Operators that are no views, but deal with a layout rather than elements.
_LAYOUT_ONLY = ("set_", "is_set_to", "resize_", "resize_as_")
# Methods that are properties in Python.
PROPERTIES = ("mT",)


def kind_of(argument: Argument) -> str:
    return _KINDS.get(argument.base, argument.base)


@dataclass(frozen=True)
class Form:
    """One overload as Python calls it."""

    op: Operator
    name: str
    declared: tuple[Argument, ...]  # In C++'s order.
    is_function: bool
    is_method: bool
    in_place: bool = False

    @property
    def arguments(self) -> tuple[Argument, ...]:
        """In Python's order, with a TensorOptions spelled out."""
        arguments: list[Argument] = []
        for argument in self.declared:
            if argument.base == "TensorOptions":
                option = replace(argument, default="None")
                arguments.append(replace(option, name="device", type="Device?"))
                arguments.append(replace(option, name="dtype", type="ScalarType?"))
            elif argument.name == "self":
                first = self.is_method or self.in_place
                arguments.insert(0 if first else len(arguments), replace(argument, name="input"))
            else:
                arguments.append(argument)
        return tuple(arguments)

    @property
    def positional(self) -> tuple[Argument, ...]:
        return tuple(argument for argument in self.arguments if not argument.keyword_only)

    @property
    def is_variadic(self) -> bool:
        own = self.positional[self.is_method :]
        return len(own) == 1 and kind_of(own[0]) == "IntList"

    @property
    def outputs(self) -> int:
        has_out = "out" in self.op.variants and self.is_function and not self.in_place
        return len(self.op.signature.results) if has_out else 0

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of several results, if all have one."""
        names = tuple(result.name or "" for result in self.op.signature.results)
        return names if len(names) > 1 and all(names) else ()


def _operator_forms(op: Operator, has_methods: bool) -> Iterator[Form]:
    stem = op.name.removesuffix("_")
    for arguments in overloads(op):
        has_self = any(argument.name == "self" and argument.is_tensor for argument in arguments)
        if "function" in op.variants:
            yield Form(op, stem, arguments, is_function=True, is_method=False)
        if "method" in op.variants and has_self and stem not in PROPERTIES:
            yield Form(op, stem, arguments, is_function=False, is_method=True)
        if "inplace" in op.variants and has_self:
            yield Form(op, f"{stem}_", arguments, is_function=True, is_method=False, in_place=True)
            if has_methods:
                yield Form(op, f"{stem}_", arguments, False, is_method=True, in_place=True)


def python_forms(family: Family) -> list[Form]:
    public = (op for op in family.operators if not op.internal)
    return [form for op in public for form in _operator_forms(op, family.namespace == "tensel")]


@dataclass(frozen=True)
class Thunk:
    result: str
    expression: str


@dataclass
class Bindings:
    """A family's tables. Equal parameter lists and thunks are shared, and named by position."""

    name: str
    parameter_lists: dict[tuple[str, ...], int] = field(default_factory=dict)
    thunks: dict[Thunk, int] = field(default_factory=dict)
    rows: list[str] = field(default_factory=list)

    def parameters(self, form: Form) -> str:
        rows = tuple(map(_parameter_row, form.arguments))
        if not rows:
            return "{}"
        return f"kParameters{self.parameter_lists.setdefault(rows, len(self.parameter_lists))}"

    def thunk(self, thunk: Thunk) -> str:
        return f"thunk{self.thunks.setdefault(thunk, len(self.thunks))}"


def _string(text: str | None) -> str:
    return json.dumps(text, ensure_ascii=False) if text else "nullptr"


def _parameter_row(argument: Argument) -> str:
    optional, default = str(argument.optional).lower(), _string(argument.default)
    return f'{{"{argument.name}", Kind::{kind_of(argument)}, {optional}, {default}}}'


def _values(form: Form) -> dict[str, str]:
    """The C++ expression for each declared argument."""
    slots = {argument.name: f"a[{i}]" for i, argument in enumerate(form.arguments)}
    values = {}
    for argument in form.declared:
        if argument.base == "TensorOptions":
            values[argument.name] = f"options_of({slots['device']}, {slots['dtype']})"
            continue
        cpp = ARGUMENT_TYPES[argument.type].public.removeprefix("const ").removesuffix("&")
        read = "referent" if kind_of(argument) in _REFERRED else "get"
        slot = slots["input" if argument.name == "self" else argument.name]
        values[argument.name] = f"{slot}.{read}<{'bool' if cpp == 'StrictBool' else cpp}>()"
    return values


def _thunk(form: Form, namespace: str) -> Thunk:
    values = _values(form)
    if form.in_place or "function" in form.op.variants:
        call = f"::{namespace}::{form.name}({', '.join(values.values())})"
    else:
        call = f"{values.pop('self')}.{form.name}({', '.join(values.values())})"
    results = form.op.signature.results
    if form.in_place:
        return Thunk("void", call)
    if len(results) > 1:
        return Thunk("std::vector<Tensor>", f"as_list({call})")
    if results[0].type == "Tensor[]":
        return Thunk("std::vector<Tensor>", call)
    return Thunk("Tensor" if results[0].type.startswith("Tensor") else "Scalar", call)


def _out_thunk(form: Form, namespace: str) -> Thunk:
    outputs = [f"a[{len(form.arguments) + i}].referent<Tensor>()" for i in range(form.outputs)]
    values = _values(form)
    inputs = [values[a.name] for a in form.declared if a.base != "TensorOptions"]
    return Thunk("void", f"::{namespace}::{form.name}_out({', '.join(outputs + inputs)})")


def _traits(form: Form) -> str:
    sizes = form.op.signature.of_type("IntListSize")
    is_factory = bool(form.op.signature.of_type("TensorOptions"))
    traits = {
        "kFunction": form.is_function,
        "kMethod": form.is_method,
        "kVariadic": form.is_variadic,
        "kFactory": is_factory,
        "kRepeating": bool(sizes) and not is_factory and not form.op.infer_size,
        "kLayoutOnly": isinstance(form.op.body, View) or form.name in _LAYOUT_ONLY,
    }
    return " | ".join(trait for trait, holds in traits.items() if holds)


def lower_bindings(family: Family) -> Bindings:
    bindings = Bindings(family.name)
    for form in python_forms(family):
        row = [
            _string(form.name),
            _traits(form),
            bindings.parameters(form),
            str(len(form.positional)),
            bindings.thunk(_thunk(form, family.namespace)),
            json.dumps(form.op.doc, ensure_ascii=False),
            bindings.thunk(_out_thunk(form, family.namespace)) if form.outputs else "nullptr",
            str(form.outputs),
            _string(" ".join(form.fields)),
        ]
        bindings.rows.append(", ".join(row))
    return bindings
