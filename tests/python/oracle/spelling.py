"""Matches PyTorch's OpInfos to the declared operators, and spells their forms."""

import inspect
import sys
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

import torch
from torch.testing._internal.common_methods_invocations import op_db

from .convert import DTYPES

_ROOT = Path(__file__).parents[3]
sys.path.append(str(_ROOT))
from codegen.load import load_family  # noqa: E402

# Public names, without the underscore of an in-place one.
DECLARED = {
    operator.name.removesuffix("_")
    for path in (_ROOT / "declarations").glob("*.yaml")
    for operator in load_family(path).operators
    if not operator.internal
}

# The operators that an OpInfo ("name" or "name.variant") tests, where its name does not say.
_TESTS = {
    "__getitem__": "index",
    "__radd__": "add",
    "__rsub__": "rsub",
    "__rmul__": "mul",
    "__rdiv__": "div",
    "__rmod__": "remainder",
    "__rpow__": "pow",
    "__rand__": "bitwise_and",
    "__ror__": "bitwise_or",
    "__rxor__": "bitwise_xor",
    "__rmatmul__": "matmul",
    **dict.fromkeys(
        ["bfloat16", "bool", "byte", "char", "double", "float", "half", "int", "long", "short"],
        "to",
    ),
    "T": "permute",
    "unique": "_unique2 unique_dim",
    "nn.functional.cross_entropy": "cross_entropy_loss",
    "nn.functional.grid_sample": "grid_sampler",
    "nn.functional.interpolate.nearest": "upsample_nearest2d",
    "nn.functional.interpolate.nearest-exact": "_upsample_nearest_exact2d",
    "nn.functional.interpolate.trilinear": "upsample_bilinear2d",
    "nn.functional.interpolate.bilinear": "upsample_bilinear2d",
    "nn.functional.interpolate.bicubic": "upsample_bicubic2d",
    "nn.functional.logsigmoid": "log_sigmoid",
    "nn.functional.max_pool1d": "max_pool1d max_pool1d_with_indices",
    "nn.functional.max_pool2d": "max_pool2d max_pool2d_with_indices",
    "nn.functional.normalize": "linalg_vector_norm",
    "nn.functional.unfold": "im2col",
}

# The function form, where the samples do not fit the function or method of the OpInfo's name.
_CALLS = {
    "T": lambda lib, x: x.T,
    "__rdiv__": lambda lib, x, other: other / x,
    "mT": lambda lib, x: x.mT,
    "slice": lambda lib, *args, **kw: lib.slice(*args, **kw),
    "einsum": lambda lib, tensors, equation: lib.einsum(equation, tensors),
    "where": lambda lib, x, condition, other, **kw: lib.where(condition, x, other, **kw),
    "normal.in_place": lambda lib, x, *args, **kw: x.normal_(*args, **kw),
    "normal.number_mean": lambda lib, a, b, *size, **kw: lib.normal(b, a, *size, **kw),
    "uniform": lambda lib, x, *args, **kw: x.uniform_(*args, **kw),
    "exponential": lambda lib, x, *args, **kw: x.exponential_(*args, **kw),
    "nn.functional.embedding": lambda lib, weight, index, **kw: lib.nn.functional.embedding(
        index, weight, **kw
    ),
    "linalg.pinv.singular": lambda lib, a, b, **kw: lib.linalg.pinv(a @ b.mT, **kw),
    "_upsample_bilinear2d_aa": lambda lib, *args, **kw: lib._upsample_bilinear2d_aa(*args, **kw),
}


def _method(name):
    return lambda lib, x, *args, **kwargs: getattr(x, name)(*args, **kwargs)


@dataclass(frozen=True)
class Subject:
    """An OpInfo under one of its names."""

    info: object
    path: str  # As in `torch.<path>`.
    name: str  # With the variant.
    operators: tuple[str, ...]

    @property
    def is_alias(self):
        return self.path != self.info.name

    @property
    def id(self):
        unnamed = [name for name in self.operators if name not in self.name]
        return "-".join([self.name, *unnamed])

    @property
    def _is_function(self):
        found = getattr(torch, self.path, None)
        return "." in self.path or (callable(found) and not self.path.endswith("_"))

    def function(self):
        if call := _CALLS.get(self.name):
            return call
        if not self._is_function:
            return _method(self.path)
        find = attrgetter(self.path)
        return lambda lib, *args, **kwargs: find(lib)(*args, **kwargs)

    def method(self):
        has_both = self._is_function and hasattr(torch.Tensor, self.path)
        return _method(self.path) if has_both else None

    def in_place(self):
        if hasattr(torch.Tensor, f"{self.path}_") and self.info.inplace_variant:
            return _method(f"{self.path}_")
        function = attrgetter(self.path)(torch) if self.path.startswith("nn.") else None
        if inspect.isfunction(function) and "inplace" in inspect.signature(function).parameters:
            call = self.function()
            return lambda *args, **kwargs: call(*args, **{**kwargs, "inplace": True})
        return None


def _subjects():
    for info in op_db:
        if set(DTYPES).isdisjoint(info.supported_dtypes("cpu")):
            continue
        for path in (info.name, *(alias.name for alias in info.aliases)):
            name = f"{path}.{info.variant_test_name}".removesuffix(".")
            own = path.removeprefix("nn.functional.").replace("linalg.", "linalg_")
            tested = (_TESTS.get(name) or _TESTS.get(path) or own.removesuffix("_")).split()
            if operators := tuple(each for each in tested if each in DECLARED):
                yield Subject(info, path, name, operators)


SUBJECTS = list(_subjects())
