"""What the names in a formula stand for, and conditions on those that are constants."""

import ast
import math
from collections.abc import Mapping
from dataclasses import dataclass

from codegen.errors import DeclarationError
from codegen.library import Library
from codegen.model import Argument, Code, Operator


@dataclass(frozen=True, eq=False)
class Scope:
    code: Code
    names: Mapping[str, "Argument | Deferred"]
    library: Library


@dataclass(frozen=True, eq=False)
class Deferred:
    """An expression that is compiled only if the chosen branch uses it."""

    node: ast.expr
    scope: Scope


def open_scope(code: Code, names: Mapping[str, Argument | Deferred], library: Library) -> Scope:
    scope = Scope(code, names, library)
    for statement in code.statements:
        match statement:
            case ast.Assign([ast.Name(name)], value):
                scope = Scope(code, {**scope.names, name: Deferred(value, scope)}, library)
            case _:
                raise DeclarationError(code.locate(statement), "expected 'name = expression'")
    return scope


def resolve(node: ast.expr, scope: Scope) -> Argument | Deferred:
    """Follows names to the argument or expression that they stand for."""
    while isinstance(node, ast.Name) and node.id in scope.names:
        bound = scope.names[node.id]
        if isinstance(bound, Argument):
            return bound
        node, scope = bound.node, bound.scope
    return Deferred(node, scope)


def literal(bound: Argument | Deferred) -> object:
    """The constant that `bound` is, or else math.nan, which compares as a tensor does in a rule."""
    try:
        return ast.literal_eval(bound.node) if isinstance(bound, Deferred) else math.nan
    except (ValueError, TypeError):
        return math.nan


def bindings(node: ast.expr, scope: Scope) -> dict[str, Argument | Deferred]:
    names = (n for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in scope.names)
    return {name.id: resolve(name, scope) for name in names}


@dataclass
class Substitution(ast.NodeTransformer):
    """Rewrites a condition in terms of the operator's own arguments and of constants."""

    scope: Scope

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self.scope.names:
            return node
        bound = resolve(node, self.scope)
        if isinstance(bound, Argument):
            return ast.copy_location(ast.Name(bound.name), node)
        if literal(bound) is math.nan:
            raise DeclarationError(
                self.scope.code.locate(node),
                f"'if' is decided once per call, so it cannot read the computed value '{node.id}';"
                " use where(condition, a, b) for elements",
            )
        return bound.node


def is_plain(node: ast.expr, names: Mapping[str, object]) -> bool:
    """Whether `node` holds only these names, constants and comparisons."""
    kinds = (ast.Compare, ast.cmpop, ast.BoolOp, ast.boolop, ast.UnaryOp, ast.unaryop)
    return all(
        part.id in names
        if isinstance(part, ast.Name)
        else isinstance(part, (*kinds, ast.Constant, ast.Tuple, ast.Load))
        for part in ast.walk(node)
    )


def fold(node: ast.expr, values: Mapping[str, object], scope: Scope) -> bool:
    """Decides a comparison whose names all stand for constants."""
    try:
        if not is_plain(node, values):
            raise TypeError
        program = compile(ast.Expression(node), "", "eval")
        return bool(eval(program, {"__builtins__": {}}, dict(values)))
    except TypeError:
        cause = f"cannot decide '{ast.unparse(node)}'"
        raise DeclarationError(scope.code.locate(node), cause) from None


def match_arguments(callee: Operator, call: ast.Call, scope: Scope) -> dict[str, Deferred] | None:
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
    return {name: Deferred(node, scope) for name, node in given.items()}
