"""The public forms of an operator, each a thin call of its one body."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from codegen.argument_types import ARGUMENT_TYPES, cpp_default
from codegen.lower_arguments import result_type
from codegen.lowered import Function, Parameter
from codegen.model import Argument, Composite, Formula, Kernel, Operator, View


def takes_hint(op: Operator) -> bool:
    """Whether the body can write straight into an out or in-place target."""
    if isinstance(op.body, Formula):
        return True  # With several results, the hint points to a target for each.
    if [result.type for result in op.signature.results] != ["Tensor"]:
        return False
    if isinstance(op.body, Composite):
        return op.body.out == "hint"
    # A kernel that meets a bad index has already written part of its result.
    checks_first = not op.signature.of_type("IndexTensor")
    return isinstance(op.body, Kernel) and op.body.shape != "kernel" and checks_first


def reuses_self(op: Operator) -> bool:
    """Whether a temporary `self` may become the result."""
    return isinstance(op.body, Formula) and {"method", "inplace"} <= set(op.variants)


def overloads(op: Operator) -> Iterator[tuple[Argument, ...]]:
    """The argument lists in which each Operand is a Tensor or a Scalar."""
    operands = op.signature.of_type("Operand")
    for bases in itertools.product(("Tensor", "Scalar"), repeat=len(operands)):
        chosen = dict(zip(operands, bases, strict=True))
        # Optional operands change together, or `{}` for one of them would be ambiguous.
        if len({base for operand, base in chosen.items() if operand.optional}) > 1:
            continue
        arguments = []
        for argument in op.signature.arguments:
            if argument in chosen:
                keeps_default = chosen[argument] == "Scalar" or argument.optional
                declared = argument.type.replace("Operand", chosen[argument])
                default = argument.default if keeps_default else None
                arguments.append(replace(argument, type=declared, default=default))
            else:
                arguments.append(argument)
        if not operands or any(argument.is_tensor for argument in arguments):
            yield tuple(arguments)


def _parameter(argument: Argument) -> Parameter:
    default = argument.default and cpp_default(argument.type, argument.default)
    return Parameter(ARGUMENT_TYPES[argument.type].public, argument.name, default)


def out_names(op: Operator) -> list[str]:
    results = op.signature.results
    if len(results) == 1:
        return ["out"]
    return [f"{result.name or f'result{i}'}_out" for i, result in enumerate(results)]


@dataclass(frozen=True)
class _Overload:
    op: Operator
    body: str
    arguments: tuple[Argument, ...]

    @property
    def stem(self) -> str:
        return self.op.name.removesuffix("_")

    def call(self, hint: str = "nullptr", /, **replaced: str) -> str:
        values = [replaced.get(argument.name, argument.name) for argument in self.arguments]
        return f"{self.body}({', '.join([hint] * takes_hint(self.op) + values)})"

    def form(self, result: str, name: str, statements: list[str]) -> Function:
        parameters = tuple(map(_parameter, self.arguments))
        return Function(result, name, parameters, tuple(statements), self.op.doc)

    def compute(self, hint: str = "nullptr", /, **replaced: str) -> list[str]:
        """Leaves the result in `result_`, and self as it was."""
        if self.op.signature.mutates:
            return ["Tensor result_ = dispatch::clone(self);", f"{self.call(self='result_')};"]
        return [f"const auto result_ = {self.call(hint, **replaced)};"]

    def function(self) -> Function:
        if self.op.signature.mutates:
            return self.form("Tensor", self.stem, [*self.compute(), "return result_;"])
        return self.form(result_type(self.op), self.stem, [f"return {self.call()};"])

    def methods(self) -> list[Function]:
        """With a twin for temporaries, if the result might take the place of self."""
        method = _as_method(self.function())
        if not reuses_self(self.op):
            return [method]
        statements = ("const Operand self = Operand::expiring(*this);", *method.statements[1:])
        twin = replace(method, statements=statements, doc="", qualifier="&&")
        return [replace(method, qualifier="const&"), twin]

    def in_place(self) -> Function:
        if self.op.signature.mutates:
            statement = f"{self.call()};"
        elif isinstance(self.op.body, View):
            statement = f"self.impl().swap_contents({self.call()}.impl());"
        else:
            statement = f"dispatch::deliver_in_place(self, {self.call('&self')});"
        return self.form(
            "Tensor&", f"{self.stem}_", [statement, "return const_cast<Tensor&>(self);"]
        )

    def out(self) -> Function:
        names = out_names(self.op)
        options = [a.name for a in self.arguments if a.base == "TensorOptions"]
        replaced = dict.fromkeys(options, f"{names[0]}.options()")
        if any(a.name == "dtype" and a.type == "ScalarType?" for a in self.arguments):
            replaced["dtype"] = f"dtype.value_or({names[0]}.dtype())"
        body = self.op.body
        may_cast = body.out != "exact" if isinstance(body, Composite) else isinstance(body, Formula)
        casting = f"dispatch::Casting::{'SameCategoryOrHigher' if may_cast else 'Exact'}"
        references = ", ".join(f"const_cast<Tensor&>({name})" for name in names)
        if len(names) == 1:
            result, targets = "Tensor&", "out, result_"
        else:
            result = f"std::tuple<{', '.join(['Tensor&'] * len(names))}>"
            pairs = (f"{{{name}, std::get<{i}>(result_)}}" for i, name in enumerate(names))
            targets, references = f"{{{', '.join(pairs)}}}", f"{{{references}}}"
        hint, statements = f"&{names[0]}", []
        if len(names) > 1 and takes_hint(self.op):
            hint, statements = "hints_", [f"const TensorBase hints_[] = {{{', '.join(names)}}};"]
        # An out is checked after the numbers are drawn. A factory may use the default generator.
        if self.op.signature.of_type("Generator", "TensorOptions"):
            statements.append("const DrawGuard guard_;")
        statements += [
            *self.compute(hint, **replaced),
            f"dispatch::deliver({targets}, {casting});",
            f"return {references};",
        ]
        form = self.form(result, f"{self.stem}_out", statements)
        outs = tuple(Parameter("const Tensor&", name) for name in names)
        kept = tuple(parameter for parameter in form.parameters if parameter.name not in options)
        return replace(form, parameters=outs + kept, doc="")


def _as_method(function: Function) -> Function:
    parameters = tuple(parameter for parameter in function.parameters if parameter.name != "self")
    statements = ("const Tensor& self = *this;", *function.statements)
    return replace(function, parameters=parameters, statements=statements, qualifier="const")


def operand_form(op: Operator, body: str) -> Function | None:
    """One function for every mix of tensors, temporaries and numbers."""
    if not reuses_self(op) or [a.type for a in op.signature.arguments[:2]] != ["Operand"] * 2:
        return None
    return replace(_Overload(op, body, op.signature.arguments).function(), doc="")


def lower_forms(
    op: Operator, body: str, has_methods: bool
) -> tuple[list[Function], list[Function]]:
    """The free functions and the methods."""
    functions, methods = [], []
    for arguments in overloads(op):
        overload = _Overload(op, body, arguments)
        has_self = any(argument.name == "self" and argument.is_tensor for argument in arguments)
        if "function" in op.variants:
            functions.append(overload.function())
        if "method" in op.variants and has_self:
            methods += overload.methods()
        if "inplace" in op.variants and has_self:
            functions.append(overload.in_place())
            methods += [_as_method(overload.in_place())] if has_methods else []
        if "out" in op.variants:
            functions.append(overload.out())
    return functions, methods
