#include "tensel/ops/kernels/joining.h"

#include <algorithm>
#include <cstring>

#include "tensel/cpu/move_bytes.h"
#include "tensel/cpu/tiling.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// One input's share of each row.
struct Part {
  char* data;
  int64_t bytes;
  int64_t stride;
};

/// Threads pay off from this many bytes each.
constexpr int64_t kGrainBytes = 4 * kGrainSize;

/// A larger result would only push everything else out of the cache.
constexpr int64_t kStreamingBytes = int64_t{24} << 20;

struct Join {
  char* out;
  int64_t row_bytes;
  ArrayRef<Part> parts;

  /// Writes bytes [first, last) of the result, one long part at a time.
  void copy_bytes(int64_t first, int64_t last, bool streams) const {
    int64_t row = first / row_bytes;
    for (int64_t start = row * row_bytes; start < last; ++row) {
      for (const Part& part : parts) {
        const int64_t from = std::max(start, first);
        const int64_t to = std::min(start + part.bytes, last);
        if (from < to) {
          const char* source = part.data + row * part.stride + (from - start);
          if (streams) {
            stream_bytes(out + from, source, to - from);
          } else {
            move_bytes(out + from, source, to - from);
          }
        }
        start += part.bytes;
      }
    }
    if (streams) finish_streaming();
  }

  /// Writes a block of rows that fits the cache, one input at a time.
  void copy_rows(int64_t first, int64_t rows) const {
    char* to = out + first * row_bytes;
    for (const Part& part : parts) {
      const int64_t width = std::min<int64_t>(part.bytes & -part.bytes, 8);
      copy_tile({to, width, row_bytes}, {part.data + first * part.stride, width, part.stride},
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
      const Part& part = parts[k];
      copy_tile({block + k * rows * width, width, 0},
                {part.data + first * part.stride, part.stride, 0}, rows, 1, width);
    }
    copy_tile({out + first * row_bytes, width, row_bytes}, {block, rows * width, width},
              parts.ssize(), rows, width);
  }
};

}  // namespace

void join_rows_(const TensorBase& self, ArrayRef<TensorBase> tensors, int64_t rows,
                IntList row_strides) {
  if (self.numel() == 0) return;
  char* out = self.impl().data();
  const int64_t width = self.element_size();
  const int64_t total = self.numel() * width;
  if (rows == 1 && total < 2 * kGrainBytes) {
    for (const TensorBase& tensor : tensors) {
      if (tensor.numel() > 0) move_bytes(out, tensor.impl().data(), tensor.numel() * width);
      out += tensor.numel() * width;
    }
    return;
  }

  const Scratch<Part> parts(tensors.ssize());
  int64_t count = 0;
  for (size_t k = 0; k < tensors.size(); ++k) {
    const int64_t length = tensors[k].numel() / rows;
    const int64_t stride = row_strides.empty() ? length : row_strides[k];
    if (length > 0) parts[count++] = {tensors[k].impl().data(), length * width, stride * width};
  }
  const Join join = {out, total / rows, ArrayRef<Part>(parts.data(), static_cast<size_t>(count))};
  constexpr int64_t kLongPart = 256;
  constexpr int64_t kFewRows = 4;
  if (rows <= kFewRows || join.row_bytes >= count * kLongPart) {
    return parallel_for(0, total, kGrainBytes, [&](int64_t first, int64_t last) {
      join.copy_bytes(first, last, total >= kStreamingBytes);
    });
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
