"""C++ in pieces, ready for the templates to print."""

from dataclasses import dataclass

from codegen.formula import Step, Value
from codegen.model import Operator
from codegen.primitives import CHEAP_PRIMITIVES, SIGN_PRIMITIVES
from codegen.stages import Schedule, schedule

_TENSOR_TYPES = ("const Tensor&", "const std::optional<Tensor>&", "const Operand&", "TensorList")


@dataclass(frozen=True)
class Parameter:
    type: str
    name: str
    default: str | None = None


@dataclass(frozen=True)
class Function:
    result: str
    name: str
    parameters: tuple[Parameter, ...]
    statements: tuple[str, ...] = ()
    doc: str = ""
    qualifier: str = ""  # Of a method: "const", "const&" or "&&".

    @property
    def declared_parameters(self) -> str:
        """With the defaults that C++ allows: those that only defaults follow."""
        texts, trailing = [], True
        for parameter in reversed(self.parameters):
            trailing = trailing and parameter.default is not None
            suffix = f" = {parameter.default}" if trailing else ""
            texts.append(f"{parameter.type} {parameter.name}{suffix}")
        return ", ".join(reversed(texts))

    @property
    def tensor_names(self) -> list[str]:
        return [p.name for p in self.parameters if p.type in _TENSOR_TYPES]

    @property
    def defined_parameters(self) -> str:
        return ", ".join(f"{parameter.type} {parameter.name}" for parameter in self.parameters)


@dataclass(frozen=True)
class Loop:
    """An element kernel. Each input is a "tensor", a "mask" or a "number"."""

    symbol: str
    inputs: tuple[str, ...]
    steps: tuple[Step, ...]
    results: tuple[Value, ...]
    wraps_numbers: bool
    categories: frozenset[str] = frozenset()
    runs_alone: bool = False  # Whether it is more than the map of reductions.

    @property
    def schedule(self) -> Schedule:
        return schedule(self.inputs, self.steps, self.results)

    @property
    def float16_mode(self) -> str:
        """How 16-bit floats reach the loop: an enumerator of cpu::Float16Mode."""
        calls = [step.primitive for step in self.steps]
        if not self.runs_alone:
            return "Buffered"
        gives_mask = any(result.is_mask for result in self.results)
        if SIGN_PRIMITIVES.issuperset(calls) and "number" not in self.inputs and not gives_mask:
            return "AsBits"
        # Converting in separate passes would dominate a cheap loop.
        steps = [call for call in calls if call]
        return "Widened" if len(steps) <= 7 and CHEAP_PRIMITIVES.issuperset(steps) else "Buffered"

    @property
    def masks(self) -> int:
        flags = [result.is_mask for result in self.results] + [i == "mask" for i in self.inputs]
        return sum(flag << position for position, flag in enumerate(flags))


@dataclass(frozen=True)
class Fold:
    """A reduction's monoid, which combines `x0` and `x1`."""

    symbol: str
    identity: str
    steps: tuple[Step, ...]
    result: str
    categories: frozenset[str]
    # What each element `x0` becomes first.
    map_steps: tuple[Step, ...] = ()
    map_result: str = "x0"


@dataclass(frozen=True)
class FusedFold:
    """A fold and the map before it, which a GPU runs as one kernel."""

    symbol: str
    fold: str
    map: str | None
    total_type: str  # "void" if the totals have the type that the map computes in.
    categories: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Reduction:
    symbol: str
    launcher: str
    fold: str
    mapping_fold: str | None
    map: str | None
    finish: str | None
    needs_elements: bool
    is_sum: bool


@dataclass(frozen=True)
class LoweredOperator:
    source: Operator
    body: Function
    functions: tuple[Function, ...]
    methods: tuple[Function, ...]
    # What the C++ operators call, in namespace internal.
    on_operands: Function | None


@dataclass(frozen=True)
class LoweredFamily:
    name: str
    namespace: str
    doc: str
    operators: tuple[LoweredOperator, ...]
    loops: tuple[Loop, ...]
    folds: tuple[Fold, ...]
    fused_folds: tuple[FusedFold, ...]
    reductions: tuple[Reduction, ...]
    # What must be written by hand, by namespace: shape, cpu, cuda and composite.
    prototypes: dict[str, tuple[Function, ...]]
