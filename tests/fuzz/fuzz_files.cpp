// libFuzzer targets for the file readers. FUZZ_TARGET picks one; run.sh builds and runs them.
// Any input may be refused with tensel::Error. What is accepted must lie within its file.
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <numeric>

#include "tensel/io/files.h"
#include "tensel/io/npy_header.h"
#include "tensel/io/safetensors_header.h"
#include "tensel/io/torch_pickle.h"
#include "tensel/runtime/parallel.h"

namespace tensel {

// One thread, so that a run repeats exactly and needs no OpenMP.
void detail::run_parallel(int64_t begin, int64_t end, int64_t /*grain_size*/,
                          FunctionRef<void(int64_t, int64_t)> body) {
  body(begin, end);
}

namespace {

void insist(bool condition) {
  if (!condition) std::abort();
}

void ignoring_refusal(FunctionRef<void()> body) {
  try {
    body();
  } catch (const Error& error) {
    insist(!error.msg().empty());
  }
}

void fuzz_npy(std::string_view bytes) {
  size_t position = 0;
  const auto read = [&](int64_t count) {
    insist(position + count <= bytes.size());
    return std::string(bytes.substr(std::exchange(position, position + count), count));
  };
  const io::NpyHeader header = io::read_npy_header(read, std::ssize(bytes));
  insist(header.data_bytes == product(header.sizes) * element_size(header.dtype));
  insist(header.data_offset + header.data_bytes <= std::ssize(bytes));
}

/// The first byte is the size of the data, and the rest is JSON.
void fuzz_safetensors(std::string_view bytes) {
  if (bytes.empty()) return;
  const int64_t data_bytes = static_cast<uint8_t>(bytes[0]);
  const std::string_view json = bytes.substr(1);
  ignoring_refusal([&] {
    for (const auto& [shard, names] : io::parse_shard_index(json)) {
      insist(!shard.starts_with('/') && !shard.starts_with("../"));
    }
  });
  for (const io::SafetensorsEntry& entry : io::parse_safetensors_header(json, data_bytes).entries) {
    insist(0 <= entry.begin && entry.end <= data_bytes);
    insist(entry.end - entry.begin == product(entry.sizes) * element_size(entry.dtype));
  }
}

void fuzz_pickle(std::string_view bytes) {
  const io::Checkpoint checkpoint = io::parse_torch_pickle(bytes);
  for (const auto& [name, tensor] : checkpoint.tensors) {
    if (product(tensor.sizes) == 0) continue;
    int64_t last = tensor.offset;
    for (size_t d = 0; d < tensor.sizes.size(); ++d) {
      last += (tensor.sizes[d] - 1) * tensor.strides.at(d);
    }
    insist(last < checkpoint.storages.at(tensor.storage_key).nbytes / element_size(tensor.dtype));
  }
}

void touch(const Tensor& tensor) {
  const Storage storage = tensor.storage();
  insist(tensor.impl().needed_bytes() <= storage.nbytes());
  const auto* bytes = static_cast<const uint8_t*>(storage.data());
  const volatile size_t sum = std::accumulate(bytes, bytes + storage.nbytes(), size_t{0});
  insist(tensor.dtype() != kBool || sum <= storage.nbytes());
}

/// Whole files, which also reach format detection and zip archives. Writes to the working folder.
void fuzz_load(std::string_view bytes) {
  const std::string path = str("input-", ::getpid());
  ::unlink(path.c_str());
  std::ofstream(path, std::ios::binary) << bytes;
  ignoring_refusal([&] { touch(load(path, {.mmap = bytes.size() % 2 == 0})); });
  for (const auto& [name, tensor] : load_tensors(path, {.mmap = bytes.size() % 2 == 1})) {
    touch(tensor);
  }
}

auto* chosen_target() {
  const std::map<std::string, void (*)(std::string_view)> targets = {
      {"npy", fuzz_npy},
      {"safetensors", fuzz_safetensors},
      {"pickle", fuzz_pickle},
      {"load", fuzz_load}};
  const char* name = std::getenv("FUZZ_TARGET");
  return targets.at(name != nullptr ? name : "load");
}

}  // namespace
}  // namespace tensel

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static auto* const target = tensel::chosen_target();
  tensel::ignoring_refusal([&] { target({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
