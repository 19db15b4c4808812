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

  /// Writes rows [first, last) of a batch. `in` may be `out`.
  void keep_rows(char* out, const char* in, int64_t first, int64_t last) const {
    int64_t row = first % rows;
    for (int64_t start = first * row_bytes(); first < last; ++first, start += row_bytes()) {
      const int64_t begin = std::clamp<int64_t>(row + lowest, 0, columns) * width;
      const int64_t end =
          std::max(begin, std::clamp<int64_t>(row + highest + 1, 0, columns) * width);
      if (begin > 0) std::memset(out + start, 0, begin);
      if (in != out) std::memcpy(out + start + begin, in + start + begin, end - begin);
      if (end < row_bytes()) std::memset(out + start + end, 0, row_bytes() - end);
      if (++row == rows) row = 0;
    }
  }
};

/// For many small matrices: works on a pattern of bits once, and applies that to the batch.
void keep_by_pattern(const Band& band, char* out, const char* in, int64_t total, int64_t matrices) {
  alignas(kAlignment) char pattern[kBlockBytes];
  const int64_t period = matrices * band.rows * band.row_bytes();
  std::memset(pattern, -1, period);
  band.keep_rows(pattern, pattern, 0, matrices * band.rows);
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
  const char* in = source.defined() ? source.impl().data() : out;
  const int64_t total = self.numel() * band.width;
  const int64_t matrix_bytes = band.rows * band.row_bytes();
  if (matrix_bytes <= kBlockBytes && total > kBlockBytes) {
    constexpr int64_t kLeastPeriod = 1024;
    return keep_by_pattern(band, out, in, total, ceil_div(kLeastPeriod, matrix_bytes));
  }
  parallel_for(0, self.numel() / band.columns, grain_for(band.columns),
               [&](int64_t first, int64_t last) { band.keep_rows(out, in, first, last); });
}

}  // namespace tensel::cpu
