"""Builds the model examples against the installed library, and compares them with PyTorch.

Needs torch, transformers and pillow. The examples download their models, about 490 MB, once.
"""

# PyTorch stays out of this process: a child's peak memory starts from its parent's.
import argparse
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
from PIL import Image

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "examples"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tensel"
# Every Debian system has these, as apt needs them.
SYSTEM_LIBRARIES = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z)\.so")

AWKWARD_LINES = [
    "ÀÉÎ İstanbul STRASSE straße ΣΟΦΟΣ naïve e\u0301 ﬁne",
    'don\'t—really… "quote" (a+b)=$5.00 #tag ~x^2 ¿qué? «oui»',
    "東京タワー 한국어 مرحبا हिन्दी 🙂👍🏽 ❤\ufe0f",
    "tab\tzero\u200bwidth soft\u00adhyphen no\u00a0break \ufffd \x07bell",
    "x" * 100 + " " + "y" * 101 + " pneumonoultramicroscopicsilicovolcanoconiosis",
    "many words " * 200,
]
AWKWARD_PROMPT = "<|endoftext|>She's  paid €1,234\tfor 東京 🙂 tickets,\n\n  and I'LL\u00a0say that"


@dataclass
class Example:
    name: str
    model: str
    # The first is also the one that is measured.
    cases: list[list]
    tolerances: dict[str, float]
    runs: int


def make_examples(folder):
    awkward = folder / "awkward.txt"
    awkward.write_text("\n".join(AWKWARD_LINES), encoding="utf-8")
    coarse = np.random.default_rng(0).integers(0, 256, (30, 40, 4), np.uint8)
    image = Image.fromarray(coarse).resize((640, 480), Image.Resampling.NEAREST)
    image.convert("RGB").save(folder / "wide.jpg")
    image.resize((101, 150)).save(folder / "small.png")
    return [
        Example(
            "semantic_search",
            "sentence-transformers/all-MiniLM-L6-v2",
            [
                [EXAMPLES / "semantic_search/sentences.txt", "How do I get my money back?"],
                [awkward, "Ça va?"],
            ],
            {"lines": 1e-4, "query": 1e-4},
            runs=50,
        ),
        Example(
            "image_classification",
            "timm/resnet18.a1_in1k",
            [[folder / "wide.jpg"], [folder / "small.png"]],
            {"pixels": 0, "batch": 1e-3, "logits": 1e-3},
            runs=50,
        ),
        Example(
            "text_generation",
            "distilbert/distilgpt2",
            [["The best way to learn a new language is"], [AWKWARD_PROMPT]],
            {"prompt": 0, "tokens": 0},
            runs=5,
        ),
    ]


def run(*command):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done


def build(name, folder, downloads):
    options = [f"-DCMAKE_PREFIX_PATH={folder / 'prefix'}", f"-DEXAMPLE_DOWNLOADS={downloads}"]
    run("cmake", "-S", EXAMPLES / name, "-B", folder / name, "-G", "Ninja", *options)
    run("cmake", "--build", folder / name)
    return folder / name / name


def compare(example, commands, case, folder):
    """Prints the largest difference in each saved tensor, and returns whether all are allowed."""
    saved = []
    for command in commands:
        run(*command, *case, "--save", folder / "saved.safetensors")
        saved.append(safetensors.numpy.load((folder / "saved.safetensors").read_bytes()))
    verdicts = []
    for key, tolerance in example.tolerances.items():
        ours, theirs = (tensors[key].astype(float) for tensors in saved)
        difference = np.abs(ours - theirs).max() if ours.shape == theirs.shape else np.inf
        verdicts.append(difference <= tolerance)
        verdict = "ok" if verdicts[-1] else f"FAILED, over {tolerance}"
        print(f"  {key} {ours.shape} differs by {difference:.1e}: {verdict}", flush=True)
    return all(verdicts)


def first_answer(command):
    """Milliseconds from the start to the first byte of output, and the run's peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.read(1)
        elapsed = time.perf_counter() - start
        process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return elapsed * 1000, usage.ru_maxrss * 1024 / 1e6


def megabytes_to_ship(binary):
    libraries = map(Path, re.findall(r"=> (/\S+)", run("ldd", binary).stdout))
    files = {binary} | {
        path.resolve() for path in libraries if not SYSTEM_LIBRARIES.match(path.name)
    }
    return sum(file.stat().st_size for file in files) / 1e6


def measure(example, command):
    command = [*command, *example.cases[0]]
    times = re.findall(r"^(\w+): (\S+) ms$", run(*command, "--time", example.runs).stderr, re.M)
    answer, memory = min(first_answer(command) for _ in range(3))
    figures = {f"{label}, ms": float(value) for label, value in times}
    return figures | {"start to answer, ms": answer, "peak memory, MB": memory}


def report(example, commands, folder):
    program = commands[0][0]
    with_downloads = megabytes_to_ship(program)
    run("strip", build(example.name, folder, downloads="OFF"))
    ours, theirs = (measure(example, command) for command in commands)
    libtorch = Path(importlib.util.find_spec("torch").origin).parent / "lib/libtorch_cpu.so"
    ours["to ship, MB"], theirs["to ship, MB"] = map(megabytes_to_ship, (program, libtorch))
    print(f"  {'':22}{'tensel':>10}{'PyTorch':>10}{'ratio':>8}")
    for key, value in ours.items():
        print(f"  {key:22}{value:10.1f}{theirs[key]:10.1f}{theirs[key] / value:8.2f}")
    print(f"  {'with libcurl, MB':22}{with_downloads:10.1f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the examples to check; all by default")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the library's build")
    parser.add_argument("--device", default="cpu", help="for tensel; PyTorch stays on the CPU")
    parser.add_argument("--measure", action="store_true", help="also report speed and size")
    args = parser.parse_args()

    folder = args.build.resolve() / "models"
    run("cmake", "--install", args.build, "--prefix", folder / "prefix")
    verdicts = []
    with tempfile.TemporaryDirectory() as scratch:
        for example in make_examples(Path(scratch)):
            if args.names and example.name not in args.names:
                continue
            print(example.name, flush=True)
            reference = [sys.executable, HERE / "reference.py", example.name]
            commands = [
                [build(example.name, folder, downloads="ON"), "--device", args.device],
                [*reference, "--model", CACHE / example.model],
            ]
            verdicts += [compare(example, commands, case, Path(scratch)) for case in example.cases]
            if args.measure:
                report(example, commands, folder)
    return int(not verdicts or not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
