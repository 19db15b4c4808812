#!/usr/bin/env bash
# Installs what is missing, then builds and runs every check.
#
#   ./run_tests.sh [STEP...]    every step, or the named ones
#   ./run_tests.sh --sanitize   the C++ tests under ASan and UBSan, built in build-sanitize/
#   ./run_tests.sh soak         the operator fuzzer in that build, for TENSEL_SOAK_MINUTES or 30
#   ./run_tests.sh races        the thread tests and the fuzzer under TSan, built in build-races/
#   ./run_tests.sh gpu          the tests and benchmarks that need a GPU, built in build-gpu/
#   ./run_tests.sh models       the model examples against PyTorch, with 490 MB of downloads
#   ./run_tests.sh wheel        an sdist, a wheel from it, and tests of the installed package
#
# Steps: cpp valgrind codegen packaging cuda python fuzz format tidy ruff mypy
#
# TENSEL_TEST_PYTHON names a Python that has the test, module and oracle packages of
# tools/packages.txt. Without it they go into .venv, where PyTorch takes several gigabytes.
# TENSEL_BUILD_DIR names the build folder.

# shellcheck disable=SC2317  # Steps are called by name.
set -euo pipefail
cd "$(dirname "$0")"
source tools/setup.sh

all_steps=(cpp valgrind codegen packaging cuda python fuzz format tidy ruff mypy)
venv_python=$PWD/.venv/bin/python
python=${TENSEL_TEST_PYTHON:-$venv_python}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# The project's files, tracked or new, that match the patterns.
sources() { git ls-files --cached --others --exclude-standard -- "$@"; }

configure_all() {
  need_pip "$python" module
  configure -DBUILD_TESTING=ON -DTENSEL_PYTHON_MODULE=ON -DPython_EXECUTABLE="$python"
}

run_ctest() { ctest --test-dir "$build_dir" --parallel "$jobs" --output-on-failure --no-tests=error; }

step_cpp() {
  configure -DBUILD_TESTING=ON
  build
  run_ctest
}

# configure_sanitized FOLDER_SUFFIX SANITIZERS: with clang, whose UBSan sees more than GCC's and
# whose OpenMP runtime ThreadSanitizer understands.
configure_sanitized() {
  need_apt sanitize
  build_dir=$build_dir-$1
  export OMP_WAIT_POLICY=passive LSAN_OPTIONS=suppressions=$PWD/tests/leaks.supp
  configure -DBUILD_TESTING=ON -DTENSEL_SANITIZE="$2" -DTENSEL_NATIVE=ON \
    -DCMAKE_CXX_COMPILER="$PWD/tools/clang++" -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_CXX_FLAGS_DEBUG="-O1 -g1 -D_GLIBCXX_ASSERTIONS"
}

step_sanitize() {
  configure_sanitized sanitize address,undefined
  build
  run_ctest
}

step_soak() {
  configure_sanitized sanitize address,undefined
  build fuzz_operators
  "$build_dir/tests/fuzz/operators/fuzz_operators" -s "$(date +%s)" -c 200 \
    -m "${TENSEL_SOAK_MINUTES:-30}"
}

step_races() {
  configure_sanitized races thread
  build threads_test fuzz_operators
  # Archer tells ThreadSanitizer how OpenMP's threads wait for each other.
  export TSAN_OPTIONS=ignore_noninstrumented_modules=1
  export OMP_TOOL_LIBRARIES=/usr/lib/llvm-22/lib/libarcher.so
  "$build_dir/tests/threads_test"
  "$build_dir/tests/fuzz/operators/fuzz_operators"
}

step_valgrind() {
  configure -DBUILD_TESTING=ON
  build basic
  TENSEL_CACHE_MB=0 valgrind --quiet --error-exitcode=1 --leak-check=full \
    --show-leak-kinds=definite,indirect --errors-for-leak-kinds=definite,indirect \
    "$build_dir/tests/basic" --gtest_brief=1
}

step_codegen() {
  need_pip "$python" test
  "$python" -m pytest -q tests/codegen
}

step_packaging() {
  configure_all
  build tensel tensel_python
  need_pip "$python" test
  TENSEL_BUILD_DIR=$build_dir "$python" -m pytest -q -n "$jobs" tests/packaging
}

# Compiles the CUDA back end, to PTX alone as that is quickest. Running it needs a GPU.
step_cuda() {
  if ! command -v nvcc >/dev/null; then
    echo "Skipped: nvcc is not on the PATH."
    return
  fi
  build_dir=$build_dir-cuda
  configure -DTENSEL_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=75-virtual
  build tensel_cuda
}

step_gpu() {
  build_dir=$build_dir-gpu
  need_pip "$python" test module oracle
  configure -DTENSEL_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=native -DBUILD_TESTING=ON \
    -DTENSEL_PYTHON_MODULE=ON -DPython_EXECUTABLE="$python"
  build all gating_python
  export PYTHONPATH=$PWD/$build_dir/python
  "$python" -c 'import tensel; assert tensel.cuda.is_available(), "there is no GPU"'
  run_ctest
  compute-sanitizer --error-exitcode 1 "$build_dir/tests/cuda_test" --gtest_filter=-*Errors*:*TwoToThe31*
  "$python" -m pytest -q -n 4 --device cuda tests/python/test_oracle.py tests/python/test_cuda.py
  "$python" benchmarks/cuda.py
}

step_python() {
  configure_all
  build tensel_python
  need_pip "$python" test oracle
  PYTHONPATH=$(realpath "$build_dir/python") "$python" -m pytest -q -n "$jobs" tests/python
}

step_fuzz() {
  configure -DBUILD_TESTING=ON
  build tensel
  TENSEL_BUILD_DIR=$build_dir tests/fuzz/run.sh
}

step_models() {
  need_apt examples
  need_pip "$python" oracle examples
  configure -DBUILD_TESTING=ON
  build tensel
  "$python" tests/models/check_models.py --build "$build_dir"
}

step_wheel() {
  local environment=$PWD/build-wheel
  python3 -m venv --clear "$environment"
  "$environment/bin/pip" install --quiet build numpy pytest
  "$environment/bin/python" -m build --outdir "$environment/dist"
  [ -n "$(find "$environment/dist" -name '*.whl' -size -15M)" ]
  "$environment/bin/pip" install --quiet "$environment"/dist/*.whl
  "$environment/bin/python" -m pytest -q tests/python/test_{calls,interpreter}.py
}

step_format() {
  sources '*.h' '*.cpp' '*.cu' '*.cuh' | xargs clang-format-22 --dry-run --Werror
  sources '*.sh' .ci/run tools/clang++ | xargs shellcheck --external-sources
}

step_tidy() {
  configure_all
  build tensel_operator_headers
  python3 tools/tidy.py --build "$build_dir" --jobs "$jobs"
}

step_ruff() {
  need_pip "$venv_python" lint
  "$venv_python" -m ruff check .
  "$venv_python" -m ruff format --check .
}

step_mypy() {
  need_pip "$venv_python" lint
  # The package's stubs are generated.
  python3 -B -m codegen --declarations declarations --output generated \
    --python-package src/python/tensel
  sources '*.py' ':!tests' | xargs "$venv_python" -m mypy --strict
}

steps=("$@")
[ $# -gt 0 ] || steps=("${all_steps[@]}")
steps=("${steps[@]/#--sanitize/sanitize}")
for step in "${steps[@]}"; do
  if ! declare -F "step_$step" >/dev/null; then
    sed -n '2,/^$/s/^# \?//p' "$(basename "$0")"
    [ "$step" = --help ] || exit 2
    exit 0
  fi
done

need_apt build test lint
if [ $# = 0 ]; then
  # The downloads need the network and the build needs the processor, so they overlap.
  (need_pip "$venv_python" lint && need_pip "$python" test module oracle) &
  downloads=$!
  (configure -DBUILD_TESTING=ON && build) || true
  wait "$downloads"
fi

# A step stops at its first error, and the later steps still run.
summary=() status=0
for step in "${steps[@]}"; do
  echo "==== $step"
  start=$SECONDS outcome=passed
  set +e
  (set -e; "step_$step")
  # shellcheck disable=SC2181  # Under `if` or `||`, the step would ignore its own errors.
  [ $? = 0 ] || { outcome=FAILED status=1; }
  set -e
  summary+=("$(printf '%-10s %s in %d s' "$step" "$outcome" $((SECONDS - start)))")
done
printf '%s\n' "==== $SECONDS s in all" "${summary[@]}"
exit "$status"
