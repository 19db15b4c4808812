"""Draws calls of the declared operators, in many dtypes, sizes and layouts.

Arguments are guessed from an operator's signature, so that a new operator joins without an edit.
RECIPES has those that cannot be guessed.
"""

import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
from codegen.load import load_family  # noqa: E402
from codegen.model import Operator  # noqa: E402

DTYPES = ("float32", "float64", "float16", "bfloat16", "int32", "int64", "uint8", "bool")
DTYPE_WEIGHTS = (4, 2, 1, 1, 1, 1, 1, 1)
LAYOUTS = ("contiguous", "transposed", "strided", "broadcast", "short")
# The range of each side of a matrix.
SIDES = {"tiny": (2, 7), "cache": (130, 420), "memory": (1800, 2600)}
NUMBERS = {"Scalar": 2, "float": 0.5, "int": 2, "bool": False, "StrictBool": True}
# Families that only make views, whose time does not depend on the size.
VIEWS = ("views", "layout")

# Families whose cases are in layer_cases.py.
LAYERS = (
    "attention",
    "contractions",
    "convolution",
    "decompositions",
    "distances",
    "linear_systems",
    "losses",
    "normalization",
    "pooling",
    "products",
    "resampling",
)
# They need a GPU, or have no twin in PyTorch's Python.
UNTIMED = ("cuda", "tensor", "toType", "slice")

Arguments = tuple[Any, ...]


@lru_cache(maxsize=24)
def _values(dtype: str, rows: int, columns: int, seed: int, signed: bool) -> Any:
    values = torch.rand(rows, columns, generator=torch.Generator().manual_seed(seed))
    if dtype == "bool":
        return values < 0.5
    if "float" in dtype:
        return (values * 4 - 2 if signed else values * 0.8 + 0.1).to(getattr(torch, dtype))
    return (values * 99 + 1).to(getattr(torch, dtype))


@dataclass(frozen=True)
class Inputs:
    """Makes the tensors of one case."""

    dtype: str
    size: str
    layout: str
    dim: int
    rows: int
    columns: int
    signed: bool = False

    def tensor(self, position: int = 0, dtype: str = "", whole: bool = False) -> Any:
        """Only the first is transposed, and only the others broadcast, unless `whole`."""
        is_row = position > 0 and not whole and self.layout in ("broadcast", "short")
        rows, dtype = 1 if is_row else self.rows, dtype or self.dtype
        if self.layout == "transposed" and position == 0:
            return _values(dtype, self.columns, rows, position, self.signed).t()
        step = 2 if self.layout == "strided" else 1
        return _values(dtype, rows, self.columns * step, position, self.signed)[:, ::step]

    @property
    def x(self) -> Any:
        return self.tensor()

    @property
    def y(self) -> Any:
        return self.tensor(1, whole=True)

    @property
    def mask(self) -> Any:
        return self.tensor(2, "bool", whole=True)

    @property
    def target(self) -> Any:
        """A tensor that may be written to."""
        return torch.empty_strided(self.shape, self.x.stride(), dtype=self.x.dtype).copy_(self.x)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def count(self) -> int:
        return self.rows * self.columns

    @property
    def length(self) -> int:
        return self.shape[self.dim]

    @property
    def options(self) -> dict[str, Any]:
        return {"dtype": getattr(torch, self.dtype)}

    def line(self, length: int) -> Any:
        return _values(self.dtype, 1, length, 3, self.signed)[0]

    def index(self, limit: int, *shape: int) -> Any:
        return torch.randint(limit, shape)


def _along(i: Inputs) -> Arguments:
    return i.dim, i.index(i.length, *i.shape)


def _slices(i: Inputs) -> Arguments:
    return i.dim, torch.randperm(i.length)


def _subscript(i: Inputs) -> Arguments:
    points = i.index(i.rows, i.count), i.index(i.columns, i.count)
    return random.choice([(i.index(i.rows, i.rows),), (i.mask,), points])


RECIPES: dict[str, Callable[[Inputs], Arguments]] = {
    name: recipe
    for names, recipe in {
        "empty zeros ones rand randn": lambda i: (i.shape, i.options),
        "full": lambda i: (i.shape, 1, i.options),
        "empty_strided": lambda i: (i.shape, (1, i.rows), i.options),
        "new_empty new_zeros new_ones expand broadcast_to": lambda i: (i.x, i.shape),
        "new_full": lambda i: (i.x, i.shape, 1),
        "eye": lambda i: (*i.shape, i.options),
        "tril_indices triu_indices": lambda i: i.shape,
        "arange hann_window hamming_window": lambda i: (i.count, i.options),
        "randperm": lambda i: (i.count,),
        "linspace logspace": lambda i: (0, 2, i.count, i.options),
        "randint": lambda i: (2, i.shape, i.options),
        "scalar_tensor": lambda i: (1, i.options),
        "to": lambda i: (i.x, getattr(torch, random.choice(DTYPES))),
        "type_as": lambda i: (i.x, i.tensor(1, random.choice(DTYPES))),
        "item": lambda i: (i.x[0, 0],),
        "resize_": lambda i: (i.target, (i.count,)),
        "resize_as_ set_": lambda i: (i.target, i.y),
        "view reshape": lambda i: (i.x, (-1,)),
        "unflatten": lambda i: (i.x, i.dim, (1, -1)),
        "as_strided": lambda i: (i.x, (2, 2), (1, 1)),
        "permute": lambda i: (i.x, (1, 0)),
        "movedim moveaxis select": lambda i: (i.x, i.dim, 1),
        "narrow unfold": lambda i: (i.x, i.dim, 1, 1),
        "hsplit vsplit": lambda i: (i.x, [1]),
        "split_with_sizes": lambda i: (i.x, [1, i.length - 1], i.dim),
        "broadcast_tensors block_diag": lambda i: (i.x, i.tensor(1)),
        "meshgrid cartesian_prod": lambda i: (i.line(i.rows), i.line(i.columns)),
        "cat concat concatenate stack": lambda i: ([i.x, i.y], i.dim),
        "hstack vstack dstack column_stack": lambda i: ([i.x, i.y],),
        "repeat tile": lambda i: (i.x, (1 + i.dim, 2 - i.dim)),
        "diag diag_embed diagflat": lambda i: (i.line(int(i.count**0.5)),),
        "pixel_shuffle": lambda i: (i.line(i.count * 4).view(1, 4, *i.shape), 2),
        "pixel_unshuffle": lambda i: (i.line(i.count * 4).view(1, 1, 2 * i.rows, -1), 2),
        "slice_scatter": lambda i: (i.x, i.y.narrow(i.dim, 0, 1), i.dim, 0, 1),
        "select_scatter": lambda i: (i.x, i.y.select(i.dim, 0), i.dim, 1),
        "sum_to_size": lambda i: (i.x, (i.rows, 1) if i.dim else (i.columns,)),
        "flip": lambda i: (i.x, [i.dim]),
        "roll": lambda i: (i.x, 1, i.dim),
        "pad constant_pad_nd": lambda i: (i.x, (1, 2, 1, 1)),
        "cov corrcoef": lambda i: (i.x.t() if i.layout == "short" else i.x[:200],),
        "prelu": lambda i: (i.x, i.line(i.columns)),
        "glu": lambda i: (i.x.narrow(i.dim, 0, i.length // 2 * 2), i.dim),
        "norm": lambda i: (i.x, random.choice([1, 2, 3]), i.dim),
        "linalg_vector_norm": lambda i: (i.x, 2, i.dim),
        "diff": lambda i: (i.x, 1, i.dim),
        "aminmax trapezoid": lambda i: (i.x, {"dim": i.dim}),
        "clamp clip": lambda i: (i.x, 0, 1),
        "equal allclose": lambda i: (i.x, i.target),
        "masked_fill": lambda i: (i.x, i.mask, 1),
        "masked_scatter": lambda i: (i.x, i.mask, i.y),
        "nonzero argwhere": lambda i: (i.x * i.mask,),
        "index": lambda i: (i.x, _subscript(i)),
        "index_put_": lambda i: (i.target, _subscript(i), i.line(1)[0]),
        "index_select": lambda i: (i.x, *_slices(i)),
        "embedding": lambda i: (i.index(i.rows, i.rows), i.x),
        "take": lambda i: (i.x, i.index(i.count, i.count)),
        "put_": lambda i: (i.target, torch.randperm(i.count), i.line(i.count)),
        "gather": lambda i: (i.x, *_along(i)),
        "take_along_dim": lambda i: (i.x, *reversed(_along(i))),
        "scatter": lambda i: (i.x, *_along(i), 1),
        "scatter_add": lambda i: (i.x, *_along(i), i.y),
        "scatter_reduce": lambda i: (i.x, *_along(i), i.y, random.choice(["amax", "mean"])),
        "index_add index_copy": lambda i: (i.x, *_slices(i), i.y),
        "scatter_ scatter_add_": lambda i: (i.target, *_along(i), i.y),
        "scatter_reduce_": lambda i: (i.target, *_along(i), i.y, "amin"),
        "index_add_ index_copy_": lambda i: (i.target, *_slices(i), i.y),
        "index_fill_": lambda i: (i.target, i.dim, i.index(i.length, i.length // 2), 1),
        "repeat_interleave": lambda i: (i.x, 2, i.dim),
        "one_hot": lambda i: (i.index(i.columns, i.rows), i.columns),
        "bincount": lambda i: (i.line(i.count),),
        "searchsorted": lambda i: (i.line(i.rows).sort().values, i.x.contiguous()),
        "bucketize": lambda i: (i.x.contiguous(), i.line(i.columns).sort().values),
        "isin": lambda i: (i.x, i.line(min(i.columns, 50))),
        "multinomial": lambda i: (i.x, 2),
        "_unique2 unique_consecutive": lambda i: (i.x,),
        "unique_dim": lambda i: (i.x[:4000], {"dim": 0}),
    }.items()
    for name in names.split()
}


def _guessed(op: Operator) -> Callable[[Inputs], Arguments] | None:
    wanted = [a for a in op.signature.arguments if a.default is None or a.name == "dim"]
    kinds = [argument.base for argument in wanted if not argument.keyword_only]
    tensors = {"Tensor": "", "Operand": "", "MaskTensor": "bool"}
    if not set(kinds) <= {*NUMBERS, *tensors, "Dim", "DimList", "NewDim"}:
        return None

    def argument(i: Inputs, position: int, kind: str) -> Any:
        if position == 0 and op.signature.mutates:
            return i.target
        return i.tensor(position, tensors[kind]) if kind in tensors else NUMBERS.get(kind, i.dim)

    return lambda i: tuple(argument(i, position, kind) for position, kind in enumerate(kinds))


@dataclass(frozen=True)
class Declared:
    """A public operator, and a way to call each of its overloads."""

    name: str
    family: str
    recipes: list[Callable[[Inputs], Arguments]]


def declared_operators() -> Iterator[Declared]:
    for path in sorted((ROOT / "declarations").glob("*.yaml")):
        public = [op for op in load_family(path).operators if not op.internal]
        for name in dict.fromkeys(op.name for op in public if op.name not in UNTIMED):
            guesses = [_guessed(op) for op in public if op.name == name]
            recipes = [RECIPES[name]] if name in RECIPES else [g for g in guesses if g]
            yield Declared(name, path.stem, recipes)


def draw_inputs(operator: Declared, size: str) -> Inputs:
    rows, columns = (random.randint(*SIDES[size]) for _ in range(2))
    layout = random.choice(LAYOUTS)
    if layout == "short":
        short = random.randint(2, 6)
        rows, columns = max(2, rows * columns // short), short
    (dtype,) = random.choices(DTYPES, DTYPE_WEIGHTS)
    signed = operator.family in ("activations", "logic", "arithmetic")
    return Inputs(dtype, size, layout, random.randrange(2), rows, columns, signed)
