#include "tensel/ops/composite/reductions.h"

namespace tensel::composite {
namespace {

/// PyTorch answers for a uint8 tensor in uint8.
Tensor typed_for(const Tensor& self, const Tensor& answer) {
  return self.dtype() == kByte ? answer.view(kByte) : answer;
}

/// Compares ever larger parts, so that the cost is in proportion to where the first difference is.
bool equal_from_front(const Tensor& a, const Tensor& b) {
  constexpr int64_t kSmallest = 2048;
  constexpr int64_t kGrowth = 8;
  if (a.numel() <= kSmallest || !a.is_cpu()) return internal::all_equal(a, b).item<bool>();
  int64_t outer = 0;
  for (int64_t d = 1; d < a.dim(); ++d) {
    if (a.size(d) > 1 && (a.size(outer) == 1 || a.stride(d) > a.stride(outer))) outer = d;
  }
  const int64_t cut = ceil_div(a.size(outer), kGrowth);
  return equal_from_front(a.slice(outer, 0, cut), b.slice(outer, 0, cut)) &&
         internal::all_equal(a.slice(outer, cut), b.slice(outer, cut)).item<bool>();
}

}  // namespace

Tensor all(const Tensor& self) { return all(self, DimSet::all(self.dim()), false); }

Tensor all(const Tensor& self, DimSet dim, bool keepdim) {
  return typed_for(self, internal::all_nonzero(self, dim.list(), keepdim, kBool));
}

Tensor any(const Tensor& self) { return any(self, DimSet::all(self.dim()), false); }

Tensor any(const Tensor& self, DimSet dim, bool keepdim) {
  return typed_for(self, internal::any_nonzero(self, dim.list(), keepdim, kBool));
}

bool equal(const Tensor& self, const Tensor& other) {
  return self.sizes() == other.sizes() && equal_from_front(self, other);
}

bool allclose(const Tensor& self, const Tensor& other, double rtol, double atol, bool equal_nan) {
  return self.isclose(other, rtol, atol, equal_nan).all().item<bool>();
}

}  // namespace tensel::composite
