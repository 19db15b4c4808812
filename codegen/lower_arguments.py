"""The start of every operator's body: checking and preparing arguments as their types declare."""

import ast
import re

from codegen.argument_types import ARGUMENT_TYPES, RESULT_TYPES
from codegen.errors import DeclarationError
from codegen.formula import VALUE_TYPES
from codegen.lowered import Parameter
from codegen.model import Argument, Composite, Formula, Kernel, Operator, Reduce, View
from codegen.rules import compile_requirement, compile_rule


def result_type(op: Operator, tensor: str = "Tensor") -> str:
    results = op.signature.results
    if len(results) > 1:
        return f"std::tuple<{', '.join([tensor] * len(results))}>"
    return RESULT_TYPES[results[0].type].format(tensor=tensor)


def inner_parameters(op: Operator, tensor: str) -> tuple[Parameter, ...]:
    """The arguments as hand-written code receives them."""
    types = [ARGUMENT_TYPES[argument.type] for argument in op.signature.arguments]
    return tuple(
        Parameter((kind.inner or kind.public).format(tensor=tensor), argument.name)
        for kind, argument in zip(types, op.signature.arguments, strict=True)
    )


def _is_converted(op: Operator, argument: Argument) -> bool:
    return bool(ARGUMENT_TYPES[argument.type].conversion) or argument.name in dict(op.infer_size)


def body_parameters(op: Operator) -> tuple[Parameter, ...]:
    """Locals end in an underscore, and so does a parameter that the body converts."""
    return tuple(
        Parameter(ARGUMENT_TYPES[a.type].public, a.name + "_" * _is_converted(op, a))
        for a in op.signature.arguments
    )


def as_operands(arguments: list[Argument] | tuple[Argument, ...]) -> str:
    def operand(argument: Argument) -> str:
        if argument.base not in ("float", "int", "bool"):
            return argument.name
        if argument.optional:
            return f"std::optional<Scalar>({argument.name})"
        return f"Scalar({argument.name})"

    return "{" + ", ".join(map(operand, arguments)) + "}"


def _rank(op: Operator) -> str:
    tensors = [a for a in op.signature.arguments if a.is_tensor or a.base == "Operand"]
    if isinstance(op.body, Reduce) and len(tensors) > 1:
        return f"dispatch::broadcast_rank({as_operands(tensors)})"
    if lists := op.signature.of_type("TensorList"):
        return f"({lists[0].name}.empty() ? 0 : {lists[0].name}[0].dim())"
    if not tensors:
        raise DeclarationError(op.location, "a dimension needs a tensor argument")
    return f"{(op.signature.find('self') or tensors[0]).name}.dim()"


def _dtype(op: Operator) -> str:
    signature = op.signature
    is_elementwise = isinstance(op.body, Formula | Reduce)
    promote = op.promote or ("common" if is_elementwise else None)
    voters = signature.of_type("Tensor", "Operand")
    if isinstance(op.body, Formula):
        voters = [a for a in signature.of_type(*VALUE_TYPES) if a.base not in ("int", "bool")]
        voters = [argument for argument in voters if argument.base != "MaskTensor"]
    if op.dtype_from:
        voters = [a for a in signature.arguments if a.name in op.dtype_from]

    if not voters:
        for base, cpp in (("TensorOptions", "{}.dtype()"), ("TensorList", "{}.front().dtype()")):
            if sources := signature.of_type(base):
                return cpp.format(sources[0].name)
        raise DeclarationError(op.location, "the operator needs an argument that gives its dtype")
    if promote is None or (len(voters) == 1 and voters[0].type == "Tensor"):
        dtype = f"{voters[0].name}.dtype()"
    else:
        dtype = f"{'same' if promote == 'same' else 'common'}_dtype({as_operands(voters)})"
    if promote not in (None, "common", "same"):
        dtype = f"{promote}({dtype})"
    override = signature.find("dtype")
    return f"dtype.value_or({dtype})" if override and override.type == "ScalarType?" else dtype


def _conversions(op: Operator) -> list[str]:
    statements = []
    sizes = op.signature.of_type("IntListSize")
    inferred = dict(op.infer_size)
    for argument in op.signature.arguments:
        name, kind = argument.name, ARGUMENT_TYPES[argument.type]
        if kind.conversion:
            value = kind.conversion.format(value=f"{name}_", rank="rank_")
            statements.append(f"const {kind.inner} {name} = {value};")
        elif name in inferred:
            code = inferred[name]
            is_tensor = isinstance(code.value, ast.Name) and op.signature.find(code.value.id)
            count = f"{code.text}.numel()" if is_tensor else compile_rule(code, op.signature)
            statements.append(f"const DimVector {name} = infer_size({name}_, {count});")
        elif argument.base == "IntListSize":
            statements.append(f"checked_numel({name});")
        elif argument.base == "IntListStride":
            if not sizes:
                raise DeclarationError(op.location, "an IntListStride needs an IntListSize")
            statements.append(f"check_strides({sizes[0].name}, {name});")
        elif argument.base == "MaskTensor":
            statements.append(f'dispatch::check_mask("{name}", {name});')
    return statements


def _whole_reduction_check(op: Operator) -> list[str]:
    """As in PyTorch, it is an IndexError only if a dimension that was asked for is empty."""
    if not (isinstance(op.body, Reduce) and op.body.needs_elements) or op.signature.of_type("Dim"):
        return []
    tensor, lists = op.signature.arguments[0], op.signature.of_type("DimList")
    if tensor.type != "Tensor" or not all(dims.optional for dims in lists):
        return []
    allowed = [f"{tensor.name}.impl().numel() > 0", *(f"!(*{a.name}_).empty()" for a in lists)]
    return [f'TENSEL_CHECK({" || ".join(allowed)}, "{tensor.name} has no elements to reduce");']


def _readable_checks(op: Operator) -> list[str]:
    if not isinstance(op.body, Kernel) or op.signature.of_type("IndexTensor", "TensorList"):
        return []
    tensors = [a.name for a in op.signature.arguments if a.type == "Tensor"]
    return [f"tensel::check_readable({name}.numel());" for name in tensors]


def checks(op: Operator, rest: list[str]) -> list[str]:
    """Everything that looks at the original arguments, followed by `rest`."""
    statements = _conversions(op) + _whole_reduction_check(op) + _readable_checks(op)
    if op.dtypes and op.dtypes.cpp != "kAllDtypes":
        statements.append(f"check_dtype(dtype_, {op.dtypes.cpp});")
    statements += [compile_requirement(item, op.signature) for item in op.requirements]
    if op.scalar_check:
        statements.append(f"const bool scalar_ = {compile_rule(op.scalar_check, op.signature)};")
    statements += rest

    def is_used(local: str) -> bool:
        return any(re.search(rf"\b{local}\b", statement) for statement in statements)

    if op.promote or is_used("dtype_"):
        statements.insert(0, f"[[maybe_unused]] const ScalarType dtype_ = {_dtype(op)};")
    if is_used("rank_"):
        statements.insert(0, f"const int64_t rank_ = {_rank(op)};")
    enums = op.signature.of_type("ScalarType", "MemoryFormat", "TensorOptions")
    return [f"check_enum({argument.name});" for argument in enums] + statements


def _preparation(op: Operator, argument: Argument) -> list[str]:
    steps = []
    is_target = argument.type == "Tensor!"
    is_promoted = op.promote not in (None, "same") and (
        op.dtype_from is None or argument.name in op.dtype_from
    )
    if argument.base == "IndexTensor":
        steps.append(f'make_index("{argument.name}")')
    elif argument.base == "Tensor" and is_promoted and not is_target:
        steps.append("cast(dtype_)")
    if op.scalar_check:
        steps.append("lift()")
    if argument.name in op.contiguous:
        if is_target:
            raise DeclarationError(
                op.location, "a tensor that is written cannot be made contiguous"
            )
        steps.append("make_contiguous()")
    if op.signature.mutates and isinstance(op.body, Kernel) and not is_target:
        steps.append("separate_from(self)")
    return steps


def prepare_tensors(op: Operator) -> tuple[list[str], dict[str, str]]:
    """The statements that ready tensors for hand-written code, and each argument's expression."""
    statements, values = [], {}
    for argument in op.signature.arguments:
        name = values[argument.name] = argument.name
        if argument.base == "TensorList" and not isinstance(op.body, Composite):
            values[name] = f"dispatch::as_bases({name})"
        if argument.base == "Operand" and isinstance(op.body, Composite | View):
            raise DeclarationError(op.location, "only formulas and kernels take an Operand")
        steps = _preparation(op, argument) if argument.is_tensor else []
        if steps or argument.type == "Tensor?":
            statements.append(f"dispatch::Prepared<Tensor> {name}_ready_({name});")
            statements += [f"{name}_ready_.{step};" for step in steps]
            values[name] = f"*{name}_ready_"
    return statements, values
