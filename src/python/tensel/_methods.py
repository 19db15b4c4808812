"""Tensor's hand-written methods. One wins over a declared method of its name."""

from __future__ import annotations

from tensel import _C, _constants
from tensel._C import Tensor


class Methods:
    def numpy(self):
        import numpy

        return numpy.asarray(memoryview(self))

    def storage(self):
        return _C.storage_of(self)

    def __iter__(self):
        return iter(self.unbind())

    def __repr__(self):
        return f"tensor({self.tolist()}, dtype={self.dtype})"


for _name, _member in vars(Methods).items():
    if callable(_member):
        setattr(Tensor, _name, _member)
for _name, _dtype in dict(bool="bool", byte="uint8", char="int8", short="int16", int="int32", long="int64", half="float16", bfloat16="bfloat16", float="float32", double="float64").items():
    setattr(Tensor, _name, lambda self, *, _d=getattr(_constants, _dtype): self.to(_d))
