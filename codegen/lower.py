"""Decides what C++ each declaration becomes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from codegen.errors import DeclarationError
from codegen.library import Library
from codegen.lower_arguments import (
    body_parameters,
    checks,
    inner_parameters,
    prepare_tensors,
    result_type,
)
from codegen.lower_forms import lower_forms, operand_form, reuses_self, takes_hint
from codegen.lower_formulas import KernelPool
from codegen.lowered import Function, LoweredFamily, LoweredOperator, Parameter
from codegen.model import Composite, Family, Formula, Kernel, Operator, Reduce, View

LIBRARY_NAMESPACE = "tensel"
_HAND_WRITTEN = ("shape", "cpu", "cuda", "composite")


def _returning(op: Operator) -> list[str]:
    """Applies the scalar_check to `result_` and returns it."""
    if op.signature.mutates:
        return []
    if not op.scalar_check:
        return ["return result_;"]
    if not op.signature.returns_tensors:
        raise DeclarationError(op.scalar_check.location, "scalar_check needs tensor results")
    count = len(op.signature.results)
    results = ["result_"] if count == 1 else [f"std::get<{i}>(result_)" for i in range(count)]
    return [*(f"if (scalar_) dispatch::make_scalar({r});" for r in results), "return result_;"]


def _device(op: Operator, values: dict[str, str]) -> str:
    signature = op.signature
    if lists := signature.of_type("TensorList"):
        return f"dispatch::list_device({values[lists[0].name]})"
    tensors = [values[a.name] for a in signature.arguments if a.is_tensor]
    if operands := [argument.name for argument in signature.of_type("Operand")]:
        return f"dispatch::common_device(Operands{{{', '.join(tensors + operands)}}})"
    if tensors:
        return f"dispatch::device_of({', '.join(tensors)})"
    if options := signature.of_type("TensorOptions"):
        return f"{options[0].name}.device()"
    raise DeclarationError(op.location, "a kernel needs a tensor or TensorOptions for its device")


def _for_its_devices(op: Operator, statements: list[str]) -> tuple[str, ...]:
    if isinstance(op.body, Kernel) and "cpu" not in op.body.devices:
        absent = "dispatch::refuse_device(kCUDA);"
        return ("#ifdef TENSEL_WITH_CUDA", *statements, "#else", absent, "#endif")
    return tuple(statements)


@dataclass
class _FamilyLowering:
    pool: KernelPool
    prototypes: dict[str, dict[object, Function]] = field(default_factory=lambda: defaultdict(dict))

    def declare(self, space: str, result: str, name: str, parameters: Sequence[Parameter]) -> None:
        key = (name, tuple(parameter.type for parameter in parameters))
        self.prototypes[space].setdefault(key, Function(result, name, tuple(parameters)))

    def view_body(self, op: Operator, view: View) -> list[str]:
        if not op.signature.find("self") or not op.signature.results[0].type.startswith("Tensor"):
            raise DeclarationError(op.location, "a view takes self and returns a Tensor")
        statements, values = prepare_tensors(op)
        others = [p for p in inner_parameters(op, "TensorBase") if p.name != "self"]
        self.declare("shape", "void", view.function, [Parameter("TensorImpl&", "view"), *others])
        arguments = ", ".join(["result_.impl()", *(values[p.name] for p in others)])
        statements += [
            f"Tensor result_ = alias_of({values['self']});",
            f"shape::{view.function}({arguments});",
            "result_.impl().refresh();",
        ]
        if not op.signature.mutates:
            return statements + _returning(op)
        statements += ["if (scalar_) dispatch::make_scalar(result_);"] if op.scalar_check else []
        return [*statements, "self.impl().swap_contents(result_.impl());"]

    def composite_body(self, op: Operator, composite: Composite) -> list[str]:
        statements, values = prepare_tensors(op)
        parameters, arguments = list(inner_parameters(op, "Tensor")), list(values.values())
        if takes_hint(op):
            parameters.append(Parameter("const TensorBase*", "hint", "nullptr"))
            arguments.append("hint_")
        self.declare("composite", result_type(op), composite.function, parameters)
        call = f"composite::{composite.function}({', '.join(arguments)});"
        if op.scalar_check and not op.signature.mutates:
            return [*statements, f"auto result_ = {call}", *_returning(op)]
        return [*statements, f"return {call}"]

    def kernel_body(self, op: Operator, kernel: Kernel) -> list[str]:
        statements, values = prepare_tensors(op)
        statements.append(f"[[maybe_unused]] const Device device_ = {_device(op, values)};")
        if "cuda" not in kernel.devices:
            statements.append("if (!device_.is_cpu()) dispatch::refuse_device(device_);")
        parameters = inner_parameters(op, "TensorBase")
        arguments = list(values.values())

        def call(result: str, outputs: Sequence[tuple[str, str]] = ()) -> str:
            leading = [Parameter("const TensorBase&", name) for name, _ in outputs]
            for device in kernel.devices:
                self.declare(device, result, kernel.function, [*leading, *parameters])
            text = f"{kernel.function}({', '.join([value for _, value in outputs] + arguments)})"
            if kernel.devices == ("cuda",):
                return f"(cuda::DeviceGuard(device_), cuda::{text});"
            return f"TENSEL_ON_DEVICE(device_, {text});" if kernel.devices[1:] else f"cpu::{text};"

        def shape_call(result: str) -> str:
            self.declare("shape", result, kernel.shape, parameters)
            return f"shape::{kernel.shape}({', '.join(arguments)})"

        # Indices are checked by the kernel, even where there is nothing to write.
        always_runs = bool(op.signature.of_type("IndexTensor", "TensorList"))
        if op.signature.mutates:
            statements.append("dispatch::check_target(self);")
            statements += [] if kernel.shape in ("self", "kernel") else [f"{shape_call('void')};"]
            return [*statements, ("" if always_runs else "if (self.numel() > 0) ") + call("void")]
        if kernel.shape == "kernel" or not op.signature.returns_tensors:
            computed = call(result_type(op, "TensorBase"))
            return [*statements, f"{result_type(op)} result_ = {computed}", *_returning(op)]

        results = op.signature.results
        like_self = f"Spec(({values.get('self')}).sizes(), dtype_)"
        if len(results) == 1:
            tensors = [f"&{values[a.name]}" for a in op.signature.arguments if a.is_tensor]
            if kernel.accumulates:
                # The hint is not tested against self if that is what it is.
                own = tensors[0]
                tensors[0] = f"hint_ != nullptr && hint_->is_same(*{own}) ? {tensors[1]} : {own}"
            # Only single tensors are tested for overlap with the hint.
            is_safe = takes_hint(op) and not op.signature.of_type("TensorList", "Operand")
            hint = f", hint_, {{{', '.join(tensors)}}}" if is_safe else ""
            spec = like_self if kernel.shape == "self" else shape_call("Spec")
            statements.append(f"Tensor result_ = dispatch::make_result({spec}, device_{hint});")
            outputs = [("result", "result_")]
        else:
            statements.append(
                f"const auto specs_ = {shape_call(f'std::array<Spec, {len(results)}>')};"
            )
            made = (f"dispatch::make_result(specs_[{i}], device_)" for i in range(len(results)))
            statements.append(f"{result_type(op)} result_({', '.join(made)});")
            outputs = [
                (f"{result.name or f'result{i}'}_out", f"std::get<{i}>(result_)")
                for i, result in enumerate(results)
            ]
        has_work = " || ".join(f"{value}.numel() > 0" for _, value in outputs)
        statements.append(("" if always_runs else f"if ({has_work}) ") + call("void", outputs))
        return statements + _returning(op)

    def body(self, op: Operator) -> list[str]:
        match op.body:
            case Formula():
                return self.pool.formula_body(op, op.body)
            case Reduce():
                return self.pool.reduce_body(op, op.body) + _returning(op)
            case View():
                return self.view_body(op, op.body)
            case Kernel():
                return self.kernel_body(op, op.body)
            case Composite():
                return self.composite_body(op, op.body)


def _check_distinct(operators: Sequence[LoweredOperator], seen: dict[object, Operator]) -> None:
    for lowered in operators:
        op = lowered.source
        for is_method, forms in enumerate((lowered.functions, lowered.methods)):
            for form in forms:
                key = (op.internal, is_method, form.name, tuple(p.type for p in form.parameters))
                if (first := seen.setdefault(key, op)) is not op:
                    where = f"{first.location.file}:{first.location.line}"
                    cause = f"{form.name}({form.defined_parameters}) is already declared at {where}"
                    raise DeclarationError(op.location, cause)


def lower(families: Sequence[Family], built_in: Sequence[Family] = ()) -> list[LoweredFamily]:
    """A formula may call those of `built_in`, and earlier ones of its own file."""
    lowered_families = []
    seen: dict[object, Operator] = {}
    library = Library.of(built_in)
    for family in families:
        is_built_in = family.namespace == LIBRARY_NAMESPACE
        prefix = (
            family.name
            if is_built_in
            else re.sub(r"\W+", "_", f"{family.namespace}_{family.name}", flags=re.ASCII)
        )
        lowering = _FamilyLowering(KernelPool(prefix, library, checks_divisors=not is_built_in))
        operators = []
        for position, op in enumerate(family.operators):
            name = f"{op.name.strip('_')}_body{position}"
            hint = (Parameter("const TensorBase*", "hint_"),) * takes_hint(op)
            try:
                statements = _for_its_devices(op, checks(op, lowering.body(op)))
            except RecursionError:
                cause = "the formula calls itself, or is nested too deeply"
                raise DeclarationError(op.location, cause) from None
            parameters = tuple(
                Parameter("const Operand&", "self") if p.name == "self" and reuses_self(op) else p
                for p in body_parameters(op)
            )
            body = Function(result_type(op), name, hint + parameters, statements)
            functions, methods = lower_forms(op, name, is_built_in and not op.internal)
            operators.append(
                LoweredOperator(op, body, tuple(functions), tuple(methods), operand_form(op, name))
            )
            if isinstance(op.body, Formula) and not is_built_in:
                lowering.pool.library = lowering.pool.library.with_own(op)
        _check_distinct(operators, seen)

        pool = lowering.pool
        lowered_families.append(
            LoweredFamily(
                name=family.name,
                namespace=family.namespace,
                doc=family.doc,
                operators=tuple(operators),
                loops=tuple(pool.loops.values()),
                folds=tuple(pool.folds.values()),
                fused_folds=tuple(pool.fused_folds.values()),
                reductions=tuple(pool.reductions),
                prototypes={s: tuple(lowering.prototypes[s].values()) for s in _HAND_WRITTEN},
            )
        )
    return lowered_families
