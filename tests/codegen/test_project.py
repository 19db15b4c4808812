"""What holds across the declarations, the sources and the docs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from codegen.emit import render
from codegen.lower import lower

# A folder includes only itself and those at a lower level.
LEVELS = {
    "core": 0, "shape": 1, "runtime": 2, "math": 3, "cpu": 4, "cuda": 5, "dispatch": 6,
    "ops": 7, "composite": 8, "io": 9,
}  # fmt: skip


@pytest.fixture(scope="session")
def operators(families):
    return [op for family in families for op in family.operators]


def generate(root, declarations, output, hash_seed="0"):
    command = [sys.executable, "-B", "-m", "codegen", "--declarations", declarations]
    command += ["--output", output, "--python-package", root / "src/python/tensel"]
    subprocess.run(command, cwd=root, env=os.environ | {"PYTHONHASHSEED": hash_seed}, check=True)
    paths = (path for path in output.rglob("*") if path.is_file())
    return {str(p.relative_to(output)): (p.read_bytes(), p.stat().st_mtime_ns) for p in paths}


def test_output_depends_on_the_declarations_alone(root, tmp_path):
    first = generate(root, root / "declarations", tmp_path / "first")
    moved = shutil.copytree(root / "declarations", tmp_path / "moved")
    second = generate(root, moved, tmp_path / "second", hash_seed="1")
    assert first.keys() == second.keys()
    assert [name for name in first if first[name][0] != second[name][0]] == []


def test_only_changed_files_are_written_and_stale_ones_go(root, tmp_path):
    declarations = shutil.copytree(root / "declarations", tmp_path / "declarations")
    extra = declarations / "extra.yaml"
    text = "namespace: tensel\noperators:\n- op: thrice(Tensor self) -> Tensor\n  formula: 3 * self"
    extra.write_text(text)
    before = generate(root, declarations, tmp_path / "out")
    extra.write_text(text.replace("3 * self", "self * 3"))
    after = generate(root, declarations, tmp_path / "out")
    changed = {name for name in after if after[name] != before[name]}
    assert changed == {"tensel/ops/cpu/extra_0.cpp", "tensel/ops/cuda/extra_0.cu"}
    extra.unlink()
    assert not [
        name for name in generate(root, declarations, tmp_path / "out") if "/extra." in name
    ]


def test_every_listed_operator_is_declared(operators):
    listed = re.sub("#.*", "", Path(__file__).with_name("operators.txt").read_text()).split()
    assert len(set(listed)) == 367
    declared = set()
    for op in (op for op in operators if not op.internal):
        stem = op.name.removesuffix("_")
        declared |= {stem} if op.variants & {"function", "method"} else set()
        declared |= {f"{stem}_"} if "inplace" in op.variants else set()
    assert [name for name in listed if name not in declared] == []


def test_every_public_operator_has_a_doc(operators):
    assert [op.signature.text for op in operators if not op.internal and not op.doc] == []


def test_every_scalar_check_has_a_case(root, operators):
    cases = re.findall(
        r"TEST\(ScalarCheck, (\w+)\)", (root / "tests/scalar_check_test.cpp").read_text()
    )
    assert set(cases) == {op.name.strip("_") for op in operators if op.scalar_check}


def test_a_folder_includes_only_those_before_it(root):
    wrong = []
    for path in sorted((root / "src/tensel").glob("*/**/*.*")):
        folder = path.relative_to(root / "src/tensel").parts[0]
        for target, rest in re.findall(
            r'(?m)^#include ["<]tensel/(\w+)([^">]*)', path.read_text("utf-8")
        ):
            # The prototypes of shape functions and kernels know nothing of Tensor.
            included = "shape" if rest.startswith("/kernels/") else target
            if included != folder and LEVELS.get(included, len(LEVELS)) >= LEVELS[folder]:
                wrong.append(f"{path.relative_to(root)} includes tensel/{target}{rest}")
    assert wrong == []


def test_the_operator_reference_is_current(root, families):
    expected = render("operators.md", families=lower(families, built_in=families))
    is_current = (root / "docs/operators.md").read_text("utf-8") == expected
    assert is_current, "build, then: cp generated/operators.md docs/"
