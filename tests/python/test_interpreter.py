"""Threads, reference counts and awkward objects."""

import contextlib
import gc
import importlib.util
import multiprocessing
import pickle
import random
import subprocess
import sys
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tensel


@pytest.mark.parametrize(
    "call",
    [
        "x.exp()",
        "x + x",
        "x.mul_(1)",
        "tensel.add(x, x, out=y)",
        "tensel.cat([x, x])",
        "tensel.randn(1000, 1000)",
        "x[0, :4].repeat(500, 500)",
        "x[x < 2]",
        "y[:] = x",
    ],
)
def test_a_large_call_lets_another_thread_run(call):
    names = {"tensel": tensel, "x": tensel.ones(1000, 1000), "y": tensel.ones(1000, 1000)}
    code = compile(call, "call", "exec")
    exec(code, names)
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    # The interpreter then never takes the GIL away by itself.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        for _ in range(2000):
            if ran:
                break
            exec(code, names)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_large_call_resizes_its_output():
    x = tensel.ones(300, 300)
    for out in (tensel.empty(0), tensel.empty(3), tensel.empty(100_000)):
        assert tensel.add(x, x, out=out).shape == (300, 300)
        assert out.sum().item() == 180_000


def test_random_numbers_do_not_depend_on_the_output():
    tensel.manual_seed(0)
    expected = tensel.randn(100_000)
    tensel.manual_seed(0)
    assert tensel.randn(100_000, out=tensel.empty(3)).equal(expected)


def test_other_threads_may_reshape_a_tensor_during_a_call():
    x = tensel.ones(200_000)
    done = threading.Event()

    def disturb():
        while not done.is_set():
            x.set_(tensel.ones(200_000))
            x.unsqueeze_(0)
            # Growing is refused while a call reads the memory.
            with contextlib.suppress(RuntimeError):
                x.resize_(400_000).resize_(200_000)

    with ThreadPoolExecutor(1) as pool:
        disturbing = pool.submit(disturb)
        try:
            results = [(x.view(-1)[:200_000] * 2).sum().item() for _ in range(100)]
        finally:
            done.set()
        disturbing.result()
    assert set(results) == {400_000}


def test_self_containing_and_absurd_lists_are_refused():
    first, later, doubled = [], [1], [1]
    first.append(first)
    later.append(later)
    for _ in range(60):
        doubled = [doubled, doubled]
    for data, error in ((first, ValueError), (later, TypeError), (doubled, RuntimeError)):
        with pytest.raises(error):
            tensel.tensor(data)
        with pytest.raises(error):
            tensel.ones(2)[data, ...]


@pytest.mark.parametrize(
    "data", [[[1], [1, 2]], [[1, 2], []], [1, [2]], [[1], 2], [[], [1]]], ids=str
)
def test_ragged_lists_are_refused(data):
    with pytest.raises((ValueError, TypeError), match="at dimension 1"):
        tensel.tensor(data)


@pytest.mark.parametrize("n", [2**63, -(2**63) - 1, 2**64, 10**400])
@pytest.mark.parametrize(
    "call",
    [
        "tensel.tensor([1, n])",
        "tensel.zeros(n)",
        "tensel.arange(n)",
        "x + n",
        "x == n",
        "x.fill_(n)",
        "x[n]",
        "x[[n]]",
        "x.__setitem__(0, n)",
        "x.sum(n)",
        "x.size(n)",
        "x.view(n, -1)",
        "x.storage()[n]",
        "tensel.set_num_threads(n)",
    ],
)
def test_an_integer_beyond_int64_is_never_wrapped(call, n):
    x = tensel.tensor([1, 2])
    with pytest.raises((ValueError, OverflowError, IndexError, TypeError)):
        eval(call, {"tensel": tensel, "x": x, "n": n})
    assert x.tolist() == [1, 2]
    assert x[-abs(n) : abs(n)].tolist() == [1, 2]


@pytest.mark.parametrize(
    "make",
    [lambda x: x, lambda x: x[0], tensel.Tensor.numpy, np.asarray, np.from_dlpack, memoryview],
)
def test_a_cycle_through_a_tensor_is_collected(make):
    class Annotated(tensel.Tensor):
        pass

    x = Annotated([1.0, 2.0])
    x.note = make(x)
    storage, alive = x.storage(), weakref.ref(x)
    del x
    gc.collect()
    assert alive() is None
    assert storage.resizable()


def test_memory_may_pass_back_and_forth_any_number_of_times():
    first = np.ones(2)
    x, alive = tensel.from_numpy(first), weakref.ref(first)
    for _ in range(100_000):
        x = tensel.from_numpy(x.numpy())
    del first, x
    assert alive() is None


def test_any_nonzero_byte_is_true():
    flags = tensel.from_numpy(np.array([0, 2, 255], np.uint8).view(bool))
    assert flags.tolist() == [False, True, True]
    assert (flags == tensel.tensor([False, True, True])).all()
    assert flags.sum().item() == 2


def test_a_list_may_change_while_it_is_read():
    class Clears:
        def __index__(self):
            sizes.clear()
            return 2

        def __len__(self):
            return 1

        def __getitem__(self, index):
            rows.clear()
            return [1][index]

    sizes = [Clears(), 3, 4]
    assert tensel.zeros(sizes).shape == (2, 3, 4)
    rows = [[1], Clears(), [1]]
    with pytest.raises(ValueError, match="length 3"):
        tensel.tensor(rows)


def test_uninitialised_objects_are_refused():
    with pytest.raises(TypeError):
        tensel.ones(1).set_(tensel.FloatStorage.__new__(tensel.FloatStorage))
    with pytest.raises(TypeError):
        tensel.rand(1, generator=tensel.Generator.__new__(tensel.Generator))
    with pytest.raises(TypeError):
        object.__new__(tensel.Tensor)


def test_any_arguments_give_a_result_or_an_exception():
    def junk():
        tensors = [tensel.ones(2, 2), tensel.tensor([1, 0]), tensel.tensor(1), tensel.empty(0)]
        numbers = [0, 1, -1, 2**70, 0.5, float("nan"), True, 1j, np.int8(1), np.ones(2)]
        lists = [[], (1, 0), [None], [[1]], [1.5], tensors[:2], slice(None), (..., tensors[1])]
        others = [None, "", "\ud800", b"a", object, tensel.int8, tensel.channels_last, "cpu"]
        return [*tensors * 4, *numbers, *lists, *others, tensors[0].storage(), tensel.Generator()]

    rng = random.Random(0)
    members = [*vars(tensel._ops).values(), *vars(tensel.Tensor).values()]
    keywords = ["out", "dim", "dtype", "device", "generator", "axis", "\ud800"]
    refusals = (TypeError, ValueError, IndexError, RuntimeError, OverflowError, AttributeError)
    results = 0
    for function in filter(callable, members):
        for _ in range(3):
            pool = junk()
            for _ in range(30):
                args = [rng.choice(pool[:4]), *rng.choices(pool, k=rng.randrange(4))]
                named = {
                    key: rng.choice(pool) for key in rng.sample(keywords, rng.randrange(4) // 3)
                }
                with contextlib.suppress(*refusals, BufferError):
                    function(*args, **named)
                    results += 1
    assert results > 3000


def test_calls_leak_nothing():
    x, array, out = tensel.ones(3, 4), np.ones(3), tensel.empty(3, 4)
    calls = [
        lambda: (x + 1, x.max(0), x.shape[1:], x.tolist(), x[1:, [0]], x.T, repr(x), list(x)),
        lambda: (tensel.add(x, x, out=out), tensel.cat([x] * 200), x.contiguous(), x.storage()),
        lambda: (x.numpy(), tensel.from_numpy(array), tensel.from_dlpack(x), x.__dlpack__()),
        lambda: (tensel.tensor([array, [1, 2, 3]]), pickle.loads(pickle.dumps(x, 5))),
        lambda: x.sum("a"),
        lambda: x[9],
        lambda: tensel.tensor([array, [1]]),
    ]

    def run(times):
        for call in calls * times:
            with contextlib.suppress(TypeError, IndexError, ValueError):
                call()
        return tracemalloc.get_traced_memory()[0], [sys.getrefcount(y) for y in (x, array, out)]

    tracemalloc.start()
    try:
        (before, references), (after, later_references) = run(100), run(1000)
    finally:
        tracemalloc.stop()
    assert after - before < 16_000
    assert later_references == references
    assert x.storage().resizable()


def test_cached_memory_is_released_on_request():
    tensel.empty(1_000_000)
    assert tensel.cached_bytes() >= 4_000_000
    tensel.empty_cache()
    assert tensel.cached_bytes() == 0


def test_exit_is_clean_with_shared_memory_and_a_busy_daemon():
    program = """
import threading, numpy, tensel
kept = [tensel.from_numpy(numpy.ones(3)), tensel.ones(3).numpy(), tensel.ones(3).storage()]
started = threading.Event()
def work(x=tensel.ones(100_000)):
    while True:
        x.exp(), x[x > 0], started.set()
threading.Thread(target=work, daemon=True).start()
started.wait()
"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (finished.returncode, finished.stderr) == (0, b"")


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_computes():
    x = tensel.ones(1000, 1000)
    assert x.sum().item() == 1e6
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(tensel.sum, (x,)).get(timeout=60).item() == 1e6


@pytest.mark.parametrize("imports", ["torch, numpy, tensel", "tensel, numpy, torch"])
def test_pytorch_and_numpy_share_the_process_and_its_children(imports):
    if importlib.util.find_spec("torch") is None:
        pytest.skip("needs PyTorch")
    program = f"""
import multiprocessing, {imports}
from concurrent.futures import ThreadPoolExecutor
def total(library):
    x = library.ones((400, 400))
    return float(library.linalg.solve(library.eye(400) * 2, x @ x + x).sum())
torch.set_num_threads(2), tensel.set_num_threads(3)
expected = 400 * 400 * 401 / 2
assert total(torch) == expected
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(eval, ("__import__('tensel').ones(10**6).sum().item()",)).get(60) == 1e6
with ThreadPoolExecutor(3) as threads:
    assert set(threads.map(total, [tensel, torch, numpy] * 3)) == {{expected}}
assert (torch.get_num_threads(), tensel.get_num_threads()) == (2, 3)
"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert finished.returncode == 0, finished.stderr.decode()
