"""Seeded tensors of every layout that the loop drivers treat differently."""

import torch

from .convert import random_tensor

# Past the sizes where work is tiled, buffered and threaded, with ragged edges and short dimensions.
LARGE_SHAPES = [
    (70_001,),
    (259, 271),
    (24_001, 3),
    (3, 24_001),
    (9001, 8),
    (5, 4700, 3),
    (2, 3, 101, 117),
    (41, 43, 47),
    (3, 2, 1, 5, 2, 1201),
    (13, 11, 19, 24),
    (33, 65),
    (100, 7),
]


def laid_out(rng, shape, dtype, low=-9, high=9):
    """A tensor of this shape: contiguous, permuted, with gaps, or offset from its alignment."""
    rank = len(shape)
    order = rng.sample(range(rank), rank) if rng.random() < 0.5 else list(range(rank))
    cuts = [(0, 1)] * rank
    if rank and rng.random() < 0.4:
        cuts[rng.randrange(rank)] = rng.choice([(1, 1), (0, 2), (1, 3)])
    room = [start + shape[dim] * step for dim, (start, step) in zip(order, cuts, strict=True)]
    tensor = random_tensor(room, dtype, rng.getrandbits(32), low, high)
    tensor = tensor[tuple(slice(start, None, step) for start, step in cuts)]
    return tensor.permute([order.index(dim) for dim in range(rank)])


def broadcastable(rng, shape, dtype):
    """A tensor that broadcasts to this shape, or has been expanded to it."""
    if rng.random() < 0.4:
        return laid_out(rng, shape, dtype)
    smaller = [size if rng.random() < 0.6 else 1 for size in shape]
    tensor = laid_out(rng, smaller[rng.randint(0, len(shape)) :], dtype)
    return torch.broadcast_to(tensor, shape) if rng.random() < 0.25 else tensor
