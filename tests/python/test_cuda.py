"""What only a GPU has: exchange with PyTorch under DLPack's stream rules, and device errors."""

import pytest
import torch

import tensel

pytestmark = pytest.mark.skipif(
    not (tensel.cuda.is_available() and torch.cuda.is_available()), reason="needs a GPU"
)


def test_memory_is_shared_both_ways():
    theirs = torch.arange(6.0, device="cuda").view(2, 3).t()
    ours = tensel.from_dlpack(theirs)
    assert (str(ours.device), ours.data_ptr()) == ("cuda:0", theirs.data_ptr())
    back = torch.from_dlpack(ours * 2)
    assert back.is_cuda and back.tolist() == [[0, 6], [2, 8], [4, 10]]


def test_an_import_waits_for_the_producers_stream():
    with torch.cuda.stream(torch.cuda.Stream()):
        theirs = torch.zeros(4, device="cuda")
        torch.cuda._sleep(200_000_000)
        theirs += 1
        ours = tensel.from_dlpack(theirs)
    assert ours.sum().item() == 4


def test_an_export_makes_the_consumers_stream_wait():
    ours = tensel.zeros(1 << 26, device="cuda")
    for _ in range(200):
        ours += 1
    with torch.cuda.stream(torch.cuda.Stream()):
        assert torch.from_dlpack(ours)[-1].item() == 200


def test_repr_equals_pytorchs():
    values = torch.linspace(-3, 3, 5000, device="cuda").view(50, 100).half()
    assert (
        repr(tensel.from_dlpack(values)).split()
        == repr(values).replace("torch.", "tensel.").split()
    )


def test_errors_leave_the_gpu_usable():
    x = tensel.arange(4, device="cuda")
    with pytest.raises(IndexError, match="index 4 is out of range"):
        x[x + 1]
    with pytest.raises(RuntimeError, match="cannot allocate"):
        tensel.empty(1 << 40, device="cuda")
    with pytest.raises(RuntimeError, match="cuda:0 and cpu"):
        x + tensel.ones(4)
    assert x.cpu().tolist() == [0, 1, 2, 3]
