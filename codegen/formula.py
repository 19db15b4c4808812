"""Compiles a formula to straight-line calls of primitives.

`a if condition else b` is decided once per call, so a formula becomes a tree of host-side tests
with one inner loop at each leaf. Other operators that it calls are inlined.
"""

import ast
import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from codegen.errors import DeclarationError, unknown
from codegen.library import Library
from codegen.model import CATEGORIES, Argument, Code, Formula, Operator, Signature
from codegen.primitives import PRIMITIVES
from codegen.rules import RuleCompiler, category_test, presence
from codegen.scopes import (
    Deferred,
    Scope,
    Substitution,
    bindings,
    fold,
    is_plain,
    literal,
    match_arguments,
    open_scope,
    resolve,
)

VALUE_TYPES = ("Tensor", "MaskTensor", "Operand", "Scalar", "float", "int", "bool")
CONSTANTS = {"pi": math.pi, "inf": math.inf, "nan": math.nan}
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.FloorDiv: "floor_div",
    ast.Mod: "remainder", ast.Pow: "pow", ast.LShift: "shift_left", ast.RShift: "shift_right",
    ast.BitAnd: "bit_and", ast.BitOr: "bit_or", ast.BitXor: "bit_xor", ast.Invert: "bit_not",
    ast.USub: "neg", ast.Not: "mask_not", ast.And: "mask_and", ast.Or: "mask_or",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
}  # fmt: skip
_DIVISIONS = ("floor_div", "trunc_div", "remainder", "fmod")


@dataclass(frozen=True)
class Value:
    cpp: str
    is_mask: bool = False


@dataclass(frozen=True)
class Step:
    """Names a primitive's result or, without a primitive, a constant. It prints as C++."""

    name: str
    primitive: str | None
    operands: tuple[str, ...] = ()
    constant: str = ""

    @property
    def expression(self) -> str:
        if self.primitive is None:
            return f"m::splat<L>({self.constant})"
        return f"m::{self.primitive}({', '.join(self.operands)})"

    def __str__(self) -> str:
        return f"const auto {self.name} = {self.expression};"


@dataclass(frozen=True)
class Leaf:
    """One inner loop. It reads its n-th input as `x<n>` and computes in lanes of type `L`."""

    inputs: tuple[Argument, ...]
    steps: tuple[Step, ...]
    results: tuple[Value, ...]
    categories: frozenset[str]
    divisors: tuple[Argument, ...]  # The inputs that integers are divided by.

    def is_just(self, primitive: str, *operands: str) -> bool:
        """Whether its one result is one call of a primitive on inputs."""
        returns_it = [result.cpp for result in self.results] == ["t0"]
        return returns_it and self.steps == (Step("t0", primitive, operands),)


@dataclass(frozen=True)
class Branch:
    condition: str
    if_true: "Branch | Leaf"
    if_false: "Branch | Leaf"


class _UndecidedError(Exception):
    def __init__(self, condition: str, category: str | None = None) -> None:
        self.condition = condition
        self.category = category


def cpp_number(number: float) -> str:
    if isinstance(number, int):
        return f"static_cast<L>({int(number)}LL)"
    if math.isfinite(number):
        return f"static_cast<L>({number!r})"
    if math.isnan(number):
        return "static_cast<L>(NAN)"
    return "kHighest<L>" if number > 0 else "kLowest<L>"


@dataclass
class _Builder:
    signature: Signature
    file: str
    categories: frozenset[str]
    facts: Mapping[str, bool]
    inputs: list[Argument]
    divisors: list[Argument] = field(default_factory=list)
    steps: dict[Step, Step] = field(default_factory=dict)  # From the same step without its name.
    compiled: dict[tuple[int, int], Value] = field(default_factory=dict)
    scopes: list[Scope] = field(default_factory=list)  # Kept alive, as `compiled` uses their ids.

    def test(self, node: ast.expr, scope: Scope) -> bool:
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
        return self.test_arguments(node, scope)

    def test_arguments(self, node: ast.expr, scope: Scope) -> bool:
        bound = bindings(node, scope)
        inlined = any(scope.names[name] is not value for name, value in bound.items())
        is_fixed = all(isinstance(v, Deferred) or v.type == "Tensor" for v in bound.values())
        if inlined and is_fixed and isinstance(node, ast.Compare | ast.Name):
            values = {name: literal(value) for name, value in bound.items()}
            operators = getattr(node, "ops", [None])
            # A built-in formula tests a number for equality only to take a faster path.
            is_built_in = scope.code.location.file != self.file
            harmless = (ast.Is, ast.IsNot, *([ast.Eq] if is_built_in else []))
            if math.nan not in values.values() or isinstance(operators[0], harmless):
                return fold(node, values, scope)
        node = Substitution(scope).visit(copy.deepcopy(node))
        condition = RuleCompiler(self.signature, scope.code).condition(node)
        if condition not in self.facts:
            raise _UndecidedError(condition)
        return self.facts[condition]

    def bind(self, primitive: str | None, *operands: str, constant: str = "") -> str:
        step = Step("", primitive, operands, constant)
        return self.steps.setdefault(step, replace(step, name=f"t{len(self.steps)}")).name

    def constant(self, number: float) -> Value:
        return Value(self.bind(None, constant=cpp_number(number)))

    def coerce(self, value: Value, to_mask: bool) -> str:
        if value.is_mask == to_mask:
            return value.cpp
        zero = self.constant(0).cpp
        if to_mask:
            return self.bind("ne", value.cpp, zero)
        return self.bind("where", value.cpp, self.constant(1).cpp, zero)

    def require(self, categories: frozenset[str], what: str, node: ast.AST, scope: Scope) -> None:
        if not self.categories <= categories:
            fix = "floating' or 'promote: int_to_float" if "floating" in categories else "integral"
            raise DeclarationError(
                scope.code.locate(node),
                f"{what} does not work on every dtype of this operator; declare 'dtypes: {fix}'",
            )

    def apply(self, name: str, values: Sequence[Value], node: ast.AST, scope: Scope) -> Value:
        if name.startswith("bit_") and all(value.is_mask for value in values):
            name = name.replace("bit_", "mask_")
        primitive = PRIMITIVES[name]
        if name == "bit_xor" and "floating" in self.categories:
            raise DeclarationError(scope.code.locate(node), "^ needs integers; a power is **")
        self.require(primitive.categories, f"'{ast.unparse(node)}'", node, scope)
        if name in _DIVISIONS and self.categories != {"floating"}:
            if Step(values[1].cpp, None, constant=cpp_number(0)) in self.steps.values():
                raise DeclarationError(scope.code.locate(node), "integer division by zero")
            self.divisors += [a for i, a in enumerate(self.inputs) if values[1].cpp == f"x{i}"]
        kinds = zip(values, primitive.arguments, strict=True)
        arguments = [self.coerce(value, kind == "m") for value, kind in kinds]
        return Value(self.bind(name, *arguments), primitive.gives_mask)

    def number(self, number: float, node: ast.AST, scope: Scope) -> Value:
        if isinstance(number, int) and number >= 2**63:
            raise DeclarationError(scope.code.locate(node), f"{number} does not fit int64")
        if isinstance(number, float):
            self.require(frozenset({"floating"}), f"the constant {number}", node, scope)
        return self.constant(number)

    def read(self, argument: Argument, node: ast.AST, scope: Scope) -> Value:
        if argument.base not in VALUE_TYPES:
            cause = f"{argument.type} {argument.name} is not a number or a tensor"
            raise DeclarationError(scope.code.locate(node), cause)
        test = presence(argument)
        is_given = self.facts.get(f"({test})") or self.facts.get(f"(!{test})") is False
        if argument.optional and not is_given:
            cause = (
                f"'{argument.name}' may be None here; write 'a if {argument.name} is None else b'"
            )
            raise DeclarationError(scope.code.locate(node), cause)
        if argument not in self.inputs:
            self.inputs.append(argument)
        return Value(f"x{self.inputs.index(argument)}", argument.base == "MaskTensor")

    def value(self, node: ast.expr, scope: Scope) -> Value:
        bound = resolve(node, scope)
        if isinstance(bound, Argument):
            return self.read(bound, node, scope)
        key = (id(bound.node), id(bound.scope))
        if key not in self.compiled:
            self.scopes.append(bound.scope)
            self.compiled[key] = self.compile(bound.node, bound.scope)
        return self.compiled[key]

    def compile(self, node: ast.expr, scope: Scope) -> Value:
        def apply(op: ast.AST, *values: Value) -> Value:
            return self.apply(_OPERATORS[type(op)], values, node, scope)

        match node:
            case ast.Constant(int() | float() as number):
                return self.number(number, node, scope)
            case ast.Name(name) if name in CONSTANTS:
                return self.number(CONSTANTS[name], node, scope)
            case ast.Name(name):
                raise unknown(scope.code.locate(node), "name", name, [*scope.names, *CONSTANTS])
            case ast.IfExp(condition, if_true, if_false):
                return self.value(if_true if self.test(condition, scope) else if_false, scope)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.value(operand, scope)
            case ast.UnaryOp(unary, operand):
                return apply(unary, self.value(operand, scope))
            case ast.BinOp(left, ast.Pow(), right):
                return self.power(self.value(left, scope), right, node, scope)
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

    def power(self, base: Value, exponent: ast.expr, node: ast.expr, scope: Scope) -> Value:
        """Small constant powers become products, roots and reciprocals."""

        def apply(name: str, *values: Value) -> Value:
            return self.apply(name, values, node, scope)

        number = literal(resolve(exponent, scope))
        if isinstance(number, int | float) and number < 0:
            self.require(frozenset({"floating"}), "a negative power", node, scope)
        if number not in (1, 2, 3, 4, 0.5, -1, -2, -0.5) or not isinstance(number, int | float):
            return apply("pow", base, self.value(exponent, scope))
        if isinstance(number, float):
            self.require(frozenset({"floating"}), f"the constant {number}", node, scope)
        result = apply("sqrt", base) if abs(number) == 0.5 else base
        for _ in range(int(abs(number)) - 1):
            result = apply("mul", result, base)
        return result if number > 0 else apply("div", self.constant(1), result)

    def call(self, name: str, node: ast.Call, scope: Scope) -> Value:
        library, location = scope.library, scope.code.locate(node)
        overloads = library.overloads(name)
        primitive = None if any(op.name == name for op in library.own) else PRIMITIVES.get(name)
        if primitive and not node.keywords and len(node.args) == len(primitive.arguments):
            # The operator of the same name may cover more dtypes, as floor does.
            wider = [
                op
                for op, _ in overloads
                if op.dtypes and op.dtypes.categories > primitive.categories
            ]
            if self.categories <= primitive.categories or not wider:
                return self.apply(name, [self.value(a, scope) for a in node.args], node, scope)
        for callee, callable_there in overloads:
            names = match_arguments(callee, node, scope)
            if names is None:
                continue
            if callee.dtypes:
                self.require(callee.dtypes.categories, f"{name}()", node, scope)
            try:
                return self.inline(callee, names, callable_there)
            except DeclarationError as error:
                if error.location.file == location.file:
                    raise
                raise DeclarationError(location, f"in {name}(): {error.cause}") from None
        if not primitive and not overloads:
            raise unknown(location, "function", name, [*PRIMITIVES, *library.names])
        expected = [op.signature.text for op, _ in overloads]
        expected += (
            [f"{len(primitive.arguments)} argument(s)"] if primitive and not expected else []
        )
        raise DeclarationError(
            location, f"'{ast.unparse(node)}' does not fit {' or '.join(expected)}"
        )

    def inline(self, callee: Operator, names: Mapping[str, Deferred], library: Library) -> Value:
        assert isinstance(callee.body, Formula)
        for requirement in callee.requirements:
            code = requirement.condition
            scope = Scope(code, names, library)
            values = {name: literal(bound) for name, bound in bindings(code.value, scope).items()}
            is_constant = math.nan not in values.values() and is_plain(code.value, values)
            if is_constant and not fold(code.value, values, scope):
                raise DeclarationError(code.location, f"{callee.name}() needs {code.text}")
        return self.value(callee.body.code.value, open_scope(callee.body.code, names, library))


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
    builder = _Builder(signature, code.location.file, categories, facts, inputs)
    scope = open_scope(code, {argument.name: argument for argument in signature.arguments}, library)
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
    divisors = tuple(dict.fromkeys(builder.divisors))
    return Leaf(tuple(builder.inputs), tuple(builder.steps.values()), results, categories, divisors)
