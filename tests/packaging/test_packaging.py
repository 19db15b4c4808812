"""Uses the built library from outside the checkout, in each way that users can.

As a subproject, tensel takes minutes to compile, so those tests link the archive that is already
built. With TENSEL_FULL_BUILDS=1 they compile it too.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = (ROOT / os.environ.get("TENSEL_BUILD_DIR", "build")).resolve()
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
ALWAYS_PRESENT = re.compile(r"lib(c|m|dl|pthread|gcc_s|stdc\+\+)\.so")
SOFT_CLIP = "0.9242"  # 2 tanh(1 / 2)


def run(*command, cwd=None, fails=False, **environment):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=os.environ | environment, text=True,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip
    assert bool(done.returncode) == fails, done.stdout
    return done.stdout.strip()


def configure(folder, *options, generator="Ninja"):
    source = shutil.copytree(HERE / "consumer", folder / "my project")
    run("cmake", "-S", source, "-B", folder / "build", "-G", generator, *options)
    return folder / "build"


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cmake", "--install", BUILD, "--prefix", folder / "installed")
    return (folder / "installed").rename(folder / "moved")


@pytest.fixture(scope="session")
def consumer(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("consumer")
    build = configure(folder, f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Release")
    run("cmake", "--build", build)
    return build


def test_a_moved_package_needs_no_python_and_nothing_of_the_checkout(prefix, consumer):
    assert run(consumer / "add_and_sum") == "24"
    assert "TENSEL_PYTHON" not in (consumer / "CMakeCache.txt").read_text()
    for path in [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]:
        assert str(ROOT) not in path.read_text()


def test_links_into_a_shared_library(consumer):
    assert run(consumer / "plugin_user") == str(sum(range(100000)))


def test_a_small_program_ships_in_a_megabyte(consumer, tmp_path):
    libraries = re.findall(r"=> (/\S+)", run("ldd", consumer / "add_and_sum"))
    shipped = [Path(name) for name in libraries if not ALWAYS_PRESENT.search(name)]
    assert all(path.name.startswith("libgomp") for path in shipped)
    for path in [consumer / "add_and_sum", *shipped]:
        run("strip", "-o", tmp_path / path.name, path)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 1_000_000


def test_operators_that_a_program_does_not_call_are_absent(prefix, consumer):
    kept = run("nm", "--demangle", "--defined-only", consumer / "add_and_sum")
    offered = run("nm", "--demangle", "--defined-only", next(prefix.rglob("libtensel.a")))
    assert "tensel::add(" in kept and "Loop_arithmetic_add_" in kept
    for unused in ("tensel::mul(", "Loop_arithmetic_mul_", "tensel::prod(", "tanh", "gemm", "sort"):
        assert unused in offered and unused not in kept, unused


def test_pkg_config_names_every_library_that_the_archive_needs(prefix, tmp_path):
    folder = str(next(prefix.rglob("pkgconfig")))
    flags = run("pkg-config", "--cflags", "--libs", "tensel", PKG_CONFIG_PATH=folder).split()
    source = HERE / "consumer/add_and_sum.cpp"
    run("g++", *STRICT, "-c", source, *flags, cwd=tmp_path)
    run("g++", "add_and_sum.o", *flags, cwd=tmp_path)
    assert run(tmp_path / "a.out") == "24"
    everything = ["-Wl,--whole-archive", "-ltensel", "-Wl,--no-whole-archive"]
    run("g++", "add_and_sum.o", *everything, *flags, "-Wl,--no-gc-sections", cwd=tmp_path)


def test_the_umbrella_header_is_clean_under_clang_and_needs_no_other_library(prefix):
    header = [f"-I{prefix}/include", "-std=c++23", HERE / "consumer/add_and_sum.cpp"]
    included = run(ROOT / "tools/clang++", *STRICT, "-fsyntax-only", "-H", *header)
    assert "tensel/ops/tensor.h" in included
    assert not re.search(r"/hwy/|/omp\.h|/cuda_runtime|/nlohmann/|/zip\.h", included)


def test_the_cpack_archive_is_the_installed_package(prefix, tmp_path):
    run("cpack", "-B", tmp_path, cwd=BUILD)
    with tarfile.open(next(tmp_path.glob("tensel-*.tar.gz"))) as archive:
        members = {Path(*Path(m.name).parts[1:]) for m in archive if m.isfile()}
    assert members == files_under(prefix)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_own_operators_follow_their_file(prefix, tmp_path, generator):
    build = configure(
        tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", "-DOPERATORS=ON", generator=generator
    )
    make_app = ["cmake", "--build", build, "--target", "app"]
    run(*make_app)
    assert run(build / "app") == SOFT_CLIP

    yaml = tmp_path / "my project/myops.yaml"
    original = yaml.read_text("utf-8")
    yaml.write_text(original.replace("tanh", "tanhh"), "utf-8")
    expected = f"{yaml}:7: error: unknown function 'tanhh'; did you mean 'tanh'?"
    assert expected in run(*make_app, fails=True)

    yaml.write_text(original.replace("tanh", "square"), "utf-8")
    assert "app.cpp" not in run(*make_app)
    assert run(build / "app") == "0.5000"


def test_own_operators_as_a_python_module(prefix, tmp_path):
    options = ["-DOPERATORS=ON", "-DOPERATOR_OPTIONS=PYTHON_MODULE"]
    python = f"-DPython_EXECUTABLE={sys.executable}"
    build = configure(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", python, *options)
    run("cmake", "--build", build, "--target", "myops_python")
    run(sys.executable, "-B", HERE / "consumer/use_myops.py", PYTHONPATH=f"{build}:{BUILD}/python")


@pytest.mark.parametrize("way", ["add_subdirectory", "FetchContent"])
def test_as_a_subproject(tmp_path, way):
    copy = tmp_path / "tensel"
    for folder in ("cmake", "codegen", "declarations", "src"):
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copy(ROOT / "CMakeLists.txt", copy)
    option = f"-DTENSEL_FOLDER={copy}"
    if way == "FetchContent":
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for command in (["init", "-b", "main"], ["add", "."], [*author, "commit", "-m", "Copy"]):
            run("git", *command, cwd=copy)
        option = f"-DTENSEL_URL={copy.as_uri()}"
    before = files_under(copy)
    build = configure(tmp_path, option, "-DOPERATORS=ON", "-DCMAKE_CXX_SCAN_FOR_MODULES=OFF")
    assert files_under(copy) == before

    if os.environ.get("TENSEL_FULL_BUILDS"):
        run("ninja", "app", cwd=build)
    else:
        for command in run("ninja", "-t", "commands", "app", cwd=build).splitlines():
            if archive := re.search(r"ar qc (\S+libtensel\.a)", command):
                (build / archive[1]).symlink_to(BUILD / "libtensel.a")
            elif "/tensel.dir/" not in command or "/ops/views.cpp" in command:
                if output := re.search(r" -o (\S+)", command):
                    (build / output[1]).parent.mkdir(parents=True, exist_ok=True)
                run("sh", "-c", command, cwd=build)
    assert run(build / "app") == SOFT_CLIP
