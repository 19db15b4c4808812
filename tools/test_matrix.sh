#!/usr/bin/env bash
# Builds and tests the configurations that run_tests.sh leaves out. Each compiles the whole library.
#
#   tools/test_matrix.sh clang
#   tools/test_matrix.sh highway PREFIX   with the Highway that is installed under PREFIX
#   tools/test_matrix.sh aarch64          cross-compiled, under qemu-user
#   tools/test_matrix.sh subprojects      add_subdirectory and FetchContent
#
# TENSEL_TESTS names the test programs. By default they are all, or on aarch64 the core's.

set -euo pipefail
cd "$(dirname "$0")/.."
source tools/setup.sh

core_tests="basic broadcast_test wrapdim_test scalar_tensor_test pointwise_test reduction_test
  native_test convert_test gemm_test math_test own_operators_test"

# build_and_test NAME CMAKE_OPTION...
build_and_test() {
  local tests
  read -rd '' -a tests <<<"${TENSEL_TESTS:-}" || true
  build_dir=$build_dir-$1
  configure -DBUILD_TESTING=ON "${@:2}"
  build "${tests[@]}"
  ctest --test-dir "$build_dir" --parallel "$(nproc)" --output-on-failure --no-tests=error \
    --tests-regex "^($(IFS='|' && echo "${tests[*]:-.*}"))$"
}

# Unpacks Debian's arm64 builds of the libraries under $1, leaving this system's packages alone.
fetch_arm64_libraries() {
  local state=$1/apt libraries
  mkdir -p "$state/lists/partial" "$state/archives/partial"
  touch "$state/status"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state")
  mapfile -t libraries < <(packages apt build test | grep -E '^(lib|nlohmann).*-dev$' | grep -v clang)
  echo "Unpacking for arm64: ${libraries[*]}"
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends "${libraries[@]}" \
    libstdc++-12-dev libomp-22-dev
  find "$state/archives" -name '*.deb' -exec dpkg-deb --extract {} "$1" \;
  # Absolute links would lead out of the tree.
  find "$1" -lname '/*' -printf '%p %l\n' | while read -r link target; do
    ln -sfn "$1$target" "$link"
  done
  touch "$1/complete"
}

case "${1:-} $#" in
"clang 1")
  need_apt build test matrix
  build_and_test clang -DCMAKE_CXX_COMPILER="$PWD/tools/clang++"
  ;;
"highway 2")
  need_apt build test
  build_and_test highway -Dhwy_DIR="$(realpath "$2")/lib/cmake/hwy"
  ;;
"aarch64 1")
  need_apt build test matrix
  sysroot=$(realpath -m "$build_dir-aarch64/sysroot")
  [ -e "$sysroot/complete" ] || fetch_arm64_libraries "$sysroot"
  TENSEL_TESTS=${TENSEL_TESTS:-$core_tests}
  build_and_test aarch64 --toolchain "$PWD/cmake/aarch64-linux-gnu.cmake" -DCMAKE_SYSROOT="$sysroot"
  ;;
"subprojects 1")
  TENSEL_FULL_BUILDS=1 PYTEST_ADDOPTS="-k subproject" ./run_tests.sh packaging
  ;;
*)
  sed -n '2,/^$/s/^# \?//p' tools/test_matrix.sh
  exit 2
  ;;
esac
