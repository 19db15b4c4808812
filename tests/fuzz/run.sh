#!/usr/bin/env bash
# Fuzzes the file readers with libFuzzer under ASan and UBSan. Build the library first, for its
# generated headers.
#   run.sh                       a short run from a fixed seed
#   run.sh SECONDS [TARGET...]   that long on each target, side by side
# An input that fails is kept in build/fuzz/.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
budget=(-seed=1 -runs=8000) optimization=-O0
if (($# > 0)); then
  budget=("-max_total_time=$1") optimization=-O1
  shift
fi
(($# > 0)) || set -- npy safetensors pickle load

work=${TENSEL_BUILD_DIR:-$root/build}/fuzz
mkdir -p "$work"
cd "$work"

# One translation unit of only the files that reading needs builds in a fraction of the time.
sources=(core/{allocator,array_ref,device,dtype,error,geometry,machine,scalar,storage,tensor_base,tensor_impl}
  cuda/absent io/{detect_format,element_reader,file_errors,input_file,load,npy_header,pickle,python_text}
  io/{read_npy,read_npz,read_safetensors,read_torch,safetensors_header,torch_pickle,zip_reader})
printf '#include "tensel/%s.cpp"\n' "${sources[@]}" >readers.cpp
"$root/tools/clang++" -std=c++23 "$optimization" -gline-tables-only -fsanitize=fuzzer,address,undefined \
  -fno-sanitize-recover=all -DTENSEL_SANITIZE -ffunction-sections -Wl,--gc-sections \
  -I"$root/src" -I"$root/generated" -include readers.cpp "$root/tests/fuzz/fuzz_files.cpp" \
  -lzip -o fuzz_files

fuzz() {
  mkdir "$1"
  if ! FUZZ_TARGET=$1 ./fuzz_files "${budget[@]}" -timeout=60 -max_len=8192 \
    "$1" "$root/tests/fuzz/seeds/$1" >"$1.log" 2>&1; then
    tail -n 60 "$1.log"
    return 1
  fi
  echo "$1: $(tail -n 1 "$1.log")"
}

rm -rf npy safetensors pickle load input-*
fuzzers=() status=0
for target in "$@"; do
  fuzz "$target" &
  fuzzers+=($!)
done
for fuzzer in "${fuzzers[@]}"; do wait "$fuzzer" || status=1; done
exit "$status"
