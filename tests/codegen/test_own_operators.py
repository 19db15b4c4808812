"""What users' files may look like, and what their formulas may call."""

import re
from pathlib import Path

import pytest

from codegen.model import Formula
from codegen.own import own_files

PLAIN = """\
namespace: mine
operators:
  - op: f(Tensor self, Scalar limit=1) -> Tensor
    doc: Lisse les écarts.
    dtypes: floating
    formula: limit * tanh(self / limit) + 1
  - op: g(Tensor self) -> Tensor
    dtypes: floating
    formula: |
      twice = 2 * self
      f(twice)
"""
FORMULA = "limit * tanh(self / limit) + 1"
SPELLINGS = {
    "byte order mark": b"\xef\xbb\xbf" + PLAIN.encode(),
    "CRLF": PLAIN.replace("\n", "\r\n").encode(),
    "UTF-16": PLAIN.encode("utf-16"),
    "markers and comments": f"---\n# Mes opérateurs\n{PLAIN}...\n".encode(),
    "anchor": PLAIN.replace("floating", "&f floating", 1).replace("s: floating", "s: *f").encode(),
    "merge": (
        "x-base: &b {dtypes: floating}\n" + PLAIN.replace("dtypes: floating", "<<: *b")
    ).encode(),
    "quotes": PLAIN.replace(FORMULA, f'"{FORMULA}"').encode(),
    "continued": PLAIN.replace(", Scalar", ",\n          Scalar")
    .replace(" + 1", "\n      + 1")
    .encode(),
    "folded": PLAIN.replace(FORMULA, ">\n      limit *\n      tanh(self / limit) + 1").encode(),
    "indented fold": PLAIN.replace(
        FORMULA, ">-\n      limit\n        * tanh(self / limit)\n      + 1"
    ).encode(),
    "accented value": PLAIN.replace("twice", "doublé").encode(),
}


@pytest.fixture
def generate(families, tmp_path):
    def files(content):
        (tmp_path / "ops.yaml").write_bytes(content)
        return own_files(tmp_path / "ops.yaml", families)

    return files


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_gives_the_same_code(generate, spelling):
    assert generate(SPELLINGS[spelling]) == generate(PLAIN.encode())


def test_a_doc_stays_a_comment(generate):
    doc = '*/ "a" {{ b }} {% c %} \\'
    header = generate(PLAIN.replace("Lisse les écarts.", f"'{doc}'").encode())["include/ops.h"]
    assert f"/// {doc}.\ntensel::Tensor f(" in header


def pointwise_names():
    text = Path(__file__).with_name("operators.txt").read_text()
    names = " ".join(re.findall(r"# pointwise\n([^#]*)", text)).split()
    # These reshape an argument or give two results.
    return [name for name in names if name not in ("prelu", "glu", "frexp")]


@pytest.mark.parametrize("name", pointwise_names())
def test_a_formula_may_call_each_pointwise_operator(families, generate, name):
    overloads = [op for family in families for op in family.operators if op.name == name]
    op = next((op for op in overloads if isinstance(op.body, Formula)), overloads[0])
    needed = [a for a in op.signature.arguments if a.default is None or name in ("clamp", "clip")]
    dtypes = "integer" if name.startswith(("bitwise", "gcd", "lcm")) else "floating"
    entry = (
        f"op: f(Tensor x) -> Tensor\n  dtypes: {dtypes}\n  formula: {name}({'x, ' * len(needed)})"
    )
    files = generate(f"namespace: mine\noperators:\n- {entry}".encode())
    assert "struct Loop_mine_ops_f_0" in files["sources/cpu/ops_0.cpp"]
