"""What a declaration says, checked but not yet interpreted."""

import ast
from dataclasses import dataclass

from codegen.errors import Location

CATEGORIES = frozenset({"boolean", "integer", "floating"})


@dataclass(frozen=True)
class DtypeGroup:
    cpp: str
    categories: frozenset[str]
    words: str


_ALL = DtypeGroup("kAllDtypes", CATEGORIES, "all")
DTYPE_GROUPS = {
    "all": _ALL,
    "by_width": _ALL,
    "numeric": DtypeGroup("kNumericDtypes", CATEGORIES - {"boolean"}, "all but bool"),
    "integral": DtypeGroup(
        "kIntegerDtypes | DtypeSet::of(kBool)", CATEGORIES - {"floating"}, "bool and integers"
    ),
    "integer": DtypeGroup("kIntegerDtypes", frozenset({"integer"}), "integers"),
    "floating": DtypeGroup("kFloatingDtypes", frozenset({"floating"}), "floating"),
    "wide_floating": DtypeGroup(
        "DtypeSet::of(kFloat, kDouble)", frozenset({"floating"}), "float32 and float64"
    ),
}


@dataclass(frozen=True)
class Argument:
    name: str
    type: str  # As declared: "Tensor", "Tensor!", "Dim?".
    default: str | None
    keyword_only: bool

    @property
    def base(self) -> str:
        return self.type.rstrip("?!")

    @property
    def optional(self) -> bool:
        return self.type.endswith("?")

    @property
    def is_tensor(self) -> bool:
        return self.base in ("Tensor", "IndexTensor", "MaskTensor")


@dataclass(frozen=True)
class Result:
    type: str
    name: str | None


@dataclass(frozen=True)
class Signature:
    name: str
    arguments: tuple[Argument, ...]
    results: tuple[Result, ...]
    text: str

    def find(self, name: str) -> Argument | None:
        return next((argument for argument in self.arguments if argument.name == name), None)

    def of_type(self, *bases: str) -> list[Argument]:
        return [argument for argument in self.arguments if argument.base in bases]

    @property
    def mutates(self) -> bool:
        return self.results[0].type == "Tensor!"

    @property
    def returns_tensors(self) -> bool:
        return all(result.type == "Tensor" for result in self.results)


@dataclass(frozen=True)
class Code:
    """Parsed text in the subset of Python that formulas and rules use."""

    statements: tuple[ast.stmt, ...]  # Named values.
    value: ast.expr
    text: str
    location: Location
    keeps_lines: bool  # Whether the text's lines are the file's.

    def locate(self, node: ast.AST) -> Location:
        return self.location.below(getattr(node, "lineno", 1) - 1 if self.keeps_lines else 0)


@dataclass(frozen=True)
class Formula:
    code: Code


@dataclass(frozen=True)
class Reduce:
    identity: Code
    combine: Code
    formula: Code | None
    finish: Code | None
    dtype: str | None
    needs_elements: bool


@dataclass(frozen=True)
class View:
    function: str


@dataclass(frozen=True)
class Kernel:
    devices: tuple[str, ...]
    shape: str  # A function's name, "self" or "kernel".
    function: str
    accumulates: bool = False  # Whether its result may be self itself.


@dataclass(frozen=True)
class Composite:
    function: str
    out: str | None = None  # "exact" refuses an out of another dtype; "hint" passes it to the body.


Body = Formula | Reduce | View | Kernel | Composite


@dataclass(frozen=True)
class Requirement:
    condition: Code
    message: str


@dataclass(frozen=True)
class Operator:
    signature: Signature
    location: Location
    body: Body
    doc: str
    variants: frozenset[str]
    dtypes: DtypeGroup | None
    promote: str | None
    dtype_from: tuple[str, ...] | None
    wraps_numbers: bool
    contiguous_result: bool
    requirements: tuple[Requirement, ...]
    scalar_check: Code | None
    infer_size: tuple[tuple[str, Code], ...]
    contiguous: tuple[str, ...]
    internal: bool
    needs_cpu: bool = False  # A composite over a kernel that has no CUDA version.

    @property
    def name(self) -> str:
        return self.signature.name


@dataclass(frozen=True)
class Family:
    """One YAML file."""

    name: str
    namespace: str
    location: Location
    doc: str
    operators: tuple[Operator, ...]
