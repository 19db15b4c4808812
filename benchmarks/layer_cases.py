"""Cases for the operators whose arguments cannot be guessed from their signatures.

A row of a table is one call in float32, and names the other dtypes and layouts to time it in.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from types import ModuleType
from typing import Any


@dataclass(frozen=True)
class Case:
    """What is timed is `call(module)(*arguments(module))`, where the module is torch or tensel."""

    operator: str
    label: str
    size: str
    arguments: Callable[[ModuleType], tuple[object, ...]]
    call: Callable[[ModuleType], Callable[..., object]]


DTYPES = {"d": "float64", "h": "float16", "b": "bfloat16", "i": "int32", "l": "int64", "u": "uint8"}
LAYOUTS = {"T": "transposed", "C": "channels_last"}


class Values:
    """A tensor of the case's dtype, with elements in [-1, 1) or small integers."""

    def __init__(self, *shape: int) -> None:
        self.shape = shape

    def __repr__(self) -> str:
        return "x".join(map(str, self.shape))

    def draw(self, module: ModuleType) -> Any:
        return module.rand(self.shape) * 2 - 1

    def make(self, module: ModuleType, dtype: str) -> Any:
        values = self.draw(module)
        return (values if "float" in dtype else values.abs() * 9).to(getattr(module, dtype))


class Positive(Values):
    def draw(self, module: ModuleType) -> Any:
        return module.rand(self.shape) + 0.5


class Definite(Values):
    """Symmetric, positive definite and well conditioned."""

    def draw(self, module: ModuleType) -> Any:
        noise, side = super().draw(module), self.shape[-1]
        return (noise + noise.mT) / (4 * math.sqrt(side) + 8) + module.eye(side)


class Warp(Values):
    """A smooth sampling grid that reaches a little past the edges."""

    def draw(self, module: ModuleType) -> Any:
        axes = [module.linspace(-1, 1, size) for size in self.shape[1:-1]]
        grid = module.stack(module.meshgrid(*axes, indexing="ij")[::-1], -1)
        return (grid + 0.1 * grid.flip(-1)).expand(self.shape).contiguous()


class Mask(Values):
    def make(self, module: ModuleType, dtype: str) -> Any:
        return self.draw(module) > -0.7


class Classes(Values):
    """Indices below 5."""

    def make(self, module: ModuleType, dtype: str) -> Any:
        return module.randint(5, self.shape)


Row = tuple[str, str, str, tuple[object, ...], dict[str, object]]


def row(function: str, size: str, variants: str, *arguments: object, **options: object) -> Row:
    """`variants` has a letter for each of DTYPES and LAYOUTS. A layout is the first tensor's."""
    return function, size, variants, arguments, options


V = Values
F = "nn.functional."
ATTENTION = F + "scaled_dot_product_attention"

PRODUCTS = [
    row("mm", "tiny", "dhl", V(3, 5), V(5, 4)),
    row("mm", "cache", "dhbilT", V(157, 203), V(203, 131)),
    row("mm", "memory", "dT", V(701, 903), V(903, 811)),
    row("mm", "memory", "dT", V(50021, 7), V(7, 5)),
    row("mv", "tiny", "d", V(3, 5), V(5)),
    row("mv", "memory", "dhbT", V(2003, 1499), V(1499)),
    row("dot", "tiny", "", V(7), V(7)),
    row("dot", "cache", "dhbl", V(30011), V(30011)),
    row("bmm", "tiny", "", V(2, 3, 4), V(2, 4, 3)),
    row("bmm", "cache", "dbT", V(37, 21, 33), V(37, 33, 19)),
    row("bmm", "cache", "blT", V(5003, 3, 3), V(5003, 3, 3)),
    row("matmul", "cache", "hT", V(3, 7, 45, 40), V(3, 7, 40, 45)),
    row("addmm", "tiny", "", V(4), V(3, 5), V(5, 4)),
    row("addmm", "cache", "dh", V(157, 131), V(157, 33), V(33, 131), beta=0.5),
    row("addmv", "cache", "d", V(157), V(157, 203), V(203)),
    row("baddbmm", "cache", "", V(9, 50, 50), V(9, 50, 24), V(9, 24, 50)),
    row(F + "linear", "tiny", "", V(2, 5), V(3, 5), V(3)),
    row(F + "linear", "memory", "hb", V(1, 900), V(2700, 900), V(2700)),
    row(F + "linear", "memory", "b", V(9, 900), V(2700, 900), V(2700)),
    row(F + "linear", "memory", "d", V(3, 37, 400), V(1200, 400), V(1200)),
    row("outer", "cache", "dh", V(157), V(203)),
    row("addr", "cache", "d", V(157, 203), V(157), V(203)),
    row("inner", "cache", "", V(57, 203), V(31, 203)),
    row("kron", "cache", "d", V(57, 43), V(3, 5)),
    row("tensordot", "cache", "", V(30, 50, 41), V(41, 30, 23), ([0, 2], [1, 0])),
    row("linalg.cross", "tiny", "", V(3), V(3)),
    row("linalg.cross", "cache", "dhT", V(10007, 3), V(10007, 3)),
    row("einsum", "tiny", "", "ij,jk->ik", V(3, 5), V(5, 4)),
    row("einsum", "cache", "db", "bqhd,bkhd->bhqk", V(2, 77, 6, 40), V(2, 77, 6, 40)),
    row("einsum", "cache", "", "nij,nj->ni", V(5003, 3, 3), V(5003, 3)),
    row("einsum", "cache", "", "bi,ij,bj->b", V(701, 40), V(40, 40), V(701, 40)),
    row(ATTENTION, "tiny", "", *[V(1, 2, 3, 4)] * 3),
    row(ATTENTION, "cache", "dhbT", *[V(2, 6, 77, 40)] * 3),
    row(ATTENTION, "cache", "", *[V(1, 12, 110, 32)] * 3, Mask(1, 1, 1, 110)),
    row(ATTENTION, "cache", "b", V(1, 12, 1, 64), *[V(1, 12, 701, 64)] * 2),
    row(ATTENTION, "memory", "b", *[V(1, 4, 701, 80)] * 3, is_causal=True),
    row(ATTENTION, "memory", "", *[V(1, 2, 1201, 64)] * 3, V(1201, 1201)),
]

CONVOLUTIONS = [
    row(F + "conv1d", "tiny", "", V(1, 2, 9), V(3, 2, 3), V(3)),
    row(F + "conv1d", "cache", "db", V(2, 40, 301), V(72, 40, 5), V(72), padding=2),
    row(F + "conv1d", "cache", "", V(1, 1, 48001), V(1, 1, 31)),
    row(F + "conv1d", "cache", "", V(1, 1, 48001), V(48, 1, 10), stride=5),
    row(F + "conv1d", "cache", "", V(2, 200, 301), V(200, 1, 15), padding=7, groups=200),
    row(F + "conv2d", "tiny", "d", V(1, 2, 5, 5), V(3, 2, 3, 3), V(3)),
    row(F + "conv2d", "cache", "dbC", V(1, 48, 37, 45), V(80, 48, 3, 3), V(80), padding=1),
    row(F + "conv2d", "cache", "C", V(1, 200, 13, 13), V(200, 200, 3, 3), padding=1),
    row(F + "conv2d", "cache", "C", V(1, 48, 57, 45), V(96, 48, 3, 3), stride=2, padding=1),
    row(F + "conv2d", "cache", "hC", V(2, 96, 27, 29), V(40, 96, 1, 1), V(40)),
    row(F + "conv2d", "cache", "dbC", V(1, 96, 55, 57), V(96, 1, 3, 3), V(96), 1, 1, 1, 96),
    row(F + "conv2d", "cache", "C", V(1, 144, 29, 27), V(144, 1, 5, 5), None, 2, 2, 1, 144),
    row(F + "conv2d", "cache", "C", V(1, 48, 27, 29), V(48, 12, 3, 3), None, 1, 2, 2, 4),
    row(F + "conv2d", "memory", "C", V(1, 3, 225, 227), V(48, 3, 7, 7), stride=2, padding=3),
    row(F + "conv2d", "memory", "C", V(1, 3, 224, 224), V(192, 3, 14, 14), stride=14),
    row(F + "conv2d", "memory", "dC", V(1, 3, 481, 643), V(3, 1, 5, 5), padding=2, groups=3),
    row(F + "conv_transpose1d", "cache", "", V(1, 48, 301), V(48, 24, 8), stride=4, padding=2),
    row(F + "conv_transpose2d", "tiny", "", V(1, 2, 3, 3), V(2, 3, 2, 2), stride=2),
    row(F + "conv_transpose2d", "cache", "dC", V(1, 48, 27, 29), V(48, 24, 4, 4), None, 2, 1),
    row(F + "conv_transpose2d", "memory", "C", V(2, 8, 111, 113), V(8, 16, 2, 2), stride=2),
    row(F + "unfold", "tiny", "", V(1, 2, 4, 5), 2),
    row(F + "unfold", "cache", "hC", V(1, 12, 37, 45), 3, padding=1),
]

IMAGES = [
    row(F + "max_pool1d", "tiny", "", V(1, 2, 9), 2),
    row(F + "max_pool1d", "cache", "dh", V(3, 40, 1001), 3, 2),
    row(F + "max_pool2d", "tiny", "d", V(1, 2, 4, 6), 2),
    row(F + "max_pool2d", "cache", "dhuCT", V(1, 48, 55, 57), 3, 2, 1),
    row(F + "max_pool2d", "cache", "bC", V(2, 24, 54, 58), 2, return_indices=True),
    row(F + "max_pool2d", "memory", "C", V(1, 3, 721, 1283), 5, 1, 2),
    row(F + "avg_pool1d", "cache", "d", V(3, 40, 1001), 5, 1),
    row(F + "avg_pool2d", "tiny", "", V(1, 2, 4, 6), 2),
    row(F + "avg_pool2d", "cache", "dbC", V(1, 48, 54, 58), 2),
    row(F + "avg_pool2d", "cache", "C", V(1, 48, 35, 35), 3, 1, 1, count_include_pad=False),
    row(F + "adaptive_avg_pool2d", "tiny", "", V(1, 2, 5, 5), 2),
    row(F + "adaptive_avg_pool2d", "cache", "hC", V(3, 600, 7, 7), 1),
    row(F + "adaptive_avg_pool2d", "cache", "dC", V(1, 96, 27, 29), 7),
    *(
        entry
        for mode in ("nearest", "bilinear", "bicubic")
        for entry in (
            row(F + "interpolate", "tiny", "", V(1, 2, 3, 4), (5, 7), mode=mode),
            row(F + "interpolate", "cache", "dbC", V(1, 48, 27, 29), None, 2, mode),
            row(F + "interpolate", "memory", "uC", V(1, 3, 721, 1283), (225, 401), mode=mode),
            row(F + "grid_sample", "tiny", "", V(1, 2, 3, 4), Warp(1, 2, 3, 2), mode),
            row(F + "grid_sample", "cache", "dC", V(1, 24, 57, 75), Warp(1, 57, 75, 2), mode),
            row(F + "grid_sample", "memory", "h", V(1, 3, 481, 643), Warp(1, 401, 501, 2), mode),
        )
    ),
    row(F + "interpolate", "memory", "uC", V(1, 3, 721, 983), 225, mode="bicubic", antialias=True),
    row(F + "interpolate", "cache", "", V(2, 40, 301), 733, mode="linear"),
    row(F + "grid_sample", "cache", "C", V(1, 128, 27, 29), Warp(1, 27, 29, 2)),
    row(F + "grid_sample", "cache", "", V(1, 2, 21, 23, 25), Warp(1, 21, 23, 25, 3)),
    *(
        entry
        for mode in ("constant", "reflect", "replicate", "circular")
        for entry in (
            row(F + "pad", "tiny", "", V(1, 3, 5), (1, 1, 1, 1), mode),
            row(F + "pad", "cache", "duC", V(1, 24, 55, 57), (2, 2, 2, 2), mode),
            row(F + "pad", "cache", "", V(1, 3, 16001), (200, 200), mode),
            row(F + "pad", "memory", "C", V(1, 3, 721, 1283), (3, 3, 3, 3), mode),
        )
    ),
]

NORMALISATIONS = [
    *(
        entry
        for name in ("softmax", "log_softmax")
        for entry in (
            row(name, "tiny", "dh", V(3, 5), -1),
            row(name, "cache", "dhbT", V(157, 203), -1),
            row(name, "cache", "", V(5003, 10), -1),
            row(name, "cache", "dC", V(1, 21, 55, 57), 1),
            row(name, "memory", "b", V(37, 50257), -1),
            row(name, "memory", "", V(2003, 1499), 0),
        )
    ),
    row(F + "layer_norm", "tiny", "dh", V(3, 5), (5,), V(5), V(5)),
    row(F + "layer_norm", "cache", "dhbT", V(157, 600), (600,), V(600), V(600)),
    row(F + "layer_norm", "cache", "", V(3001, 24), (24,), V(24), V(24)),
    row(F + "layer_norm", "memory", "b", V(2003, 1499), (1499,)),
    row(F + "rms_norm", "tiny", "", V(3, 5), (5,), V(5)),
    row(F + "rms_norm", "cache", "db", V(157, 600), (600,), V(600)),
    row(F + "group_norm", "tiny", "", V(1, 4, 2, 3), 2, V(4), V(4)),
    row(F + "group_norm", "cache", "dhC", V(2, 48, 27, 29), 8, V(48), V(48)),
    row(F + "group_norm", "memory", "bC", V(1, 320, 75, 77), 32, V(320), V(320)),
    row(F + "batch_norm", "tiny", "", V(3, 5), V(5), Positive(5), V(5), V(5)),
    row(F + "batch_norm", "cache", "dhC", V(2, 48, 27, 29), V(48), Positive(48), V(48), V(48)),
    row(F + "batch_norm", "cache", "C", V(3, 600, 7, 7), V(600), Positive(600)),
    row(F + "batch_norm", "tiny", "", V(3, 5), V(5), Positive(5), training=True),
    row(F + "batch_norm", "cache", "bC", V(6, 24, 27, 29), V(24), Positive(24), training=True),
    row(F + "normalize", "cache", "dh", V(157, 600)),
]

LOSSES = [
    row(F + "mse_loss", "tiny", "", V(3, 5), V(3, 5)),
    row(F + "mse_loss", "cache", "dhT", V(157, 203), V(157, 203)),
    row(F + "l1_loss", "tiny", "", V(3, 5), V(3, 5)),
    row(F + "l1_loss", "memory", "b", V(2003, 1499), V(2003, 1499)),
    row(F + "cross_entropy", "tiny", "d", V(3, 5), Classes(3)),
    row(F + "cross_entropy", "tiny", "", V(3, 5), Positive(3, 5)),
    row(F + "cross_entropy", "cache", "dbT", V(157, 203), Classes(157)),
    row(F + "cross_entropy", "cache", "", V(5003, 10), Classes(5003), Positive(10)),
    row(F + "cross_entropy", "cache", "", V(157, 203), Positive(157, 203), label_smoothing=0.1),
    row(F + "cross_entropy", "cache", "C", V(2, 21, 55, 57), Classes(2, 55, 57)),
    row(F + "cross_entropy", "memory", "h", V(37, 50257), Classes(37)),
    row("cdist", "tiny", "", V(3, 5), V(4, 5)),
    row("cdist", "cache", "dT", V(301, 3), V(203, 3)),
    row("cdist", "cache", "d", V(301, 200), V(203, 200)),
    row("cdist", "cache", "", V(3, 101, 20), V(3, 57, 20), 1.0),
    row("cdist", "memory", "", V(1, 100), V(20011, 100)),
    row("pairwise_distance", "tiny", "", V(3, 5), V(3, 5)),
    row("pairwise_distance", "cache", "dhT", V(701, 50), V(701, 50)),
    row("cosine_similarity", "tiny", "", V(3, 5), V(3, 5)),
    row("cosine_similarity", "cache", "dh", V(701, 300), V(1, 300)),
]

# The drawn cases are matrices, and leave out these tiles of higher ranks.
BATCHES = [
    row("add", "tiny", "", V(3, 4, 4, 2), V(3, 1, 4, 1)),
    row("add", "cache", "dh", V(251, 4, 100), V(251, 1, 100)),
    row("mul", "cache", "i", V(5, 1, 1, 64), V(1, 17, 61, 1)),
    row("mul", "cache", "C", V(2, 48, 27, 29), V(48, 1, 1)),
    row("addcmul", "cache", "T", V(7, 101, 33), V(7, 101, 33), V(7, 101, 1)),
    row("sum", "tiny", "l", V(2, 4, 3, 6), 2),
    row("sum", "cache", "dC", V(131, 7, 33, 8), 2),
    row("mean", "cache", "C", V(8, 24, 27, 29), (0, 2, 3)),
    row("cumsum", "cache", "d", V(61, 49, 16, 4), 2),
]

SQUARES = [
    ("tiny", "d", (3, 3)),
    ("cache", "d", (11, 11)),
    ("cache", "d", (24, 24)),
    ("cache", "d", (70, 70)),
    ("cache", "", (501, 4, 4)),
    ("cache", "", (13, 40, 40)),
    ("memory", "", (301, 301)),
]
FACTORISATIONS = [
    *(
        entry
        for size, variants, shape in SQUARES
        for entry in (
            *(
                row(f"linalg.{name}", size, variants, Definite(*shape))
                for name in ("inv", "cholesky", "qr", "svd", "eigh")
            ),
            *(
                row(f"linalg.{name}", size, "", Definite(*shape))
                for name in ("det", "lu_factor", "svdvals", "eigvalsh", "pinv", "matrix_exp")
            ),
            row("linalg.solve", size, variants, Definite(*shape), V(*shape[:-1], 2)),
            row("linalg.lstsq", size, "", Definite(*shape), V(*shape[:-1], 2)),
            row("linalg.solve_triangular", size, "", Definite(*shape), V(*shape), upper=True),
            row("cholesky_solve", size, "", V(*shape[:-1], 2), Definite(*shape)),
        )
    ),
    row("linalg.qr", "cache", "", V(2003, 13)),
    row("linalg.svd", "cache", "", V(2003, 13), False),
    row("linalg.lstsq", "cache", "d", V(2003, 13), V(2003, 1)),
    row("linalg.slogdet", "tiny", "", Definite(3, 3)),
    row("linalg.matrix_rank", "cache", "", V(40, 31)),
    row("linalg.matrix_power", "cache", "", Definite(70, 70), 5),
    row("linalg.matrix_norm", "cache", "", V(157, 203), 1),
]


def make_arguments(
    given: tuple[object, ...], dtype: str, layout: str, module: ModuleType
) -> tuple[object, ...]:
    module.manual_seed(0)
    made = [value.make(module, dtype) if isinstance(value, Values) else value for value in given]
    first = next(i for i, value in enumerate(given) if isinstance(value, Values))
    tensor: Any = made[first]
    if layout == "transposed":
        made[first] = tensor.mT.contiguous().mT
    elif layout == "channels_last":
        made[first] = tensor.contiguous(memory_format=module.channels_last)
    return tuple(made)


def find(function: str, options: dict[str, object], module: ModuleType) -> Callable[..., object]:
    found: Callable[..., object] = attrgetter(function)(module)
    return partial(found, **options) if options else found


def cases() -> Iterator[Case]:
    rows = PRODUCTS + CONVOLUTIONS + IMAGES + NORMALISATIONS + LOSSES + BATCHES + FACTORISATIONS
    for function, size, variants, given, options in rows:
        operator = function.removeprefix(F).replace(".", "_")
        shown = " ".join([*map(str, given), *(f"{key}={value}" for key, value in options.items())])
        for letter in ("f", *variants):
            dtype, layout = DTYPES.get(letter, "float32"), LAYOUTS.get(letter, "contiguous")
            arguments = partial(make_arguments, given, dtype, layout)
            label = f"{operator} {dtype} {layout} {shown}"
            yield Case(operator, label, size, arguments, partial(find, function, options))
