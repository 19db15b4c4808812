"""Bodies and element kernels of formula and reduce operators."""

import ast
from dataclasses import dataclass, field, replace

from codegen.argument_types import is_literal
from codegen.errors import DeclarationError
from codegen.formula import Branch, Leaf, compile_formula, cpp_number
from codegen.library import Library
from codegen.lower_arguments import as_operands
from codegen.lowered import Fold, FusedFold, Loop, Reduction
from codegen.model import CATEGORIES, Argument, Code, Formula, Operator, Reduce, Signature

_MOST_OPERANDS = 32  # kMaxOperands
_MOST_FINISH_INPUTS = 8


def _role(argument: Argument) -> str:
    if argument.base == "MaskTensor":
        return "mask"
    return "tensor" if argument.base in ("Tensor", "Operand") else "number"


def _categories(op: Operator) -> frozenset[str]:
    categories = op.dtypes.categories if op.dtypes else CATEGORIES
    return frozenset({"floating"}) if op.promote == "int_to_float" else categories


def _with_arguments(op: Operator, *names: str, others: tuple[Argument, ...] = ()) -> Signature:
    arguments = tuple(Argument(name, "Tensor", None, False) for name in names)
    return replace(op.signature, arguments=arguments + others)


def _constant_mask(leaf: Leaf) -> str | None:
    """The answer, in C++, if the formula compares an integer with itself."""
    if [argument.type for argument in leaf.inputs] != ["Tensor"] or "floating" in leaf.categories:
        return None
    if leaf.is_just("eq", "x0", "x0"):
        return "true"
    return "false" if leaf.is_just("ne", "x0", "x0") else None


def _identity(code: Code, categories: frozenset[str]) -> str:
    named = {"lowest": "kLowest<L>", "-inf": "kLowest<L>", "highest": "kHighest<L>"}
    named["inf"] = named["highest"]
    if code.text in named:
        return named[code.text]
    try:
        number = ast.literal_eval(code.value)
    except (ValueError, TypeError):
        number = None
    number = number if is_literal(number) else None
    if isinstance(number, int) or (isinstance(number, float) and categories == {"floating"}):
        return cpp_number(number)
    raise DeclarationError(
        code.location, "the identity is a number of the dtype, lowest or highest"
    )


@dataclass
class KernelPool:
    """A family's element kernels. Operators that need the same loop share it."""

    prefix: str
    library: Library
    checks_divisors: bool
    loops: dict[Loop, Loop] = field(default_factory=dict)
    folds: dict[Fold, Fold] = field(default_factory=dict)
    fused_folds: dict[FusedFold, FusedFold] = field(default_factory=dict)
    reductions: list[Reduction] = field(default_factory=list)
    _uses: dict[str, int] = field(default_factory=dict)

    def _symbol(self, op: Operator) -> str:
        stem = op.name.strip("_")
        self._uses[stem] = self._uses.get(stem, -1) + 1
        return f"{self.prefix}_{stem}_{self._uses[stem]}"

    def _divisor_checks(self, leaf: Leaf) -> list[str]:
        """tensel's own operators declare theirs, with PyTorch's exceptions for empty inputs."""
        return [
            f"TENSEL_CHECK(is_floating(dtype_) || dispatch::has_no_zero({as_operands([a])[1:-1]}), "
            f'"ZeroDivisionError: integer division by zero, as {a.name} holds a 0");'
            for a in (leaf.divisors if self.checks_divisors else ())
        ]

    def _add_loop(self, op: Operator, leaf: Leaf, runs_alone: bool = True) -> str:
        if len(leaf.inputs) + len(leaf.results) > _MOST_OPERANDS:
            cause = f"a formula has at most {_MOST_OPERANDS} inputs and results together"
            raise DeclarationError(op.location, cause)
        roles = tuple(map(_role, leaf.inputs))
        key = Loop("", roles, leaf.steps, leaf.results, op.wraps_numbers)
        loop = self.loops.get(key) or replace(key, symbol=self._symbol(op))
        self.loops[key] = replace(
            loop,
            categories=loop.categories | leaf.categories,
            runs_alone=loop.runs_alone or runs_alone,
        )
        return loop.symbol

    def _add_fold(
        self, op: Operator, reduce: Reduce, categories: frozenset[str], first: Leaf | None = None
    ) -> str:
        leaf = self._single(reduce.combine, _with_arguments(op, "a", "b"), categories)
        identity = _identity(reduce.identity, categories)
        key = Fold("", identity, leaf.steps, leaf.results[0].cpp, frozenset())
        if first:
            key = replace(key, map_steps=first.steps, map_result=first.results[0].cpp)
        fold = self.folds.get(key) or replace(key, symbol=self._symbol(op))
        self.folds[key] = replace(fold, categories=fold.categories | categories)
        return fold.symbol

    def _add_fused_fold(self, op: Operator, key: FusedFold, categories: frozenset[str]) -> str:
        fused = self.fused_folds.get(key) or replace(key, symbol=self._symbol(op))
        self.fused_folds[key] = replace(fused, categories=fused.categories | categories)
        return fused.symbol

    def _single(self, code: Code, signature: Signature, categories: frozenset[str]) -> Leaf:
        leaf = compile_formula(code, signature, categories, self.library)
        if isinstance(leaf, Branch) or len(leaf.results) != 1:
            raise DeclarationError(
                code.location, "each part of a reduction is one value, with no 'if'"
            )
        return leaf

    def _value(self, code: Code, signature: Signature, categories: frozenset[str]) -> Leaf:
        leaf = self._single(code, signature, categories)
        if leaf.results[0].is_mask:
            raise DeclarationError(code.location, "expected a number here, not a comparison")
        return leaf

    def formula_body(self, op: Operator, formula: Formula) -> list[str]:
        count = len(op.signature.results)
        if not op.signature.returns_tensors or not op.signature.of_type("Tensor", "Operand"):
            raise DeclarationError(op.location, "a formula takes a Tensor and returns Tensors")
        if op.contiguous_result and count > 1:
            raise DeclarationError(
                op.location, "contiguous_result is for a formula with one result"
            )

        def statements(tree: Branch | Leaf) -> list[str]:
            if isinstance(tree, Branch):
                taken = [f"  {line}" for line in statements(tree.if_true)]
                return [f"if ({tree.condition}) {{", *taken, "}", *statements(tree.if_false)]
            if len(tree.results) != count:
                cause = f"the formula gives {len(tree.results)} result(s), the signature {count}"
                raise DeclarationError(formula.code.location, cause)
            if (constant := _constant_mask(tree)) is not None:
                return [f"return dispatch::constant_mask({tree.inputs[0].name}, {constant});"]
            call = f"formula_{self._add_loop(op, tree)}, dtype_, {as_operands(tree.inputs)}"
            checks = self._divisor_checks(tree)
            if count == 1:
                run = "pointwise_contiguous" if op.contiguous_result else "pointwise"
                return [*checks, f"return dispatch::{run}({call}, hint_);"]
            return [*checks, f"return std::tuple_cat(dispatch::pointwise<{count}>({call}, hint_));"]

        return statements(
            compile_formula(formula.code, op.signature, _categories(op), self.library)
        )

    def reduce_body(self, op: Operator, reduce: Reduce) -> list[str]:
        signature, categories = op.signature, _categories(op)
        inputs = tuple(signature.of_type("Tensor"))
        if [r.type for r in signature.results] != ["Tensor"] or not inputs:
            raise DeclarationError(op.location, "a reduction takes a Tensor and returns one Tensor")
        if len(inputs) > 1 and not reduce.formula:
            raise DeclarationError(op.location, "a reduction over several tensors needs a formula")

        map_symbol = finish_symbol = mapping_fold = None
        total_dtype, checks = reduce.dtype, []
        if reduce.formula:
            leaf = self._single(reduce.formula, signature, categories)
            inputs, map_symbol = leaf.inputs, self._add_loop(op, leaf, runs_alone=False)
            checks = self._divisor_checks(leaf)
            total_dtype = total_dtype or ("int64" if leaf.results[0].is_mask else None)
            if len(inputs) == 1 and not total_dtype and "floating" in categories:
                mapping_fold = self._add_fold(op, reduce, frozenset({"floating"}), leaf)
        if total_dtype:
            categories = frozenset({"boolean" if total_dtype == "bool" else "integer"})
        combine = self._value(reduce.combine, _with_arguments(op, "a", "b"), categories)
        numbers: tuple[Argument, ...] = ()
        if reduce.finish:
            scalars = tuple(signature.of_type("Scalar", "float", "int"))
            if any(scalar.name in ("a", "count") for scalar in scalars):
                raise DeclarationError(op.location, "finish needs the names 'a' and 'count' free")
            finish_signature = _with_arguments(op, "a", "count", others=scalars)
            leaf = self._value(reduce.finish, finish_signature, categories)
            if len(leaf.inputs) > _MOST_FINISH_INPUTS:
                raise DeclarationError(reduce.finish.location, "finish takes at most 6 scalars")
            numbers, finish_symbol = leaf.inputs[2:], self._add_loop(op, leaf)
        fold = self._add_fold(op, reduce, categories)
        total_type = {None: "void", "bool": "bool", "int64": "int64_t"}[total_dtype]
        fused = FusedFold("", fold, map_symbol, total_type if map_symbol else "void")
        launcher = self._add_fused_fold(op, fused, _categories(op) if map_symbol else categories)
        symbol = self._symbol(op)
        self.reductions.append(
            Reduction(
                symbol,
                launcher,
                fold,
                mapping_fold,
                map_symbol,
                finish_symbol,
                reduce.needs_elements,
                is_sum=combine.is_just("add", "x0", "x1"),
            )
        )

        result_dtype = {None: "dtype_", "bool": "kBool", "int64": "kLong"}[total_dtype]
        flag = signature.find("keepdim")
        if flag and flag.type != "bool":
            raise DeclarationError(op.location, "a reduction's keepdim is a bool")
        keepdim = "keepdim" if flag else "false"
        call = f"{{dtype_, {result_dtype}, {_reduced_dims(op)}, {keepdim}}}"
        operands = f"{as_operands(inputs)}, {as_operands(numbers)}"
        return [
            *checks,
            f"Tensor result_ = dispatch::reduce(reduction_{symbol}, {call}, {operands});",
        ]


def _reduced_dims(op: Operator) -> str:
    dims = op.signature.of_type("Dim", "DimList")
    if not dims:
        if op.signature.find("dim"):
            raise DeclarationError(op.location, "a reduction's dim is a Dim or a DimList")
        return "DimSet::all(rank_)"
    if len(dims) > 1:
        raise DeclarationError(op.location, "a reduction has one Dim or DimList")
    name = dims[0].name
    if dims[0].base == "DimList":
        return name
    return f"wrap_dims_or_all({name}, rank_)"
