"""Checks the Python module that is built from myops.yaml."""

import math

import myops
import pytest

import tensel

ones = tensel.ones(200_000)
result = myops.soft_clip(ones, limit=2)
assert type(result) is tensel.Tensor
assert result.amin().item() == result.amax().item() == pytest.approx(2 * math.tanh(0.5))

out = tensel.empty(0)
assert myops.soft_clip(ones, out=out) is out
assert myops.soft_clip_(ones) is ones
assert tensel.equal(ones, out)
assert r'Stays text */ "quoted" {{ braces }} é \ '.strip() in myops.soft_clip.__doc__

with pytest.raises(RuntimeError, match=r"soft_clip: .*int64"):
    myops.soft_clip(tensel.arange(3))
with pytest.raises(TypeError, match="limit"):
    myops.soft_clip(ones, "wide")
