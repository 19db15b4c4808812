"""Compiles a formula to straight-line calls of primitives.

`a if condition else b` is decided once per call, so a formula becomes a tree of host-side tests
with one inner loop at each leaf. Other operators that it calls are inlined.
"""

import ast
import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from codegen.errors import DeclarationError, unknown
from codegen.model import CATEGORIES, Argument, Code, Formula, Operator, Signature
from codegen.primitives import PRIMITIVES
from codegen.rules import RuleCompiler, category_test

VALUE_TYPES = ("Tensor", "MaskTensor", "Operand", "Scalar", "float", "int", "bool")
_CONSTANTS = {"pi": math.pi, "inf": math.inf, "nan": math.nan}
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.FloorDiv: "floor_div",
    ast.Mod: "remainder", ast.Pow: "pow", ast.LShift: "shift_left", ast.RShift: "shift_right",
    ast.BitAnd: "bit_and", ast.BitOr: "bit_or", ast.BitXor: "bit_xor", ast.Invert: "bit_not",
    ast.USub: "neg", ast.Not: "mask_not", ast.And: "mask_and", ast.Or: "mask_or",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
}  # fmt: skip

Library = Mapping[str, Sequence[Operator]]


@dataclass(frozen=True)
class Value:
    cpp: str
    is_mask: bool = False


@dataclass(frozen=True)
class Leaf:
    """One inner loop. It reads its n-th input as `x<n>` and computes in lanes of type `L`."""

    inputs: tuple[Argument, ...]
    statements: tuple[str, ...]
    results: tuple[Value, ...]
    categories: frozenset[str]


@dataclass(frozen=True)
class Branch:
    condition: str
    if_true: "Branch | Leaf"
    if_false: "Branch | Leaf"


class _UndecidedError(Exception):
    def __init__(self, condition: str, category: str | None = None) -> None:
        self.condition = condition
        self.category = category


@dataclass(frozen=True, eq=False)
class _Scope:
    code: Code
    names: Mapping[str, "Argument | _Deferred"]


@dataclass(frozen=True, eq=False)
class _Deferred:
    """An expression that is compiled only if the chosen branch uses it."""

    node: ast.expr
    scope: _Scope


def _open_scope(code: Code, names: Mapping[str, Argument | _Deferred]) -> _Scope:
    scope = _Scope(code, names)
    for statement in code.statements:
        match statement:
            case ast.Assign([ast.Name(name)], value):
                scope = _Scope(code, {**scope.names, name: _Deferred(value, scope)})
            case _:
                raise DeclarationError(code.locate(statement), "expected 'name = expression'")
    return scope


def _resolve(node: ast.expr, scope: _Scope) -> Argument | _Deferred:
    """Follows names to the argument or expression that they stand for."""
    while isinstance(node, ast.Name) and node.id in scope.names:
        bound = scope.names[node.id]
        if isinstance(bound, Argument):
            return bound
        node, scope = bound.node, bound.scope
    return _Deferred(node, scope)


def _literal(bound: Argument | _Deferred) -> object:
    """The constant that `bound` is, or NaN, which compares as a tensor does in a rule."""
    try:
        return ast.literal_eval(bound.node) if isinstance(bound, _Deferred) else math.nan
    except (ValueError, TypeError):
        return math.nan


def cpp_number(number: float) -> str:
    if isinstance(number, int):
        return f"static_cast<L>({int(number)}LL)"
    if math.isfinite(number):
        return f"static_cast<L>({number!r})"
    return "static_cast<L>(NAN)" if math.isnan(number) else "kHighest<L>"


@dataclass
class _Builder:
    signature: Signature
    library: Library
    categories: frozenset[str]
    facts: Mapping[str, bool]
    inputs: list[Argument]
    names: dict[str, str] = field(default_factory=dict)  # Expression -> its variable.
    compiled: dict[tuple[int, int], Value] = field(default_factory=dict)
    scopes: list[_Scope] = field(default_factory=list)  # Kept alive, as `compiled` uses their ids.

    def test(self, node: ast.expr, scope: _Scope) -> bool:
        match node:
            case ast.BoolOp(op, values):
                outcomes = (self.test(value, scope) for value in values)
                return all(outcomes) if isinstance(op, ast.And) else any(outcomes)
            case ast.UnaryOp(ast.Not(), operand):
                return not self.test(operand, scope)
            case ast.Name(name) if name in CATEGORIES and name not in scope.names:
                if name in self.categories and len(self.categories) > 1:
                    raise _UndecidedError(category_test(name), name)
                return name in self.categories
        return self.test_arguments(copy.deepcopy(node), scope)

    def test_arguments(self, node: ast.expr, scope: _Scope) -> bool:
        names = [n for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in scope.names]
        bound = {name.id: _resolve(name, scope) for name in names}
        inlined = any(scope.names[name] is not value for name, value in bound.items())
        is_fixed = all(isinstance(v, _Deferred) or v.type == "Tensor" for v in bound.values())
        if inlined and is_fixed and isinstance(node, ast.Compare | ast.Name):
            return _fold(node, {name: _literal(value) for name, value in bound.items()}, scope)
        for name in names:
            if isinstance(argument := bound[name.id], Argument):
                name.id = argument.name
        condition = RuleCompiler(self.signature, scope.code).compile(node)
        if condition not in self.facts:
            raise _UndecidedError(condition)
        return self.facts[condition]

    def bind(self, expression: str, is_mask: bool = False) -> Value:
        return Value(self.names.setdefault(expression, f"t{len(self.names)}"), is_mask)

    def constant(self, number: float) -> Value:
        return self.bind(f"m::splat<L>({cpp_number(number)})")

    def coerce(self, value: Value, to_mask: bool) -> str:
        if value.is_mask == to_mask:
            return value.cpp
        zero = self.constant(0).cpp
        if to_mask:
            return self.bind(f"m::ne({value.cpp}, {zero})").cpp
        return self.bind(f"m::where({value.cpp}, {self.constant(1).cpp}, {zero})").cpp

    def require(self, categories: frozenset[str], what: str, node: ast.AST, scope: _Scope) -> None:
        if not self.categories <= categories:
            fix = "floating' or 'promote: int_to_float" if "floating" in categories else "integral"
            raise DeclarationError(
                scope.code.locate(node),
                f"{what} does not work on every dtype of this operator; declare 'dtypes: {fix}'",
            )

    def apply(self, name: str, values: Sequence[Value], node: ast.AST, scope: _Scope) -> Value:
        if name.startswith("bit_") and all(value.is_mask for value in values):
            name = name.replace("bit_", "mask_")
        primitive = PRIMITIVES[name]
        self.require(primitive.categories, f"'{ast.unparse(node)}'", node, scope)
        kinds = zip(values, primitive.arguments, strict=True)
        arguments = [self.coerce(value, kind == "m") for value, kind in kinds]
        return self.bind(f"m::{name}({', '.join(arguments)})", primitive.gives_mask)

    def number(self, number: float, node: ast.AST, scope: _Scope) -> Value:
        if isinstance(number, int) and number >= 2**63:
            raise DeclarationError(scope.code.locate(node), f"{number} does not fit int64")
        if isinstance(number, float):
            self.require(frozenset({"floating"}), f"the constant {number}", node, scope)
        return self.constant(number)

    def read(self, argument: Argument, node: ast.AST, scope: _Scope) -> Value:
        if argument.base not in VALUE_TYPES:
            cause = f"{argument.type} {argument.name} is not a number or a tensor"
            raise DeclarationError(scope.code.locate(node), cause)
        if argument not in self.inputs:
            self.inputs.append(argument)
        return Value(f"x{self.inputs.index(argument)}", argument.base == "MaskTensor")

    def value(self, node: ast.expr, scope: _Scope) -> Value:
        bound = _resolve(node, scope)
        if isinstance(bound, Argument):
            return self.read(bound, node, scope)
        key = (id(bound.node), id(bound.scope))
        if key not in self.compiled:
            self.scopes.append(bound.scope)
            self.compiled[key] = self.compile(bound.node, bound.scope)
        return self.compiled[key]

    def compile(self, node: ast.expr, scope: _Scope) -> Value:
        def apply(op: ast.AST, *values: Value) -> Value:
            return self.apply(_OPERATORS[type(op)], values, node, scope)

        match node:
            case ast.Constant(int() | float() as number):
                return self.number(number, node, scope)
            case ast.Name(name) if name in _CONSTANTS:
                return self.number(_CONSTANTS[name], node, scope)
            case ast.Name(name):
                raise unknown(scope.code.locate(node), "name", name, [*scope.names, *_CONSTANTS])
            case ast.IfExp(condition, if_true, if_false):
                return self.value(if_true if self.test(condition, scope) else if_false, scope)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.value(operand, scope)
            case ast.UnaryOp(unary, operand):
                return apply(unary, self.value(operand, scope))
            case ast.BinOp(left, ast.Pow(), ast.Constant(int(power))) if 1 <= power <= 4:
                result = base = self.value(left, scope)
                for _ in range(power - 1):
                    result = apply(ast.Mult(), result, base)
                return result
            case ast.BinOp(left, binary, right) if type(binary) in _OPERATORS:
                return apply(binary, self.value(left, scope), self.value(right, scope))
            case ast.BoolOp(logical, [first, *rest]):
                result = self.value(first, scope)
                for operand in rest:
                    result = apply(logical, result, self.value(operand, scope))
                return result
            case ast.Compare(left, ops, rights) if all(type(op) in _OPERATORS for op in ops):
                values = [self.value(operand, scope) for operand in (left, *rights)]
                result, *others = map(apply, ops, values, values[1:])
                for other in others:
                    result = apply(ast.And(), result, other)
                return result
            case ast.Call(ast.Name(name)):
                return self.call(name, node, scope)
        cause = f"'{ast.unparse(node)}' is not allowed in a formula"
        raise DeclarationError(scope.code.locate(node), cause)

    def call(self, name: str, node: ast.Call, scope: _Scope) -> Value:
        primitive = PRIMITIVES.get(name)
        if primitive and not node.keywords and len(node.args) == len(primitive.arguments):
            return self.apply(name, [self.value(item, scope) for item in node.args], node, scope)
        for callee in self.library.get(name, ()):
            names = _match_arguments(callee, node, scope)
            if names is not None and isinstance(callee.body, Formula):
                if callee.dtypes:
                    self.require(callee.dtypes.categories, f"{name}()", node, scope)
                return self.value(callee.body.code.value, _open_scope(callee.body.code, names))
        location = scope.code.locate(node)
        if not primitive and name not in self.library:
            raise unknown(location, "function", name, [*PRIMITIVES, *self.library])
        raise DeclarationError(
            location, f"the arguments of '{ast.unparse(node)}' do not fit {name}"
        )


def _fold(node: ast.expr, values: Mapping[str, object], scope: _Scope) -> bool:
    """Decides a comparison whose names all stand for constants."""
    try:
        if any(isinstance(part, ast.Call | ast.Attribute) for part in ast.walk(node)):
            raise TypeError
        program = compile(ast.Expression(node), "", "eval")
        return bool(eval(program, {"__builtins__": {}}, dict(values)))
    except (TypeError, NameError):
        cause = f"cannot decide '{ast.unparse(node)}'"
        raise DeclarationError(scope.code.locate(node), cause) from None


def _match_arguments(
    callee: Operator, call: ast.Call, scope: _Scope
) -> dict[str, _Deferred] | None:
    parameters = callee.signature.arguments
    given = dict(zip((parameter.name for parameter in parameters), call.args, strict=False))
    given |= {keyword.arg or "": keyword.value for keyword in call.keywords}
    if len(given) != len(call.args) + len(call.keywords) or len(callee.signature.results) > 1:
        return None
    for parameter in parameters:
        if parameter.default is not None:
            given.setdefault(parameter.name, ast.parse(parameter.default, mode="eval").body)
    if given.keys() != {parameter.name for parameter in parameters}:
        return None
    return {name: _Deferred(node, scope) for name, node in given.items()}


def compile_formula(
    code: Code,
    signature: Signature,
    categories: frozenset[str],
    library: Library,
    facts: Mapping[str, bool] | None = None,
) -> Branch | Leaf:
    """Every tensor that must be given is an input, used or not, as it shapes the result."""
    facts = facts or {}
    inputs = [a for a in signature.arguments if a.is_tensor and not a.optional]
    builder = _Builder(signature, library, categories, facts, inputs)
    scope = _open_scope(code, {argument.name: argument for argument in signature.arguments})
    nodes = code.value.elts if isinstance(code.value, ast.Tuple) else [code.value]
    try:
        results = tuple(builder.value(node, scope) for node in nodes)
    except _UndecidedError as question:
        outcomes = []
        for answer in (True, False):
            narrowed = frozenset(
                c for c in categories if not question.category or (c == question.category) == answer
            )
            known = {**facts, question.condition: answer}
            outcomes.append(compile_formula(code, signature, narrowed, library, known))
        return Branch(question.condition, *outcomes)
    statements = tuple(f"const auto {name} = {text};" for text, name in builder.names.items())
    return Leaf(tuple(builder.inputs), statements, results, categories)
