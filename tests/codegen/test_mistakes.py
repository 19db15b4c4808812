"""A bad declaration is reported with its file, its line and the cause."""

import subprocess
import sys
import textwrap

import pytest

from codegen.errors import DeclarationError
from codegen.load import load_family
from codegen.lower import lower
from codegen.own import own_files

OP = "op: f(Tensor self, Scalar s=1, Tensor? bias=None, str mode='a') -> Tensor\n"
ONE = "op: f(Tensor self) -> Tensor\n"
FLOATING = OP + "dtypes: floating\n"
SUM = "reduce: {identity: 0, combine: a + b}"


def with_signature(signature, body="formula: self"):
    return f"op: {signature}  # here\n{body}"


# An entry, whose wrong line is the one marked "here" or else the last, and part of the message.
OWN_MISTAKES = [
    (OP + "formla: self", "unknown key 'formla'; did you mean 'formula'?"),
    (OP + "formula: self\nformula: s", "key 'formula' is repeated"),
    (OP + "formula: self\ndtypes: floatng", "did you mean 'floating'?"),
    (OP + "formula: self\nvariants: [in_place]", "did you mean 'inplace'?"),
    (OP + "formula: self\nshape: self", "does not apply to a formula"),
    (OP + "formula: self\nwraps_numbers: maybe", "expected true or false"),
    (OP + "formula: [self]", "expected text"),
    (OP + "formula: self\ndoc: a: b", "bad YAML"),
    (OP + "formula:\xa0self: 1: 2", r"formula:\xa0self"),
    (OP.strip(), "exactly one of"),
    (with_signature("f(Tensr self) -> Tensor"), "unknown type 'Tensr'; did you mean 'Tensor'?"),
    (with_signature("f(Tensor self)"), "is not 'name(Type argument"),
    (with_signature("f(Tensor self, Tensor self) -> Tensor"), "'self' is repeated"),
    (with_signature("f(Tensor self) -> (Tensor a, Tensor a)"), "name is repeated"),
    (with_signature("f(Tensor self) -> float"), "returns Tensors"),
    (with_signature("f(Tensor self, int n=1.5) -> Tensor"), "1.5 is not a default for int n"),
    (with_signature(f"f(Tensor self, int n={2**63}) -> Tensor"), "is not a default"),
    (with_signature("f(Tensor self, IntList sizes) -> Tensor"), "IntList sizes is not one of"),
    (with_signature("f(Tensor? x) -> Tensor"), "a Tensor that is not optional"),
    (with_signature("f(Tensor x, Dim self) -> Tensor", SUM), "self is a Tensor or an Operand"),
    (with_signature("f_(Tensor! self) -> Tensor!"), "add the inplace variant"),
    (with_signature("delete(Tensor self) -> Tensor"), "operator 'delete' is a C++ keyword"),
    (with_signature("f(Tensor self, float lambda) -> Tensor"), "'lambda' is a Python keyword"),
    (with_signature("f(Tensor self, float é) -> Tensor"), "'é' is not an ASCII identifier"),
    (with_signature("f(Tensor self, float errno) -> Tensor"), "'errno' may be a C++ macro"),
    (with_signature("f(Tensor self, float Scalar) -> Tensor"), "'Scalar' may be a C++ type"),
    (with_signature("f(Tensor self, bool floating) -> Tensor"), "'floating' is reserved"),
    (with_signature("f(Tensor self, float common_dtype) -> Tensor"), "hides a function"),
    (with_signature("f(Tensor self, Tensor input) -> Tensor"), "Python calls self 'input'"),
    (with_signature("f(Tensor self) -> Tensor", "composite: g"), "needs a formula or reduce"),
    (with_signature("f(Tensor self, int keepdim) -> Tensor", SUM), "keepdim is a bool"),
    (with_signature("f(Tensor self, int dim) -> Tensor", SUM), "a Dim or a DimList"),
    (with_signature("f(Tensor x, Tensor y) -> Tensor", SUM), "needs a formula"),
    (OP + "formula: self +", "cannot parse 'self +'"),
    (OP + "formula: slef * 2", "unknown name 'slef'; did you mean 'self'?"),
    (OP + "formula: |\n  a = self\n  b = slef  # here\n  a", "unknown name 'slef'"),
    (OP + "formula: >  # here\n  a = self\n  a + 1", "a line each, after '|'"),
    (OP + "formula: f(self)", "unknown function 'f'"),
    (OP + "formula: self.abs()", "is not allowed in a formula"),
    (OP + "formula: self, self", "gives 2 result(s), the signature 1"),
    (OP + "formula: self * 0.5", "declare 'dtypes: floating'"),
    (OP + "formula: self ** -1", "a negative power"),
    (OP + "formula: self // 0", "integer division by zero"),
    (OP + "formula: self + bias", "'bias' may be None"),
    (OP + "formula: self + mode", "str mode is not a number"),
    (OP + "formula: self if self > 0 else s", "use where("),
    (OP + "formula: |\n  big = self > 0\n  self if big else s", "use where("),
    (OP + "formula: |\n  twice = 2 * s\n  self if twice == 2 else s", "computed value 'twice'"),
    (OP + "formula: self if mode else s", "'mode' is not a number or a condition"),
    (OP + "formula: self if mode == 1 else s", "cannot compare mode with 1"),
    (OP + "formula: self if shape(self) > 1 else s", "cannot compare"),
    (FLOATING + "formula: self ^ 2", "a power is **"),
    (FLOATING + "formula: sigmod(self)", "did you mean 'sigmoid'?"),
    (FLOATING + "formula: exp(self, 2)", "does not fit exp(Tensor self)"),
    (FLOATING + "formula: gelu(self, approximate='fast')", "needs approximate in"),
    (FLOATING + "formula: clamp(self)", "needs min is not None"),
    (with_signature(OP[4:-1], "formula: " + "+".join(["self"] * 600)), "nested too deeply"),
    (ONE + "reduce: {identity: zero, combine: a + b}", "the identity is a number"),
    (ONE + "reduce: {identity: 0, combine: a + c}", "unknown name 'c'"),
    (ONE + "reduce: {identity: 0}", "key 'combine' is missing"),
]
LIBRARY_MISTAKES = [
    (OP + "view: g\nscalar_check: scalr(self)", "did you mean 'scalar'?"),
    (OP + "view: g\nscalar_check: scalar(other)", "unknown name 'other'"),
    (OP + "view: g\ninfer_size: {size: self}", "unknown argument 'size'"),
    (OP + "kernel: [cuda]", "needs a cpu version"),
    (with_signature("f(Tensor self, IntListStride s) -> Tensor", "view: g"), "an IntListSize"),
    (with_signature("f(Tensor self) -> Tensor", "formula: f(self)"), "calls itself"),
]


def write(folder, namespace, entry):
    """Returns the file, and how the message about it must start."""
    text = f"namespace: {namespace}\noperators:\n  -\n{textwrap.indent(entry, '    ')}"
    line = text.partition("# here")[0].count("\n") + 1
    path = folder / "ops.yaml"
    path.write_text(text, "utf-8")
    return path, f"{path}:{line}: error: "


@pytest.mark.parametrize(("entry", "cause"), OWN_MISTAKES, ids=[c for _, c in OWN_MISTAKES])
def test_in_a_users_file(families, tmp_path, entry, cause):
    path, start = write(tmp_path, "mine", entry)
    with pytest.raises(DeclarationError) as error:
        own_files(path, families)
    assert str(error.value).startswith(start) and cause in str(error.value)


@pytest.mark.parametrize(("entry", "cause"), LIBRARY_MISTAKES, ids=[c for _, c in LIBRARY_MISTAKES])
def test_in_the_library(tmp_path, entry, cause):
    path, start = write(tmp_path, "tensel", entry)
    with pytest.raises(DeclarationError) as error:
        families = [load_family(path)]
        lower(families, built_in=families)
    assert str(error.value).startswith(start) and cause in str(error.value)


@pytest.mark.parametrize("namespace", ["std", "tensel", "a::std", "signal", "new", "my-ops", "a::"])
def test_a_namespace_that_would_not_compile(families, tmp_path, namespace):
    path, _ = write(tmp_path, f"'{namespace}'", OP + "formula: self")
    with pytest.raises(DeclarationError, match=r"ops\.yaml:1: error: namespace '"):
        own_files(path, families)


def test_an_operator_declared_twice(families, tmp_path):
    path, _ = write(tmp_path, "mine", OP + "formula: self")
    path.write_text(path.read_text() + f"\n  - {OP}    formula: s")
    with pytest.raises(DeclarationError, match=r"yaml:6: error: .* already declared at .*yaml:4"):
        own_files(path, families)


def test_the_generator_prints_one_line_and_writes_nothing(root, tmp_path):
    _, start = write(tmp_path, "tensel", OP + "formula: slef")
    command = [
        sys.executable,
        "-m",
        "codegen",
        "--declarations",
        tmp_path,
        "--output",
        tmp_path / "out",
    ]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (
        1,
        f"{start}unknown name 'slef'; did you mean 'self'?\n",
    )
    assert not (tmp_path / "out").exists()
