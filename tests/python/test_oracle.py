"""PyTorch judges every declared operator. Choose some with `-k name`."""

import pytest
from oracle import convert, samples
from oracle.essences import ESSENCES
from oracle.extra_cases import EXTRA_CASES
from oracle.judge import Case
from oracle.spelling import DECLARED, SUBJECTS

pytestmark = pytest.mark.filterwarnings("ignore")

# PyTorch runs on the CPU here, so it has no answer for this one.
_NEEDS_GPU = {"cuda"}


@pytest.mark.parametrize("subject", SUBJECTS, ids=lambda subject: subject.id)
def test_opinfo(subject, judge, record_property):
    record_property("operators", subject.operators)
    samples.run_samples(judge, subject)
    samples.run_error_inputs(judge, subject)
    samples.run_promotions(judge, subject)
    samples.run_special_values(judge, subject)
    judge.conclude()


@pytest.mark.parametrize("name", sorted(DECLARED & EXTRA_CASES.keys()))
def test_by_hand(name, judge, record_property):
    record_property("operators", [name])
    for call in EXTRA_CASES[name]:
        form = f"the case on line {call.__code__.co_firstlineno}"
        for dtype in convert.DTYPES:
            maker = convert.Maker(dtype)
            judge.run(Case(name, form, call, (maker,), dtype=dtype, essence=ESSENCES.get(name)))
    judge.conclude()


def test_move_to_cuda(device, record_property):
    x = convert.random_tensor((3, 4), convert.DTYPES[-1], seed=0).t()
    if device == "cpu":
        pytest.skip("needs --device cuda")
    record_property("operators", ["cuda"])
    moved = convert.to_tensel(x).cuda()
    assert moved.is_cuda
    assert moved.stride() == x.stride()
    assert convert.to_torch(moved).equal(x)


def test_nothing_declared_is_left_out():
    reached = {name for subject in SUBJECTS for name in subject.operators} | EXTRA_CASES.keys()
    missing = sorted(DECLARED - reached - _NEEDS_GPU)
    assert not missing, f"map an OpInfo in spelling.py, or write extra_cases.py, for {missing}"
