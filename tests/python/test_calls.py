"""How Python's arguments reach operators, and how results and errors come back."""

import pickle
import pydoc
import subprocess
import sys

import numpy as np
import pytest
import tensel.nn.functional as F

import tensel


@pytest.fixture
def m():
    return tensel.arange(6.0).view(2, 3)


def test_every_form_of_an_operator(m):
    expected = [[2, 3, 4], [5, 6, 7]]
    assert tensel.add(m, 1, alpha=2).tolist() == expected
    assert tensel.add(alpha=2, other=1, input=m).tolist() == expected
    assert m.add(1, alpha=2).tolist() == expected
    assert tensel.Tensor.add(m, 2).tolist() == expected
    assert tensel.add(m, 2, out=None).tolist() == expected
    out = tensel.empty(0)
    assert tensel.add(m, 2, out=out) is out
    assert out.tolist() == expected
    assert m.add_(2) is m
    assert m.tolist() == expected


def test_a_method_whose_self_is_not_first(m):
    assert m.where(m > 3, -1).tolist() == [[-1, -1, -1], [-1, 4, 5]]


def test_sizes_may_be_spelled_out(m):
    for view in (m.view(3, 2), m.view((3, 2)), m.view([3, -1]), m.view(size=m.T.shape)):
        assert view.shape == (3, 2)
    assert tensel.zeros(2, 0, 4, dtype=tensel.int8).shape == (2, 0, 4)
    assert m.permute(1, 0).stride() == (1, 3)
    assert tensel.ones([1] * 64).dim() == 64


def test_an_integer_is_no_list_where_an_overload_takes_one(m):
    assert [part.shape[1] for part in m.tensor_split(2, dim=1)] == [2, 1]
    assert [part.shape[1] for part in m.tensor_split([1], dim=1)] == [1, 2]


def test_numpy_scalars_and_keywords(m):
    assert m.sum(axis=np.int32(1), keepdims=np.True_).tolist() == [[3], [12]]
    assert (m * np.float32(0.5)).tolist()[0] == [0, 0.5, 1]
    assert isinstance(np.float32(2) * m, tensel.Tensor)
    assert m.view(tensel.tensor(3), np.int64(2)).shape == (3, 2)
    assert tensel.full((1,), tensel.tensor(2.5)).item() == 2.5


def test_long_lists_of_tensors(m):
    assert tensel.cat([m] * 500).shape == (1000, 3)


def test_factories_tolerate_neutral_options():
    made = tensel.ones(2, device="cpu", layout=tensel.strided, requires_grad=False, dtype=float)
    assert (made.dtype, made.device) == (tensel.float64, tensel.device("cpu"))
    with pytest.raises(RuntimeError, match="no autograd"):
        tensel.ones(2, requires_grad=True)
    with pytest.raises(RuntimeError, match="out is"):
        tensel.ones(2, dtype=tensel.int8, out=tensel.empty(2))


def test_named_results(m):
    result = m.max(dim=1)
    assert isinstance(result, tensel.return_types.max)
    assert (result.values.tolist(), result.indices.tolist()) == ([2, 5], [2, 2])
    assert repr(result).startswith("tensel.return_types.max(\nvalues=tensor([2., 5.]),\n")
    assert pickle.loads(pickle.dumps(result)).indices.tolist() == [2, 2]
    outs = (tensel.empty(0), tensel.empty(0, dtype=tensel.long))
    assert tensel.sort(m, descending=True, out=outs).indices is outs[1]
    assert outs[0].tolist() == [[2, 1, 0], [5, 4, 3]]


def test_an_unchanged_tensor_is_the_same_object(m):
    for tensor in (m, tensel.zeros(100_000)):
        assert tensor.contiguous() is tensor.float() is tensor.to("cpu") is tensor
        assert tensor.to(copy=True) is not tensor


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        ("tensel.exp(1)", TypeError, "argument 'input' must be Tensor, not int"),
        ("tensel.exp()", TypeError, "missing the argument 'input'"),
        ("m.exp(1)", TypeError, "too many"),
        ("m.exp(dim=1)", TypeError, "unexpected keyword argument 'dim'"),
        ("m.unsqueeze(0, dim=1)", TypeError, "multiple values"),
        ("m.unsqueeze(True)", TypeError, "must be int, not bool"),
        ("m.sum(0, keepdim=1)", TypeError, r"got \(int, keepdim=int\), but expected one of"),
        ("tensel.exp(m, out=3)", TypeError, "'out' must be 1 Tensor"),
        ("tensel.cat([m, 1])", TypeError, "tuple of Tensors"),
        ("tensel.Tensor.exp(3)", TypeError, "must be Tensor"),
        ("m + 'a'", TypeError, "unsupported operand"),
        ("m.sum(2)", IndexError, "sum: dimension 2 is out of range"),
        ("m + tensel.ones(2)", RuntimeError, r"add: .*\[2, 3\]"),
        ("m.sum(2**70)", ValueError, "does not fit int64"),
        ("m + 2**70", OverflowError, "does not fit int64"),
        ("tensel.empty(2**60)", RuntimeError, "empty"),
        ("m.to('gpu')", RuntimeError, "unknown device"),
        ("bool(m)", RuntimeError, "ambiguous"),
        ("float(m)", ValueError, "6 elements"),
        ("len(m[0, 0])", TypeError, "0-dim"),
        ("iter(m[0, 0])", TypeError, "0-dim"),
        ("range(m[0, 0])", TypeError, "integer"),
    ],
)
def test_mistakes(m, call, error, words):
    with pytest.raises(error, match=words):
        eval(call)


@pytest.mark.parametrize(
    "symbol",
    ["+", "-", "*", "/", "//", "%", "**", "&", "|", "^", "<<", ">>", "<", "<=", "==", "!="],
)
def test_operators_agree_with_pythons(symbol):
    values = [1, 2, 4]
    t = tensel.tensor(values)
    for left, right in (("{}", "2"), ("3", "{}"), ("{}", "{}")):
        expression = f"{left} {symbol} {right}".replace("{}", "x")
        assert eval(expression, {"x": t}).tolist() == [eval(expression, {"x": x}) for x in values]
    if symbol not in ("/", "<", "<=", "==", "!="):
        names = {"x": t}
        exec(f"x {symbol}= 2", names)
        assert names["x"] is t
        assert t.tolist() == [eval(f"{x} {symbol} 2") for x in values]


def test_modules_hold_their_operators(m):
    assert F.relu(m - 4, inplace=True).tolist() == [[0, 0, 0], [0, 0, 1]]
    assert F.linear(m, m).tolist() == [[5, 14], [14, 50]]
    assert F.dropout(m, training=False) is m
    assert set(F.dropout(tensel.ones(200), 0.75).tolist()) == {0, 4}
    assert tensel.linalg.vector_norm(tensel.tensor([3.0, 4.0])).item() == 5
    assert not hasattr(tensel, "linalg_vector_norm")
    assert not hasattr(tensel, "trunc_divide")


def test_functions_document_and_pickle_themselves():
    assert "add(Tensor input, Tensor other, *, Number alpha=1" in pydoc.render_doc(tensel.add)
    assert "self + alpha * other" in tensel.Tensor.add.__doc__
    for function in (tensel.add, tensel.Tensor.add_, tensel.linalg.vector_norm, F.relu):
        assert pickle.loads(pickle.dumps(function)) is function


def test_every_operator_has_a_docstring():
    members = [*vars(tensel._ops).values(), *vars(tensel.Tensor).values()]
    operators = [member for member in members if type(member).__module__ == "tensel"]
    operators = [member for member in operators if callable(member)]
    assert len(operators) > 500
    assert all(operator.__doc__.split("\n\n")[1].strip() for operator in operators)


def test_importing_loads_no_slow_module_and_starts_no_thread():
    program = """
import os, sys
before = set(sys.modules)
import tensel
assert not {"numpy", "typing", "collections"} & (sys.modules.keys() - before)
assert len(os.listdir("/proc/self/task")) == 1
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
