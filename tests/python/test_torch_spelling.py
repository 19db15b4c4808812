"""The same Python text means the same under `import tensel as torch`."""

import copy
import random

import numpy as np
import pytest
import torch

import tensel

EXPRESSIONS = """
x.shape, x.shape[1:], x.shape + (1,), (1,) + x.shape, x.shape.numel(), x.size(-1), x.stride()
x.dtype, x.dtype.itemsize, x.device, x.ndim, x.nbytes, x.is_cuda, x.requires_grad, x.get_device()
x[0].T, x.mT.stride(), len(x), list(x[0]), reversed(x), 3 in x, 99 in x, x == None
x.half(), x.bfloat16(), x.double(), x.byte(), x.char(), x.short(), x.int(), x.long(), x.bool()
x.type(), x.type(torch.int8), x.type(torch.ByteTensor), x.type('torch.DoubleTensor').type()
isinstance(x, torch.FloatTensor), isinstance(x, torch.LongTensor), torch.is_tensor(x)
torch.Tensor(2, 3).shape, torch.Tensor(), torch.Tensor([1, 2]), torch.LongTensor([1.5])
x.new(2, 3).shape, x.new([1, 2]), x.int().new_tensor([1.5]), x.new_zeros(2, 1)
int(x[1, 1, 1]), float(x[1, 1, 1]), f'{x[1, 1, 1]:.2f}', [1, 2][x.long()[0, 0, 1]], -x, abs(-x)
torch.tensor(1), torch.tensor([True, 2]), torch.tensor([1, 2.5]), torch.tensor([[], []]).shape
torch.tensor(range(3)), torch.tensor([x[0, 0, 1]])
torch.tensor([np.float64(1)]), torch.tensor([np.int16(1), np.int8(2)]), torch.tensor(np.True_)
torch.tensor(np.arange(3)), torch.tensor([np.ones(2), np.zeros(2)]), torch.tensor(np.float32(2))
torch.tensor([-1], dtype=torch.uint8), torch.tensor([2**70], dtype=torch.float32)
torch.as_tensor(x) is x, torch.as_tensor([1], dtype=torch.half), torch.asarray(x, copy=True) is x
torch.frombuffer(bytearray(range(8)), dtype=torch.int16, offset=2, count=2)
x[1], x[-1, 2], x[:, 1:, ::2], x[None, ..., 1], x[()], x[True].shape, x[False].shape
x[:2**70].shape, x[-9:9].shape, x[1, 2, 3], x[5:, 1].shape
x[[1, 0]], x[[]].shape, x[range(2), 1], x[np.array([1])], x[np.int64(1)], x[[True, False]]
x[x > 20], x[:, [0, 2], [1, 3]], x[[0], :, [1]], x[torch.tensor(1)], x[[[0, 1], [1, 0]]]
put(x, 0, 7), put(x, (..., 1), x[..., 2]), put(x, x > 5, 0), put(x, ([0, 1], [1, 2]), x[0, 0])
torch.split(x, split_size_or_sections=[1, 2], dim=1), x.split(1), x.nonzero(as_tuple=True)[2]
x.norm(), torch.norm(x, 1, dim=(0, 1), keepdim=True), x.norm(p=float('inf'), dim=0)
(x % 3).unique(return_counts=True), torch.unique(x // 9, dim=2), (x // 9).unique_consecutive()
torch.meshgrid(x[0, 0], x[0, 1], indexing='xy'), torch.broadcast_tensors(x[0, 0], x[0])
torch.atleast_2d(x[0, 0]), torch.atleast_1d(x[0, 0, 0], x[0, 0]), torch.block_diag(x[0], x[0, 0])
torch.broadcast_shapes((2, 1), 3), torch.cartesian_prod(x[0, 0, :2], x[0, 1, :2]), torch.numel(x)
torch.result_type(x.int(), 1.0), torch.result_type(x.half(), x[0, 0, 0]), torch.result_type(1, True)
torch.promote_types(torch.uint8, torch.int8), torch.can_cast(torch.float, torch.int)
[torch.finfo(d) for d in (torch.half, torch.bfloat16, torch.float, torch.double)]
torch.iinfo(torch.uint8), torch.iinfo(torch.short), torch.iinfo(torch.long).min
torch.device('cuda', 1), str(torch.device('cuda:1')), torch.device('cpu').index
torch.nn.functional.normalize(x, 1, -1), torch.special.expit(x[0]), x[0].norm('nuc').round()
torch.nn.functional.embedding(torch.tensor([[2, 0], [2, 1]]), x[0], max_norm=5), x[0]
x[0] + np.ones(4), np.float32(2) * x[0], x[0] > np.int8(2), torch.mul(2, x[0])
x.max(1), x.sort(descending=True).indices, torch.no_grad()(lambda: 3)()
x[0].storage().tolist(), x[1].storage().size(), x.untyped_storage().nbytes()
copy.copy(x).data_ptr() == x.data_ptr(), copy.deepcopy(x.mT[1]).stride(), np.sqrt(x[0, 0])
"""
MISTAKES = """
torch.tensor([300], dtype=torch.uint8)
torch.tensor([float('nan')], dtype=torch.int32)
torch.tensor([2**70])
torch.tensor([[1], [2, 3]])
torch.tensor([1, [2]])
torch.tensor([[1], 2])
torch.tensor('a')
torch.frombuffer(bytearray(3), dtype=torch.int16)
torch.Size([1.5])
x[2]
x[0, 0, 0, 0]
x[1.0]
x[1.0:]
x[::-1]
x[[5]]
x[2**70]
put(x, 0, [1, 2, 3, 4])
put(x, 0, torch.ones(5))
"""
DTYPES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64"


def put(tensor, key, value):
    result = tensor.clone()
    result[key] = value
    return result


def words(text):
    """Lines may wrap elsewhere, as the libraries' names differ in length."""
    return text.replace("tensel", "torch").split()


def evaluate(library, expression):
    x = library.arange(24.0).view(2, 3, 4)
    return words(repr(eval(expression, {**globals(), "torch": library, "x": x})))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("expression", EXPRESSIONS.strip().splitlines())
def test_expression(expression):
    assert evaluate(tensel, expression) == evaluate(torch, expression)


@pytest.mark.parametrize("expression", MISTAKES.strip().splitlines())
def test_mistake(expression):
    with pytest.raises((RuntimeError, IndexError, TypeError, ValueError)) as theirs:
        evaluate(torch, expression)
    with pytest.raises(theirs.type):
        evaluate(tensel, expression)


def random_tensor(rng, dtype):
    rank = rng.choice([0, 1, 1, 2, 2, 3, 4])
    sizes = [0, 1, 2, 3, 5, 7, 12, 40, 1100][: 9 - rank]
    shape = rng.choices(sizes, [1] + [4] * (len(sizes) - 1), k=rank)
    generator = torch.Generator().manual_seed(rng.getrandbits(32))
    values = torch.randn(shape, generator=generator, dtype=torch.float64)
    values *= 10.0 ** rng.choice([0, 0, 1, 2, 3, 4, 5, 8, 9, 20, 38, 300, -2, -4, -5, -10, -42])
    noise = torch.rand(shape, generator=generator)
    if rng.random() < 0.3:
        values = values.round()
    if rng.random() < 0.3:
        values = values * 10.0 ** (noise * 6 - 3)
    if rng.random() < 0.3:
        values = values.where(noise > 0.3, rng.choice([0.0, -0.0, np.nan, np.inf, -np.inf]))
    if dtype is torch.bool:
        return values > 0
    return values.to(dtype).mT if rank > 1 and rng.random() < 0.3 else values.to(dtype)


@pytest.fixture
def restored_options():
    yield
    for library in (tensel, torch):
        library.set_printoptions(profile="default")


@pytest.mark.usefixtures("restored_options")
@pytest.mark.parametrize("dtype", DTYPES.split())
def test_repr_sweep(dtype):
    rng = random.Random(dtype)
    for case in range(300):
        options = {"profile": "default"}
        if case % 3 == 0:
            options |= {
                "precision": rng.randrange(9),
                "threshold": rng.choice([0, 10, 1000]),
                "edgeitems": rng.randrange(1, 5),
                "linewidth": rng.choice([20, 80, 200]),
                "sci_mode": rng.choice([None, True, False]),
            }
        theirs = random_tensor(rng, getattr(torch, dtype))
        for library in (tensel, torch):
            library.set_printoptions(**options)
        ours, expected = repr(tensel.from_dlpack(theirs)), repr(theirs)
        assert words(ours) == words(expected), options
        assert ours.partition("dtype")[0].rstrip() == expected.partition("dtype")[0].rstrip()


def test_summarized_data():
    theirs = torch.arange(10 * 4 * 30.0).view(10, 4, 30)
    expected = torch._tensor_str.get_summarized_data(theirs).tolist()
    assert tensel.get_summarized_data(tensel.from_dlpack(theirs)).tolist() == expected


def test_seeds_repeat():
    assert tensel.manual_seed(-1).initial_seed() == 2**64 - 1
    state, first = tensel.get_rng_state(), tensel.randn(5)
    generator = tensel.Generator().manual_seed(-1)
    twin = copy.deepcopy(generator)
    tensel.set_rng_state(state)
    for source in (None, generator, twin):
        assert tensel.randn(5, generator=source).equal(first)
    assert not tensel.randn(5).equal(first)
