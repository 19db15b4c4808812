"""The type stubs, as a user's mypy sees them."""

import os
import subprocess
import sys
from pathlib import Path

import tensel

# Under --strict an ignore that is not needed is an error, so those lines must be refused.
PROGRAM = """
import tensel
import tensel.nn.functional as F

x: tensel.Tensor = tensel.zeros(2, 3, dtype=tensel.float32).view(-1, 3).float()
y: tensel.Tensor = F.relu(2 * x @ x.T)[0] + tensel.linalg.vector_norm(x, dim=(0, 1))
indices: tensel.Tensor = tensel.max(x, dim=1, keepdim=True).indices
parts: tuple[tensel.Tensor, ...] = x.chunk(2)
count: int = x.shape[0] + x.size(1) + len(x.storage())
same: bool = tensel.equal(tensel.add(x, 1, out=y), x.norm(dim=0))
F.conv2d(x, x, padding="same")
tensel.exp("x")  # type: ignore[arg-type]
x.sum(keep=True)  # type: ignore[call-overload]
tensel.absent(x)  # type: ignore[attr-defined]
wrong: int = x.exp()  # type: ignore[assignment]
"""


def test_mypy_accepts_right_calls_and_refuses_wrong_ones(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    environment = {**os.environ, "PYTHONPATH": str(Path(tensel.__file__).parents[1])}
    command = [sys.executable, "-m", "mypy", "--strict", "program.py"]
    checked = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_the_stub_names_every_member_of_tensor():
    stub = (Path(tensel.__file__).parent / "_declared" / "methods.pyi").read_text()
    public = [name for name in vars(tensel.Tensor) if not name.startswith("_")]
    assert [n for n in public if f" def {n}(" not in stub and f" {n} = " not in stub] == []
