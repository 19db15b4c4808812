"""Times tensel beside PyTorch on one GPU, and checks each result against PyTorch's."""

import importlib
import statistics
import sys
import time
from typing import Any

import torch
import torch.utils.dlpack

import tensel

# Expressions over the library `T` and the inputs that make_inputs() names.
CASES = """
small + small
small * 2.5
small.sum()
small.softmax(0)
tiny @ tiny
x + y
h + h
x + v
x * v[:, None]
x.t() + y
x.exp()
gated_residual(x, y)
T.nn.functional.gelu(h)
x > y
T.where(m, x, y)
x.half()
b / 255
x * h
x.t().contiguous()
h.t().contiguous()
image.permute(2, 0, 1).contiguous()
x.flip(1)
x.sum()
x.sum(0)
x.sum(1)
h.sum(1)
m.sum()
x.view(-1, 4).sum(1)
x.amax(0)
x.var(1)
x.norm(dim=1)
x.argmax(1)
x.argmax(0)
x.softmax(1)
x.softmax(0)
h.softmax(1)
x.view(-1, 128).softmax(1)
x.cumsum(1)
x.cumsum(0)
x.view(-1).cumsum(0)
T.nn.functional.layer_norm(x, (8192,), v, v)
T.nn.functional.layer_norm(h.view(-1, 1024), (1024,))
T.cat((x, y), 1)
T.stack((x, y), -1)
x[i]
x[:, i]
m.nonzero()
x.view(-1)[: 1 << 24].sort().values
x[:1024].reshape(-1, 512).sort(1).values
x[:512].sort(1).values
x[:64].reshape(8, -1).topk(50).values
x[:2048] @ y[:, :2048]
h @ h
T.nn.functional.linear(x[:1], y, v)
"""


def make_inputs() -> dict[str, Any]:
    torch.manual_seed(0)
    with torch.device("cuda"):
        x, y = torch.randn(2, 8192, 8192)
        return {
            "x": x,
            "y": y,
            "h": x.half(),
            "m": y > 0,
            "v": torch.randn(8192),
            "b": torch.randint(256, (8192, 8192), dtype=torch.uint8),
            "image": torch.randint(256, (4320, 7680, 3), dtype=torch.uint8),
            "i": torch.randint(8192, (8192,)),
            "small": torch.randn(16),
            "tiny": torch.randn(4, 4),
        }


def microseconds(call: Any) -> float:
    """The best of three batches of about 10 ms, each timed to the end of its GPU work."""

    def batch(count: int) -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(count):
            call()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / count

    batch(2)
    count = max(2, int(0.01 / batch(2)))
    return 1e6 * min(batch(count) for _ in range(3))


def main() -> int:
    inputs = make_inputs()
    theirs = {"T": torch, **inputs}
    ours = {"T": tensel, **{name: tensel.from_dlpack(value) for name, value in inputs.items()}}
    theirs["gated_residual"] = lambda x, y: x * x.sigmoid() * y + x
    ours["gated_residual"] = importlib.import_module("gating").gated_residual
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print(f"{'case':56}{'PyTorch us':>11}{'tensel us':>11}{'speed-up':>10}")
    ratios, wrong = [], 0
    for case in CASES.strip().splitlines():
        peer, own = eval(f"lambda: {case}", theirs), eval(f"lambda: {case}", ours)
        expected, actual = peer().double(), torch.utils.dlpack.from_dlpack(own()).double()
        is_right = bool((actual - expected).norm() <= 2e-3 * expected.norm())
        wrong += not is_right
        # In turns, because a GPU slows as it warms.
        rounds = [(microseconds(peer), microseconds(own)) for _ in range(2)]
        peer_time, own_time = map(min, zip(*rounds, strict=True))
        ratios.append(peer_time / own_time)
        verdict = "" if is_right else "  WRONG"
        print(f"{case:56}{peer_time:11.1f}{own_time:11.1f}{ratios[-1]:9.2f}x{verdict}", flush=True)
    mean = statistics.geometric_mean(ratios)
    print(f"mean {mean:.2f}x over {len(ratios)} cases, worst {min(ratios):.2f}x, {wrong} wrong")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
