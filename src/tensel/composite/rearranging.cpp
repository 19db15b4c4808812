#include "tensel/ops/composite/rearranging.h"

#include <algorithm>

#include "tensel/composite/windows.h"
#include "tensel/core/visit_dtype.h"
#include "tensel/shape/border.h"

namespace tensel::composite {
namespace {

/// Keeps the diagonals from `lowest` to `highest`, taking them from `source` if there is one.
void keep_band(const Tensor& self, const std::optional<Tensor>& source, int64_t lowest,
               int64_t highest) {
  lowest = std::clamp(lowest, -self.size(-2), self.size(-1));
  highest = std::clamp(highest, -self.size(-2), self.size(-1));
  // The CPU follows any strides, which pays unless there are many small matrices.
  constexpr int64_t kSmall = 256;
  const bool follows_strides =
      self.is_cpu() && (self.numel() <= kSmall || self.size(-2) * self.size(-1) > kSmall);
  if (self.is_contiguous() || (follows_strides && self.stride(-1) <= self.stride(-2))) {
    internal::keep_band_(self, source, lowest, highest);
  } else if (const Tensor transposed = self.mT(); follows_strides || transposed.is_contiguous()) {
    internal::keep_band_(transposed, std::nullopt, -highest, -lowest);
  } else {
    self.copy_(internal::keep_band_(self.contiguous(), std::nullopt, lowest, highest));
  }
}

Tensor band(const Tensor& self, int64_t lowest, int64_t highest) {
  if (!self.is_contiguous()) {
    Tensor result = self.contiguous();
    keep_band(result, std::nullopt, lowest, highest);
    return result;
  }
  Tensor result = allocate(self.sizes(), self.dtype(), self.device());
  keep_band(result, self, lowest, highest);
  return result;
}

Tensor band_indices(int64_t rows, int64_t columns, int64_t lowest, int64_t highest,
                    TensorOptions options) {
  TENSEL_CHECK(rows >= 0 && columns >= 0, "row and col must not be negative, but are ", rows,
               " and ", columns);
  options = options.or_else(kLong);
  check_dtype(options.dtype(), DtypeSet::of(kInt, kLong));
  Scalar(std::max(rows, columns) - 1).check_fits(options.dtype());
  return internal::band_coordinates(rows, columns, std::clamp(lowest, -rows, columns),
                                    std::clamp(highest, -rows, columns), options.dtype())
      .to(options);
}

}  // namespace

Tensor fliplr(const Tensor& self) { return self.flip({1}); }

Tensor flipud(const Tensor& self) { return self.flip({0}); }

Tensor rot90(const Tensor& self, int64_t k, IntList dims) {
  wrap_dims(dims, self.dim());
  const int64_t turns = k & 3;
  if (turns == 0) return self.clone(MemoryFormat::Contiguous);
  if (turns == 2) return self.flip(dims);
  return self.flip(dims[turns == 1 ? 1 : 0]).transpose_(dims[0], dims[1]);
}

Tensor roll(const Tensor& self, IntList shifts, IntList dims) {
  if (dims.empty() && shifts.size() == 1) {
    Tensor result = composite::roll(self.reshape({-1}), shifts, {0});
    result.impl().set_contiguous(self.sizes());
    return result;
  }
  TENSEL_CHECK(!shifts.empty() && shifts.size() == dims.size(), "shifts ", shifts,
               " must have one entry for each of dims ", dims);
  if (self.numel() == 0) return self.clone();
  DimVector totals(self.dim(), 0);
  for (size_t i = 0; i < dims.size(); ++i) {
    const int64_t size = self.size(dims[i]);
    int64_t& total = totals[wrap_dim(dims[i], self.dim())];
    const int64_t shift = shifts[i] % size;
    total += shift > 0 ? shift - size : shift;
    if (total < 0) total += size;
  }
  Tensor result = allocate_in(suggested_format(self), self.sizes(), self.dtype(), self.device());
  if (dims.size() == 1 && self.is_cpu() && self.dim() > 1 && self.numel() > 1024 &&
      dims_by_stride(self.strides())[0] != dims_by_stride(result.strides())[0]) {
    // Copies are quicker than a shift at changing the order in memory.
    const int64_t dim = wrap_dim(dims[0], self.dim());
    const int64_t cut = self.size(dim) - totals[dim];
    result.slice(dim, totals[dim]).copy_(self.slice(dim, 0, cut));
    result.slice(dim, 0, totals[dim]).copy_(self.slice(dim, cut));
    return result;
  }
  internal::shift_into_(result, self, totals, kCircular, 0);
  return result;
}

Tensor tril(const Tensor& self, int64_t diagonal) { return band(self, INT64_MIN, diagonal); }

void tril_(const Tensor& self, int64_t diagonal) {
  keep_band(self, std::nullopt, INT64_MIN, diagonal);
}

Tensor triu(const Tensor& self, int64_t diagonal) { return band(self, diagonal, INT64_MAX); }

void triu_(const Tensor& self, int64_t diagonal) {
  keep_band(self, std::nullopt, diagonal, INT64_MAX);
}

Tensor tril_indices(int64_t row, int64_t col, int64_t offset, TensorOptions options) {
  return band_indices(row, col, INT64_MIN, offset, options);
}

Tensor triu_indices(int64_t row, int64_t col, int64_t offset, TensorOptions options) {
  return band_indices(row, col, offset, INT64_MAX, options);
}

}  // namespace tensel::composite
