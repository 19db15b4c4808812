#include "tensel/ops/kernels/joining.h"

#include <algorithm>
#include <cstring>

#include "tensel/cpu/tiling.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// One input's share of each row.
struct Part {
  char* data;
  int64_t bytes;
};

/// Threads pay off from this many bytes each.
constexpr int64_t kGrainBytes = 4 * kGrainSize;

struct Join {
  char* out;
  int64_t row_bytes;
  ArrayRef<Part> parts;

  /// Writes bytes [first, last) of the result, one long part at a time.
  void copy_bytes(int64_t first, int64_t last) const {
    int64_t row = first / row_bytes;
    for (int64_t start = row * row_bytes; start < last; ++row) {
      for (const Part& part : parts) {
        const int64_t from = std::max(start, first);
        const int64_t to = std::min(start + part.bytes, last);
        if (from < to) {
          std::memcpy(out + from, part.data + row * part.bytes + (from - start), to - from);
        }
        start += part.bytes;
      }
    }
  }

  /// Writes a block of rows that fits the cache, one input at a time.
  void copy_rows(int64_t first, int64_t rows) const {
    char* to = out + first * row_bytes;
    for (const Part& part : parts) {
      const int64_t width = std::min<int64_t>(part.bytes & -part.bytes, 8);
      copy_tile({to, width, row_bytes}, {part.data + first * part.bytes, width, part.bytes},
                part.bytes / width, rows, width);
      to += part.bytes;
    }
  }

  /// Whether every part is one element of the same width, so that the join is a transpose.
  bool is_transpose() const {
    const int64_t width = parts[0].bytes;
    return width <= 8 && (width & (width - 1)) == 0 &&
           std::ranges::all_of(parts, [&](const Part& part) { return part.bytes == width; });
  }

  void transpose_rows(int64_t first, int64_t rows) const {
    alignas(kAlignment) char block[kBlockBytes];
    const int64_t width = parts[0].bytes;
    for (int64_t k = 0; k < parts.ssize(); ++k) {
      std::memcpy(block + k * rows * width, parts[k].data + first * width, rows * width);
    }
    copy_tile({out + first * row_bytes, width, row_bytes}, {block, rows * width, width},
              parts.ssize(), rows, width);
  }
};

}  // namespace

void join_rows_(const TensorBase& self, ArrayRef<TensorBase> tensors, int64_t rows) {
  if (self.numel() == 0) return;
  char* out = self.impl().data();
  const int64_t width = self.element_size();
  const int64_t total = self.numel() * width;
  if (rows == 1 && total < 2 * kGrainBytes) {
    for (const TensorBase& tensor : tensors) {
      out = std::copy_n(tensor.impl().data(), tensor.numel() * width, out);
    }
    return;
  }

  const Scratch<Part> parts(tensors.ssize());
  int64_t count = 0;
  for (const TensorBase& tensor : tensors) {
    if (tensor.numel() > 0) parts[count++] = {tensor.impl().data(), tensor.numel() / rows * width};
  }
  const Join join = {out, total / rows, ArrayRef<Part>(parts.data(), static_cast<size_t>(count))};
  constexpr int64_t kLongPart = 256;
  constexpr int64_t kFewRows = 4;
  if (rows <= kFewRows || join.row_bytes >= count * kLongPart) {
    return parallel_for(0, total, kGrainBytes,
                        [&](int64_t first, int64_t last) { join.copy_bytes(first, last); });
  }

  constexpr int64_t kLeastRows = 16;
  const int64_t block = std::max(kBlockBytes / join.row_bytes, kLeastRows);
  const bool transposes =
      rows >= kLeastRows && block * join.row_bytes <= kBlockBytes && join.is_transpose();
  parallel_for(0, rows, grain_for(join.row_bytes / 2), [&](int64_t first, int64_t last) {
    for (; first < last; first += block) {
      const int64_t size = std::min(block, last - first);
      transposes ? join.transpose_rows(first, size) : join.copy_rows(first, size);
    }
  });
}

}  // namespace tensel::cpu
