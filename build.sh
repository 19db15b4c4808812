#!/usr/bin/env bash
# Installs what is missing, builds libtensel.a and runs the first example.
# Arguments go to CMake, as in: ./build.sh -DTENSEL_CUDA=ON
set -euo pipefail
cd "$(dirname "$0")"
source tools/setup.sh

need_apt build
configure "$@"
build tensel first_steps
echo "Built $build_dir/libtensel.a. Running examples/first_steps.cpp:"
"$build_dir/examples/first_steps"
