"""Compiles rules: conditions on a call's arguments that the host evaluates once.

scalar_check, require, infer_size and the `if` of a formula all use this one vocabulary.
"""

import ast
import re
from dataclasses import dataclass

from codegen.argument_types import cpp_literal, is_literal
from codegen.errors import DeclarationError, unknown
from codegen.model import CATEGORIES, Argument, Code, Requirement, Signature

_TENSORS = ("Tensor", "IndexTensor", "MaskTensor", "Operand")
_NUMBERS = ("Scalar", "Operand")
_LISTS = ("IntList", "IntListSize", "IntListStride", "TensorList")
_COMPARISONS: dict[type[ast.cmpop], str] = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
}  # fmt: skip

# name -> (the types of its first argument, C++)
_FUNCTIONS = {
    "scalar": (_TENSORS, "({0}.dim() == 0)"),
    "rank": (_TENSORS, "{0}.dim()"),
    "numel": (_TENSORS, "tensel::product({0}.sizes())"),
    "shape": (_TENSORS, "{0}.sizes()"),
    "size": (_TENSORS[:3], "{0}.size({1})"),
    "dtype": ((*_TENSORS, "Scalar"), "Operand({0}).dtype()"),
    "is_float": ((*_TENSORS, "Scalar"), "is_floating(Operand({0}).dtype())"),
    "is_bool": ((*_TENSORS, "Scalar"), "(Operand({0}).dtype() == kBool)"),
    "is_number": ((*_TENSORS, "Scalar"), "Operand({0}).is_number()"),
    "fits": (_NUMBERS, "Operand({0}).fits(dtype_)"),
    "nonzero": ((*_TENSORS, "Scalar"), "dispatch::has_no_zero({0})"),
    "broadcasts_to": (_TENSORS, "broadcasts_to({0}.sizes(), {1}.sizes())"),
    "empty": ((*_LISTS, "DimList"), "{0}.empty()"),
    "length": (_LISTS, "{0}.ssize()"),
    "all_dims": (("DimList",), "({0} == DimSet::all(rank_))"),
}

_NEED_VALUES = ("size", "dtype", "is_float", "is_bool", "nonzero")
# What a rule may do with a value depends on its kind. Other types are each a kind of their own.
_KINDS = {
    **dict.fromkeys((*_NUMBERS, "int", "float", "bool", "StrictBool", "Dim", "NewDim"), "number"),
    **dict.fromkeys(("IntList", "IntListSize", "IntListStride"), "list"),
}
_PRINTABLE = ("number", "list", "str", "ScalarType", "Device")


def presence(argument: Argument) -> str:
    """Tests that an optional argument is not None."""
    value = f"Operand({argument.name})" if argument.is_tensor else argument.name
    return f"{value}.has_value()" if argument.optional else "true"


def category_test(category: str) -> str:
    return f"(category_of(dtype_) == Category::{category.title()})"


@dataclass(frozen=True)
class RuleCompiler:
    signature: Signature
    code: Code

    def error(self, node: ast.AST, cause: str) -> DeclarationError:
        return DeclarationError(self.code.locate(node), cause)

    def argument(self, node: ast.expr) -> Argument:
        if not isinstance(node, ast.Name):
            raise self.error(node, f"expected an argument's name, not '{ast.unparse(node)}'")
        argument = self.signature.find(node.id)
        if argument is None:
            names = [argument.name for argument in self.signature.arguments]
            raise unknown(self.code.locate(node), "name", node.id, [*names, *CATEGORIES])
        return argument

    def kind(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(str()):
                return "str"
            case ast.Name(name) if name not in CATEGORIES:
                base = self.argument(node).base
                return _KINDS.get(base, base)
            case ast.Call(ast.Name("shape" | "dtype" as name)):
                return "list" if name == "shape" else "ScalarType"
        return "number"

    def condition(self, node: ast.expr) -> str:
        """Compiles what must be a number or a truth value."""
        cpp, text = self.compile(node), ast.unparse(node)
        if self.kind(node) != "number":
            raise self.error(node, f"'{text}' is not a number or a condition")
        if isinstance(node, ast.Name) and text not in CATEGORIES and self.argument(node).optional:
            raise self.error(node, f"'{text}' may be None; compare it, or test '{text} is None'")
        return cpp

    def compile(self, node: ast.expr) -> str:
        match node:
            case ast.BoolOp(op, values):
                joiner = " && " if isinstance(op, ast.And) else " || "
                return "(" + joiner.join(map(self.condition, values)) + ")"
            case ast.UnaryOp(ast.Not() | ast.USub() as op, operand):
                sign, cpp = "!" if isinstance(op, ast.Not) else "-", self.condition(operand)
                return f"{sign}({cpp})" if cpp.startswith("-") else sign + cpp
            case ast.Constant(value) if is_literal(value):
                return cpp_literal(value)
            case ast.Name(name) if name in CATEGORIES:
                return category_test(name)
            case ast.Name():
                return self.value(node)
            case ast.Call(ast.Name(name), arguments, []):
                return self.call(node, name, arguments)
            case ast.Compare(left, ops, rights):
                tests = map(self.compare, [left, *rights], ops, rights)
                return "(" + " && ".join(tests) + ")"
        raise self.error(node, f"'{ast.unparse(node)}' is not allowed in a rule")

    def value(self, node: ast.expr) -> str:
        argument = self.argument(node)
        if argument.is_tensor:
            raise self.error(
                node,
                f"a condition is decided once per call, so it cannot read tensor '{argument.name}';"
                " use where(condition, a, b) for elements",
            )
        is_number = argument.base in _NUMBERS
        return f"Operand({argument.name}).as_double()" if is_number else argument.name

    def call(self, node: ast.expr, name: str, arguments: list[ast.expr]) -> str:
        if name not in _FUNCTIONS:
            raise unknown(self.code.locate(node), "rule function", name, _FUNCTIONS)
        types, cpp = _FUNCTIONS[name]
        count = 2 if "{1}" in cpp else 1
        if len(arguments) != count or self.argument(arguments[0]).base not in types:
            raise self.error(
                node, f"{name}() takes {count} argument(s), first {' or '.join(types)}"
            )

        def operand(item: ast.expr) -> str:
            argument = self.argument(item)
            if argument.base not in types:
                raise self.error(node, f"{name}() cannot take {argument.type} {argument.name}")
            text = f"Operand({argument.name})" if argument.type == "Tensor?" else argument.name
            if not argument.optional or name not in _NEED_VALUES:
                return text
            text = f'(TENSEL_CHECK({presence(argument)}, "{argument.name} is None"), {text})'
            return f"{text}.tensor()" if name == "size" else text

        second = self.condition if name == "size" else operand
        return cpp.format(operand(arguments[0]), *map(second, arguments[1:]))

    def compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> str:
        match op, right:
            case ((ast.Is() | ast.IsNot()), ast.Constant(None)):
                present = presence(self.argument(left))
                return f"!{present}" if isinstance(op, ast.Is) else present
            case ast.In(), ast.Tuple(choices) | ast.List(choices) if choices:
                return "(" + " || ".join(self.compare(left, ast.Eq(), c) for c in choices) + ")"
        if type(op) not in _COMPARISONS:
            raise self.error(left, "a rule compares with ==, <, 'is None' or 'in (a, b)'")
        first, second, kind = self.compile(left), self.compile(right), self.kind(left)
        is_ordered = not isinstance(op, ast.Eq | ast.NotEq)
        if kind != self.kind(right) or (is_ordered and kind != "number"):
            raise self.error(left, f"cannot compare {ast.unparse(left)} with {ast.unparse(right)}")
        return f"{first} {_COMPARISONS[type(op)]} {second}"


def compile_rule(code: Code, signature: Signature) -> str:
    if code.statements:
        raise DeclarationError(code.location, "a rule is a single expression")
    return RuleCompiler(signature, code).condition(code.value)


def compile_requirement(requirement: Requirement, signature: Signature) -> str:
    """A check whose message shows the values of the rules that it has in braces."""
    compiler = RuleCompiler(signature, requirement.condition)
    parts = []
    for index, part in enumerate(
        re.split(r"\{([\w(), ]+)\}", " ".join(requirement.message.split()))
    ):
        if index % 2 == 0:
            parts += [cpp_literal(part)] if part else []
            continue
        try:
            node = ast.parse(part.strip(), mode="eval").body
        except SyntaxError:
            raise compiler.error(requirement.condition.value, f"cannot parse '{part}'") from None
        value = compiler.compile(node)
        if compiler.kind(node) not in _PRINTABLE:
            raise compiler.error(node, f"a message cannot show '{part}'")
        if isinstance(node, ast.Name) and value.isidentifier() and compiler.argument(node).optional:
            value = f'({value} ? tensel::str(*{value}) : "None")'
        parts.append(value)
    return f"TENSEL_CHECK({compile_rule(requirement.condition, signature)}, {', '.join(parts)});"
