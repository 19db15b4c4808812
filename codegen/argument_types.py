"""The argument types of signatures, and what each is in C++."""

import ast
import json
from dataclasses import dataclass


@dataclass(frozen=True)
class ArgumentType:
    public: str
    # What hand-written code receives, if that differs. "{tensor}" is Tensor or TensorBase.
    inner: str | None = None
    # Turns the public value into the inner one, given "{value}" and the input's "{rank}".
    conversion: str | None = None


def _optional(cpp: str) -> ArgumentType:
    return ArgumentType(f"std::optional<{cpp}>")


_TENSOR = ArgumentType("const Tensor&", "const {tensor}&")

ARGUMENT_TYPES = {
    "Tensor": _TENSOR,
    "Tensor!": _TENSOR,
    "IndexTensor": _TENSOR,
    "MaskTensor": _TENSOR,
    "Tensor?": ArgumentType("const std::optional<Tensor>&", "const {tensor}&"),
    "TensorList": ArgumentType("TensorList", "ArrayRef<{tensor}>"),
    "OptionalTensorList": ArgumentType("OptionalTensorList"),
    # A tensor or a number: the public forms have an overload for each.
    "Operand": ArgumentType("const Operand&"),
    "Operand?": ArgumentType("const Operand&"),
    "Scalar": ArgumentType("const Scalar&"),
    "Scalar?": ArgumentType("const std::optional<Scalar>&"),
    "int": ArgumentType("int64_t"),
    "int?": _optional("int64_t"),
    "float": ArgumentType("double"),
    "float?": _optional("double"),
    "bool": ArgumentType("bool"),
    "bool?": _optional("bool"),
    "StrictBool": ArgumentType("StrictBool", "bool", "{value}.value"),
    "str": ArgumentType("std::string_view"),
    "str?": _optional("std::string_view"),
    "Dim": ArgumentType("int64_t", "int64_t", "wrap_dim({value}, {rank})"),
    "Dim?": ArgumentType(
        "std::optional<int64_t>",
        "std::optional<int64_t>",
        "{value} ? std::optional(wrap_dim(*{value}, {rank})) : std::nullopt",
    ),
    "NewDim": ArgumentType("int64_t", "int64_t", "wrap_dim({value}, {rank} + 1)"),
    "DimList": ArgumentType("IntList", "DimSet", "wrap_dims({value}, {rank})"),
    "DimList?": ArgumentType("OptionalIntList", "DimSet", "wrap_dims_or_all({value}, {rank})"),
    "IntList": ArgumentType("IntList"),
    "IntList?": ArgumentType("OptionalIntList"),
    "IntListSize": ArgumentType("IntList"),
    "IntListStride": ArgumentType("IntList"),
    "FloatList?": _optional("ArrayRef<double>"),
    "ScalarType": ArgumentType("ScalarType"),
    "ScalarType?": _optional("ScalarType"),
    "Device": ArgumentType("Device"),
    "TensorOptions": ArgumentType("TensorOptions"),
    "MemoryFormat": ArgumentType("MemoryFormat"),
    "MemoryFormat?": _optional("MemoryFormat"),
    "Storage": ArgumentType("const Storage&"),
    "Generator?": ArgumentType("const std::optional<Generator>&"),
}

RESULT_TYPES = {
    "Tensor": "{tensor}",
    "Tensor!": "void",
    "Tensor[]": "std::vector<{tensor}>",
    "Scalar": "Scalar",
    "bool": "bool",
    "int": "int64_t",
    "float": "double",
}

_NAMED_DEFAULTS = {
    "MemoryFormat": {
        "contiguous_format": "MemoryFormat::Contiguous",
        "preserve_format": "MemoryFormat::Preserve",
    },
    "TensorOptions": {"None": "{}"},
}
_LITERAL_TYPES: dict[str, tuple[type, ...]] = {
    "Scalar": (int, float, bool),
    "Operand": (int, float, bool),
    "float": (int, float),
    "int": (int,),
    "Dim": (int,),
    "NewDim": (int,),
    "bool": (bool,),
    "str": (str,),
    **dict.fromkeys(("IntList", "IntListSize", "IntListStride", "DimList"), (list, int)),
}


def is_literal(value: object) -> bool:
    """Whether cpp_literal can print it."""
    if isinstance(value, list):
        return all(type(item) is int and is_literal(item) for item in value)
    return abs(value) < 2**63 if isinstance(value, int) else isinstance(value, float | str)


def cpp_literal(value: object) -> str:
    if isinstance(value, list):
        return "{" + ", ".join(map(cpp_literal, value)) + "}"
    if isinstance(value, bool | str):
        return json.dumps(value, ensure_ascii=False)
    return repr(value).replace("inf", "__builtin_inf()")


def cpp_default(declared_type: str, default: str) -> str | None:
    """The default as C++, or None if it is no value of the type."""
    base = declared_type.rstrip("?")
    if default == "None" and declared_type.endswith("?"):
        return "tensel::detail::kNoDtype" if base == "ScalarType" else "std::nullopt"
    if base in _NAMED_DEFAULTS:
        return _NAMED_DEFAULTS[base].get(default)
    try:
        value = ast.literal_eval(default)
    except (ValueError, TypeError, SyntaxError):
        return None
    fits = type(value) in _LITERAL_TYPES.get(base, ()) and is_literal(value)
    return cpp_literal(value) if fits else None
