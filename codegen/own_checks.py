"""What a user's file may declare, so that whatever passes also compiles."""

import ast
import ctypes
import re
from dataclasses import replace

from codegen.errors import DeclarationError, Location, unknown
from codegen.formula import CONSTANTS
from codegen.lowered import LoweredOperator
from codegen.model import CATEGORIES, Code, Family, Formula, Operator, Reduce

_FORMULA_TYPES = (
    *("Tensor", "Tensor?", "MaskTensor", "Operand", "Operand?", "Scalar", "Scalar?"),
    *("int", "int?", "float", "float?", "bool", "bool?", "str", "str?", "ScalarType?"),
)
_DIM_TYPES = ("Dim", "Dim?", "DimList", "DimList?")
_MOST_ARGUMENTS = 24  # kMaxArguments
_VOTERS = ("Tensor", "Operand", "Scalar", "float")
_NAMESPACES = ("tensel", "std", "hwy", "dispatch", "main")
# Names that mean something else in the generated C++.
_TAKEN = {
    "a C++ macro": r"[A-Z][A-Z0-9_]{2,}|errno|std(in|out|err)|linux|unix|offsetof|alloca|typeof",
    "a C++ type or constant": r"Tensor(Base)?|Scalar(Type)?|Operands?|(Optional)?IntList|Dim(Set)"
    r"|DtypeSet|Category|k[A-Z]\w+|u?int\d+_t|size_t",
    "reserved in C++": r"_.*|.*__.*",
}


def _check_name(name: str, kind: str, location: Location) -> None:
    for meaning, pattern in _TAKEN.items():
        if re.fullmatch(pattern, name):
            raise DeclarationError(
                location, f"{kind} '{name}' may be {meaning}; choose another name"
            )


def _check_namespace(family: Family) -> None:
    parts = family.namespace.split("::")
    for part in parts:
        _check_name(part, "namespace", family.location)
        if part in _NAMESPACES:
            raise DeclarationError(family.location, f"namespace '{part}' is taken; choose another")
    if hasattr(ctypes.CDLL("libm.so.6"), parts[0]):
        cause = f"namespace '{parts[0]}' is a name in the C library; choose another"
        raise DeclarationError(family.location, cause)


def _check_named_values(code: Code, op: Operator) -> None:
    """Finds unknown names even in values that nothing uses."""
    known = {*(argument.name for argument in op.signature.arguments), *CONSTANTS}
    for statement in code.statements:
        nodes = list(ast.walk(statement))
        functions = [node.func for node in nodes if isinstance(node, ast.Call)]
        names = [node for node in nodes if isinstance(node, ast.Name) and node not in functions]
        for name in names:
            if isinstance(name.ctx, ast.Load) and name.id not in known | CATEGORIES:
                raise unknown(code.locate(name), "name", name.id, known)
        known |= {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _checked_operator(op: Operator) -> Operator:
    def require(condition: object, cause: str) -> None:
        if not condition:
            raise DeclarationError(op.location, cause)

    require(isinstance(op.body, Formula | Reduce), "your own operator needs a formula or reduce")
    require("method" not in op.variants, "Tensor cannot gain methods; leave out the method variant")
    require(op.variants, "variants must not be empty")
    require(not op.internal and not op.scalar_check, "internal and scalar_check are tensel's own")
    require(not op.signature.mutates, "for an in-place form, add the inplace variant")
    _check_name(op.name, "operator", op.location)

    arguments = op.signature.arguments
    types = _FORMULA_TYPES + _DIM_TYPES * isinstance(op.body, Reduce)
    for argument in arguments:
        _check_name(argument.name, "argument", op.location)
        require(
            argument.type in types,
            f"{argument.type} {argument.name} is not one of {', '.join(types)}",
        )
        require(
            argument.base != "ScalarType" or argument.name == "dtype", "a ScalarType is named dtype"
        )
    self = op.signature.find("self")
    require(not (self and op.signature.find("input")), "Python calls self 'input'; rename one")
    count = len(arguments) + len(op.signature.results)
    require(count <= _MOST_ARGUMENTS, f"at most {_MOST_ARGUMENTS} arguments and results fit")
    require(not self or self.type in ("Tensor", "Operand"), "self is a Tensor or an Operand")
    needed = ("Tensor",) if isinstance(op.body, Reduce) else ("Tensor", "Operand")
    require(
        any(a.type in needed for a in arguments), "the operator needs a Tensor that is not optional"
    )

    # In tensel's own reductions only tensors take part in promotion.
    voters = [
        a for a in arguments if (a.name in op.dtype_from if op.dtype_from else a.base in _VOTERS)
    ]
    require(all(a.base in _VOTERS for a in voters), f"dtype_from takes only {', '.join(_VOTERS)}")
    require(
        any(not a.optional for a in voters), "dtype_from needs an argument that is not optional"
    )
    require(
        op.promote != "same" or voters[0].type == "Tensor", "'promote: same' needs a Tensor first"
    )
    require(
        op.promote != "int_to_float" or (op.dtypes and op.dtypes.categories == {"floating"}),
        "'promote: int_to_float' goes with floating dtypes",
    )

    code = op.body.formula if isinstance(op.body, Reduce) else getattr(op.body, "code", None)
    if code:
        _check_named_values(code, op)
    return replace(op, dtype_from=tuple(argument.name for argument in voters))


def checked_family(family: Family) -> Family:
    _check_namespace(family)
    return replace(family, operators=tuple(map(_checked_operator, family.operators)))


def check_shadowing(operator: LoweredOperator) -> None:
    """Refuses an argument that hides a function which the generated C++ calls."""
    functions = (operator.body, *operator.functions)
    text = " ".join(statement for function in functions for statement in function.statements)
    called = re.findall(r"(?<![\w.:])(\w+)\(", re.sub(r'"(\\.|[^"])*"', "", text))
    for argument in operator.source.signature.arguments:
        if argument.name in called:
            cause = (
                f"argument '{argument.name}' hides a function that is needed; choose another name"
            )
            raise DeclarationError(operator.source.location, cause)
