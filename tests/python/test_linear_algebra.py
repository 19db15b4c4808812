"""The Python spellings of linear algebra, and the layouts of its results."""

import numpy as np
import pytest
import torch

import tensel

CALLS = [
    lambda t, a: t.einsum(a, [..., 0, 1], a, [..., 1, 30], [30, ...]),
    lambda t, a: t.einsum(a[0], [27, 2]),
    lambda t, a: t.einsum("bij,bjk", [a, a]),
    lambda t, a: t.tensordot(a, a[0]),
    lambda t, a: t.tensordot(a, a, ([2], [1])),
    lambda t, a: t.tensordot(a, a, t.tensor([[0, 1], [0, 2]])),
    lambda t, a: t.cdist(a, a[0], compute_mode="donot_use_mm_for_euclid_dist"),
    lambda t, a: t.norm(a, "nuc", (1, 2)),
    lambda t, a: t.linalg.pinv(a, 0.4),
    lambda t, a: t.linalg.pinv(a, atol=1.0),
    lambda t, a: t.linalg.matrix_rank(a, tol=t.tensor([0.5, 3.0])),
    lambda t, a: t.linalg.inv(a),
    lambda t, a: t.linalg.solve(a, a[0]),
    lambda t, a: t.linalg.solve(a, a[0], left=False),
    lambda t, a: t.linalg.cholesky(a @ a.mT),
    lambda t, a: t.linalg.cholesky(a @ a.mT, upper=True),
    lambda t, a: t.linalg.lu_factor(a).LU,
    lambda t, a: t.linalg.qr(a).Q,
    lambda t, a: t.linalg.svd(a).Vh.abs(),
    lambda t, a: t.linalg.eigh(a).eigenvectors.abs(),
    lambda t, a: t.linalg.lstsq(a[..., :2], a, driver="gelsd").residuals,
]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("size", [4, 20])
def test_matches_pytorch(call, size):
    values = np.random.default_rng(0).normal(size=(2, size, size))
    expected = call(torch, torch.from_numpy(values))
    actual = torch.from_numpy(call(tensel, tensel.from_numpy(values)).numpy())
    torch.testing.assert_close(actual, expected, check_stride=True)


def test_error_classes():
    with pytest.raises(tensel.linalg.LinAlgError, match="singular"):
        tensel.ones(2, 2).inverse()
    with pytest.raises(ValueError, match="subscripts"):
        tensel.einsum(tensel.ones(2), [52])
    with pytest.raises(ValueError, match="compute_mode"):
        tensel.cdist(tensel.ones(2, 2), tensel.ones(2, 2), compute_mode="fast")
