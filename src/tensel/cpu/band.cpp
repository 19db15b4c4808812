// Bands of diagonals, for tril, triu and their indices.
#include <algorithm>
#include <cstring>

#include "tensel/core/visit_dtype.h"
#include "tensel/cpu/tiling.h"
#include "tensel/ops/kernels/rearranging.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

struct Band {
  int64_t rows, columns, width;
  int64_t lowest, highest;

  int64_t row_bytes() const { return columns * width; }

  /// Writes rows [first, last) of a matrix. `in` has the same strides, and may be `out`.
  void keep_rows(const Tile& out, char* in, int64_t first, int64_t last) const {
    const bool is_packed = out.column_stride == width;
    int64_t zero = 0;
    for (int64_t row = first, count = 0; row < last; row += count) {
      const int64_t begin = std::clamp<int64_t>(row + lowest, 0, columns);
      const int64_t end = std::clamp<int64_t>(row + highest + 1, begin, columns);
      count = std::min(last, end_of_like_rows(row)) - row;
      const auto write = [&](int64_t from, int64_t to, bool keeps) {
        if (from == to) return;
        const int64_t offset = row * out.row_stride + from * out.column_stride;
        if (count == 1 && is_packed) {
          keeps ? std::memcpy(out.data + offset, in + offset, (to - from) * width)
                : std::memset(out.data + offset, 0, (to - from) * width);
          return;
        }
        const auto part = [&](char* data) {
          return Tile{data + offset, out.column_stride, out.row_stride};
        };
        copy_tile(part(out.data), keeps ? part(in) : Tile{reinterpret_cast<char*>(&zero), 0, 0},
                  to - from, count, width);
      };
      write(0, begin, false);
      if (in != out.data) write(begin, end, true);
      write(end, columns, false);
    }
  }

 private:
  /// Rows differ only where an edge of the band crosses them, as few of a tall matrix do.
  int64_t end_of_like_rows(int64_t row) const {
    const auto end_for = [&](int64_t edge) {
      return row + edge >= columns ? rows : std::max(row, -edge) + 1;
    };
    return std::min(end_for(lowest), end_for(highest + 1));
  }
};

/// The distance in bytes to a matrix of a batch.
int64_t matrix_offset(const TensorImpl& batch, int64_t matrix) {
  if (batch.is_contiguous()) {
    return matrix * batch.size(batch.dim() - 2) * batch.size(batch.dim() - 1) *
           batch.element_size();
  }
  int64_t offset = 0;
  for (int64_t d = batch.dim() - 3; matrix > 0; matrix /= batch.size(d--)) {
    offset += matrix % batch.size(d) * batch.stride(d);
  }
  return offset * batch.element_size();
}

/// For many small matrices: works on a pattern of bits once, and applies that to the batch.
void keep_by_pattern(const Band& band, char* out, const char* in, int64_t total, int64_t matrices) {
  alignas(kAlignment) char pattern[kBlockBytes];
  const int64_t period = matrices * band.rows * band.row_bytes();
  std::memset(pattern, -1, period);
  for (char* matrix = pattern; matrix < pattern + period; matrix += period / matrices) {
    band.keep_rows({matrix, band.width, band.row_bytes()}, matrix, 0, band.rows);
  }
  parallel_for(0, ceil_div(total, period), grain_for(period / 4), [&](int64_t first, int64_t last) {
    for (; first < last; ++first) {
      char* to = out + first * period;
      const char* from = in + first * period;
      const char* kept = pattern;
      const int64_t count = std::min(period, total - first * period);
#pragma omp simd
      for (int64_t i = 0; i < count; ++i) to[i] = static_cast<char>(from[i] & kept[i]);
    }
  });
}

}  // namespace

void band_coordinates(const TensorBase& result, int64_t /*rows*/, int64_t columns, int64_t lowest,
                      int64_t highest, TensorOptions /*options*/) {
  visit_dtype<DtypeSet::of(kInt, kLong)>(result.dtype(), [&]<class T>() {
    const int64_t count = result.size(1);
    T* out = result.data_ptr<T>();
    const T* end = out + count;
    for (int64_t row = std::max<int64_t>(-highest, 0); out != end; ++row) {
      const int64_t first = std::max<int64_t>(row + lowest, 0);
      const int64_t length = std::min(highest, columns - 1 - row) + row + 1 - first;
      for (int64_t i = 0; i < length; ++i) {
        out[i] = static_cast<T>(row);
        out[count + i] = static_cast<T>(first + i);
      }
      out += length;
    }
  });
}

void keep_band_(const TensorBase& self, const TensorBase& source, int64_t lowest, int64_t highest) {
  const Band band = {self.size(-2), self.size(-1), self.element_size(), lowest, highest};
  char* out = self.impl().data();
  char* in = source.defined() ? source.impl().data() : out;
  const int64_t total = self.numel() * band.width;
  const int64_t matrix_bytes = band.rows * band.row_bytes();
  constexpr int64_t kShortRow = 256;
  if (self.is_contiguous() && band.row_bytes() <= kShortRow && matrix_bytes <= kBlockBytes &&
      total > kBlockBytes) {
    constexpr int64_t kLeastPeriod = 1024;
    return keep_by_pattern(band, out, in, total, ceil_div(kLeastPeriod, matrix_bytes));
  }
  // A dimension of size 1 may have any stride.
  const int64_t column_stride = (band.columns > 1 ? self.stride(-1) : 1) * band.width;
  const int64_t row_stride = (band.rows > 1 ? self.stride(-2) : 0) * band.width;
  const auto keep_rows = [&](int64_t first, int64_t last) {
    for (int64_t matrix = first / band.rows; matrix * band.rows < last; ++matrix) {
      const int64_t offset = matrix_offset(self.impl(), matrix);
      const int64_t top = matrix * band.rows;
      band.keep_rows({out + offset, column_stride, row_stride}, in + offset,
                     std::max<int64_t>(first - top, 0), std::min(last - top, band.rows));
    }
  };
  parallel_for(0, self.numel() / band.columns, grain_for(band.columns), keep_rows);
}

}  // namespace tensel::cpu
