"""Layers against PyTorch, on seeded shapes and layouts that cross tiles, bands and threads."""

import random

import pytest
import torch
from oracle import convert

import tensel

pytestmark = pytest.mark.filterwarnings("ignore")

FLOATS = [torch.float32, torch.float32, torch.float32, torch.float64, torch.float16, torch.bfloat16]
TOLERANCES = {torch.float64: 1e-11, torch.float32: 3e-5, torch.float16: 2e-3, torch.bfloat16: 1e-2}


class Draw(random.Random):
    def one(self, *choices):
        return self.choice(choices)

    def ints(self, count, *choices):
        return self.choices(choices, k=count)

    def tensor(self, *shape, dtype, scale=1):
        """Row-major, with its second dimension innermost, or with gaps."""
        low, high = (-scale, scale) if dtype.is_floating_point else (-9, 256)
        gap = self.one(1, 1, 1, 1, 2)
        wide = (*shape[:-1], shape[-1] * gap)
        values = convert.random_tensor(wide, dtype, self.getrandbits(32), low, high)
        if len(shape) > 2 and self.one(False, False, True):
            values = values.movedim(1, -1).contiguous().movedim(-1, 1)
        return values[..., ::gap]

    def extent(self, rank):
        return self.ints(rank, 1, 5, 7, 16, 29, 70, 301) if rank > 1 else [self.one(9, 100, 20011)]


def convolution(draw):
    rank, dtype, transposed = draw.one(1, 2, 2), draw.one(*FLOATS, torch.int64), draw.one(0, 0, 1)
    groups, inputs, outputs = (
        draw.one(1, 1, 1, 2, 19),
        draw.one(1, 3, 16, 37),
        draw.one(1, 2, 7, 40),
    )
    if groups > 2:
        inputs, outputs = draw.one(1, 2), draw.one(1, 5)
    filters = (groups * inputs, outputs) if transposed else (groups * outputs, inputs)
    kernel = draw.one(draw.ints(rank, 1, 2, 3, 4, 7), [3] * rank, [1] * rank)
    extent = [min(n, 70 ** (3 - rank)) if inputs > 3 else n for n in draw.extent(rank)]
    x = draw.tensor(*draw.one([], [1], [3]), groups * inputs, *extent, dtype=dtype)
    weight = draw.tensor(*filters, *kernel, dtype=dtype, scale=inputs**-0.5)
    bias = draw.one(None, draw.tensor(groups * outputs, dtype=dtype))
    options = {"groups": groups, "padding": draw.ints(rank, 0, 1, 1, 4)}
    if draw.one(False, True):
        options |= {"stride": draw.ints(rank, 1, 2, 2, 3), "dilation": draw.ints(rank, 1, 1, 2, 5)}
        options |= {"output_padding": draw.ints(rank, 0, 0, 1)} if transposed else {}
    elif not transposed:
        options["padding"] = draw.one("same", options["padding"])
    return f"conv{'_transpose' * transposed}{rank}d", (x, weight, bias), options


def pooling(draw):
    rank, kind = draw.one(1, 2, 2), draw.one("max", "avg")
    x = draw.tensor(2, draw.one(1, 3, 40), *draw.extent(rank), dtype=draw.one(*FLOATS))
    kernel = draw.one(draw.ints(rank, 1, 2, 3, 5, 16), x.shape[2:])
    options = {
        "stride": draw.one(kernel, draw.ints(rank, 1, 2, 3, 7)),
        "ceil_mode": draw.one(False, True),
    }
    options["padding"] = [draw.randint(0, min(k // 2, 2)) for k in kernel]
    if kind == "max":
        options["dilation"] = draw.ints(rank, 1, 1, 2, 3)
    else:
        options["count_include_pad"] = draw.one(False, True)
    return f"{kind}_pool{rank}d", (x, kernel), options


def unfolding(draw):
    x = draw.tensor(2, draw.one(1, 5), *draw.extent(2), dtype=draw.one(*FLOATS))
    return "unfold", (x, *(draw.ints(2, *each) for each in ((1, 3), (1, 2), (0, 3), (1, 2)))), {}


def resizing(draw):
    mode = draw.one("nearest", "area", "bilinear", "bilinear", "bicubic")
    dtype = draw.one(torch.float32, torch.float64, torch.float32 if mode == "area" else torch.uint8)
    x = draw.tensor(2, draw.one(1, 3, 33), *draw.extent(2), dtype=dtype)
    # PyTorch is wrong for some results that are one pixel wide.
    size = [draw.extent(2)[0], draw.one(2, 5, 16, 29, 70, 301)]
    scales = [draw.one(0.3, 0.5, 1, 1.7, 2), draw.one(0.5, 1, 1.7, 2) if x.size(3) > 1 else 3]
    options = draw.one({"size": size}, {"scale_factor": scales})
    if mode.startswith("bi"):
        options |= {"align_corners": draw.one(False, True), "antialias": draw.one(False, True)}
    return "interpolate", (x,), {"mode": mode, **options}


def sampling(draw):
    rank, dtype = draw.one(2, 2, 3), draw.one(torch.float32, torch.float64)
    x = draw.tensor(2, draw.one(1, 5), *draw.ints(rank, 1, 4, 19), dtype=dtype)
    grid = draw.tensor(2, *draw.ints(rank, 1, 7, 23), rank, dtype=dtype, scale=draw.one(1, 4))
    modes = draw.one("bilinear", "nearest", "bicubic"), draw.one("zeros", "border", "reflection")
    return "grid_sample", (x, grid, *modes, draw.one(False, True)), {}


def attention(draw):
    dtype, heads, sharing = draw.one(*FLOATS), draw.one(1, 3), draw.one(1, 1, 2)
    queries, keys = draw.one(1, 1, 5, 64, 251), draw.one(1, 17, 300, 2100)
    depth, width = draw.ints(2, 3, 32, 40)
    query = draw.tensor(2, heads * sharing, queries, depth, dtype=dtype, scale=4)
    key = draw.tensor(draw.one(1, 2), heads, keys, depth, dtype=dtype)
    value = draw.tensor(2, heads, keys, width, dtype=dtype)
    mask = draw.tensor(*draw.one((queries, keys), (2, 1, 1, keys), (queries, 1)), dtype=dtype)
    options = draw.one({}, {"is_causal": True}, {"attn_mask": mask}, {"attn_mask": mask > 0.3})
    options |= {"enable_gqa": sharing > 1, "scale": draw.one(None, 0.5)}
    return "scaled_dot_product_attention", (query, key, value), options


def widened(value):
    is_narrow = isinstance(value, torch.Tensor) and value.dtype in (torch.float16, torch.bfloat16)
    return value.float() if is_narrow else value


@pytest.mark.parametrize("case", [convolution, pooling, unfolding, resizing, sampling, attention])
@pytest.mark.parametrize("seed", range(60))
def test_layer(case, seed):
    name, *call = case(Draw(seed))
    args, options = convert.to_tensel(call)
    ours = getattr(tensel.nn.functional, name)
    try:
        wide_args, wide_options = convert.map_leaves(widened, call)
        expected = getattr(torch.nn.functional, name)(*wide_args, **wide_options)
    except NotImplementedError:
        pytest.skip("PyTorch has no kernel for the dtype")
    except RuntimeError:
        with pytest.raises(RuntimeError):
            ours(*args, **options)
        return
    result = ours(*args, **options)
    if case is not attention and (case is not convolution or result.dim() == 4):
        assert result.is_contiguous() == expected.is_contiguous()
    actual = convert.to_torch(result)
    assert actual.dtype == call[0][0].dtype
    tolerance = TOLERANCES.get(actual.dtype, 0)
    torch.testing.assert_close(widened(actual), expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("case", [convolution, pooling, resizing, attention])
@pytest.mark.parametrize("seed", range(20))
def test_threads_do_not_change_the_result(case, seed):
    name, *call = case(Draw(seed))
    args, options = convert.to_tensel(call)
    before, results = tensel.get_num_threads(), []
    try:
        for threads in (1, 3):
            tensel.set_num_threads(threads)
            results.append(getattr(tensel.nn.functional, name)(*args, **options))
    except RuntimeError:
        pytest.skip("the drawn window does not fit")
    finally:
        tensel.set_num_threads(before)
    assert results[0].equal(results[1])


@pytest.mark.parametrize("mode", ["nearest", "linear", "area"])
def test_resized_lines_have_pytorchs_layout(mode):
    lines = torch.rand(2, 5, 4).mT
    expected = torch.nn.functional.interpolate(lines, 9, mode=mode)
    actual = tensel.nn.functional.interpolate(tensel.from_dlpack(lines), 9, mode=mode)
    assert actual.stride() == expected.stride()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.int64])
def test_pooling_windows_far_larger_than_the_input(dtype):
    draw = Draw(0)
    for _ in range(60):
        x = draw.tensor(2, draw.one(1, 3, 9), *draw.ints(2, 1, 2, 5), dtype=dtype)
        size = draw.one(21, 40, 30_001)
        window = (size, draw.one(1, 2, size // 2 + 1), size // 2)
        ceil_mode, with_padding = draw.ints(2, False, True)

        def pooled(m, x, window=window, ceil_mode=ceil_mode, with_padding=with_padding):
            f = m.nn.functional
            return (
                f.max_pool2d(x, *window, ceil_mode=ceil_mode),
                *f.max_pool2d(x, *window, ceil_mode=ceil_mode, return_indices=True),
                f.avg_pool2d(x, *window, ceil_mode, with_padding),
            )

        ours = pooled(tensel, tensel.from_dlpack(x))
        for actual, expected in zip(ours, pooled(torch, x), strict=True):
            torch.testing.assert_close(torch.from_dlpack(actual), expected)


@pytest.mark.parametrize("mode", ["nearest", "nearest-exact"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("leading", [(1, 1), (1, 1, 2)])
def test_nearest_breaks_ties_as_pytorch_does(mode, dtype, leading):
    for inputs in range(2, 40):
        ramp = torch.arange(inputs, dtype=dtype).repeat(*leading, 1)
        for outputs in range(2, 200, 3):
            size = (*leading[2:], outputs)
            actual = tensel.nn.functional.interpolate(tensel.from_dlpack(ramp), size, mode=mode)
            expected = torch.nn.functional.interpolate(ramp, size, mode=mode)
            assert torch.from_dlpack(actual).equal(expected), (inputs, outputs)
