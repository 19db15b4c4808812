"""Runs clang-tidy on the hand-written C++ of a configured build, or on the named files."""

import argparse
import json
import platform
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CHECKED = [ROOT / folder for folder in ("src", "tests", "examples", "benchmarks")]
# clang-tidy's time goes on headers. SSE4 alone has the shortest intrinsic headers and one pass over
# each vector file, and delayed parsing skips the templates that a file does not use.
FLAGS = ["-std=c++20", "-w", "-DTENSEL_NATIVE", "-fdelayed-template-parsing"]
FLAGS += ["-msse4.2"] if platform.machine() == "x86_64" else []


def clang_flags(command: str) -> list[str]:
    """The include folders and definitions of a compile command."""
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    kept = [word for word in words if word.startswith(("-I", "-isystem", "-D", "-fopenmp"))]
    return FLAGS + kept


def check(file: Path, command: str) -> bool:
    arguments = ["clang-tidy", "--quiet", str(file), "--", *clang_flags(command)]
    done = subprocess.run(arguments, capture_output=True, text=True)
    if done.returncode:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()

    entries = json.loads((args.build / "compile_commands.json").read_text())
    wanted = [file.resolve() for file in args.files] or CHECKED
    commands = {
        file: entry["command"]
        for entry in entries
        if (file := Path(entry["file"]).resolve()).suffix == ".cpp"
        and any(file.is_relative_to(path) for path in wanted)
    }
    with ThreadPoolExecutor(args.jobs) as pool:
        passed = list(pool.map(check, commands, commands.values()))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} files are clean")
    return int(not passed or not all(passed))


if __name__ == "__main__":
    sys.exit(main())
