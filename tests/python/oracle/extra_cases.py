"""Calls of operators and overloads that PyTorch's OpInfos do not reach.

Each is run on every dtype with `t` as torch and as tensel. `x(2, 3)` makes a tensor, `x.options`
holds the dtype and device keywords, and `x.of(value)` converts a PyTorch tensor or dtype. An entry
is ignored until its operator is declared.
"""

import torch

EXTRA_CASES = {
    "copy": [
        lambda t, x: x(3, 4).copy_(x(4)),
        lambda t, x: x(4, 3).t().copy_(x(3, 4, dtype=torch.int16, low=0)),
        lambda t, x: x(3, 4, dtype=torch.float64).copy_(x()),
        lambda t, x: x(3, 4).copy_(x(2, 4)),
        lambda t, x: x(1).expand(3).copy_(x(3)),
    ],
    "_upsample_bicubic2d_aa": [
        lambda t, x: t.nn.functional.interpolate(
            x(2, 3, 9, 4), (4, 7), mode="bicubic", antialias=True
        )
    ],
    "slogdet": [lambda t, x: x(2, 3, 3).slogdet(), lambda t, x: t.slogdet(x(0, 0))],
    "cpu": [lambda t, x: x(2, 3).cpu()],
    "detach": [lambda t, x: x(2, 3).t().detach(), lambda t, x: t.detach(x())],
    "fill_diagonal": [
        lambda t, x: x(3, 5).fill_diagonal_(1),
        lambda t, x: x(3, 5).t().fill_diagonal_(1),
        lambda t, x: x(3, 3, 3).fill_diagonal_(1),
        lambda t, x: [x(rows, 3).fill_diagonal_(1, wrap=True) for rows in range(13)],
        lambda t, x: x(5, 0).fill_diagonal_(1, wrap=True),
        lambda t, x: x(3, 3, 2).fill_diagonal_(1),
        lambda t, x: x(3).fill_diagonal_(1),
    ],
    "is_set_to": [
        lambda t, x: x(2, 3).is_set_to(x(2, 3)),
        lambda t, x: (a := x(2, 3)).is_set_to(a.view(2, 3)),
        lambda t, x: (a := x(3, 3)).is_set_to(a.t()),
    ],
    "set": [
        lambda t, x: x(2).set_(),
        lambda t, x: x(2).set_(x(3, 4).t()),
        lambda t, x: x(2).set_(x(3, 4).storage()),
        lambda t, x: x(2).set_(x(3, 4).storage(), 1, (2, 3), (1, 2)),
        lambda t, x: x(2).set_(x(3, 4).storage(), 5, (), ()),
    ],
    "toType": [lambda t, x: x(2, 3).type(x.of(torch.float64))],
    "type_as": [lambda t, x: x(2, 3, dtype=torch.float32, low=0).type_as(x(1))],
    "tensor": [
        lambda t, x: t.tensor([[1, 0, 3], [4, 5, 6]], **x.options),
        lambda t, x: [t.tensor(value) for value in (True, 2, 2.5, [], [[1, 2.5]])],
    ],
    "view": [lambda t, x: x(3, 8)[1:].view(x.of(torch.uint8))],
    "nextafter": [lambda t, x: t.nextafter(x(40), x(40)).view(x.of(torch.uint8))],
    # The OpInfos' 8-bit samples wrap around in PyTorch; these do not.
    "trapezoid": [lambda t, x: t.trapezoid(x(2, 5, high=4), x(2, 5, low=0).sort().values)],
    "pairwise_distance": [lambda t, x: t.pairwise_distance(x(3, 4, low=5), x(3, 4, high=5))],
    "rand": [lambda t, x: t.rand(2, 3, **x.options), lambda t, x: t.rand(-1)],
    "randperm": [lambda t, x: [t.randperm(n, **x.options) for n in (0, 1, 50)]],
    "random": [lambda t, x: x(3, 4).random_(), lambda t, x: x(3).random_(0, 2)],
    "hann_window": [
        lambda t, x: [t.hann_window(n, **x.options) for n in (0, 1, 2, 9)],
        lambda t, x: t.hann_window(8, periodic=False, **x.options),
    ],
    "hamming_window": [
        lambda t, x: [t.hamming_window(n, **x.options) for n in (0, 1, 2, 9)],
        lambda t, x: t.hamming_window(8, False, 0.6, 0.4, **x.options),
    ],
}
