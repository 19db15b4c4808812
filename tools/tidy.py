"""Runs clang-tidy on the hand-written C++ of a configured build, or on the named files.

Nearly all of clang-tidy's time goes on headers, so it reads neighbouring files as one.
"""

import argparse
import json
import platform
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CHECKED = [ROOT / folder for folder in ("src", "tests", "examples", "benchmarks")]
FILES_TOGETHER = 16
# One Highway target, with the shortest intrinsic headers, and no templates that nothing uses.
FLAGS = ["-std=c++23", "-w", "-ferror-limit=0", "-DTENSEL_NATIVE", "-fdelayed-template-parsing"]
FLAGS += ["-msse4.2"] if platform.machine() == "x86_64" else []
# The standard library of the g++ on the PATH, as tools/clang++ has it.
LIBGCC = Path(subprocess.check_output(["g++", "-print-libgcc-file-name"], text=True))
FLAGS += [f"--gcc-install-dir={LIBGCC.parent}"]

Flags = tuple[str, ...]


def clang_flags(command: str) -> Flags:
    """The include folders and definitions of a compile command."""
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return (*FLAGS, *(w for w in words if w.startswith(("-I", "-isystem", "-D", "-fopenmp"))))


def findings(flags: Flags, files: list[str]) -> str:
    if not files:
        return ""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        print(*(f'#include "{file}"' for file in files), sep="\n", file=joined, flush=True)
        if len(files) > 1:
            parse = ["clang++-22", "-fsyntax-only", *flags, joined.name]
            if errors := subprocess.run(parse, capture_output=True, text=True).stderr:
                # Files whose private names clash are checked apart from the others.
                clashing = re.findall(r"(?m)(/.*\.cpp):\d+:(?:\d+: error|$)", errors)
                apart = [file for file in files[1:] if file in clashing] or files[1::2]
                rest = [file for file in files if file not in apart]
                return findings(flags, rest) + findings(flags, apart)
        tidy = ["clang-tidy-22", "--quiet", f"--config-file={ROOT}/.clang-tidy", joined.name]
        done = subprocess.run([*tidy, "--", *flags], capture_output=True, text=True)
    return (done.stdout or done.stderr) if done.returncode else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="files or folders")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()

    wanted = [file.resolve() for file in args.files] or CHECKED
    groups: dict[Flags, list[str]] = defaultdict(list)
    for entry in json.loads((args.build / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        if file.suffix == ".cpp" and any(file.is_relative_to(path) for path in wanted):
            groups[clang_flags(entry["command"])].append(str(file))
    if not groups:
        sys.exit("the build compiles none of these files")

    with ThreadPoolExecutor(args.jobs) as pool:
        jobs = [
            pool.submit(findings, flags, files[start : start + FILES_TOGETHER])
            for flags, files in groups.items()
            for start in range(0, len(files), FILES_TOGETHER)
        ]
        report = "".join(job.result() for job in jobs)
    print(report or f"clang-tidy: {sum(map(len, groups.values()))} files are clean")
    return int(bool(report))


if __name__ == "__main__":
    sys.exit(main())
