#include "tensel/ops/composite/reductions.h"

namespace tensel::composite {
namespace {

/// PyTorch answers for a uint8 tensor in uint8.
Tensor typed_for(const Tensor& self, const Tensor& answer) {
  return self.dtype() == kByte ? answer.view(kByte) : answer;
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
  return self.sizes() == other.sizes() && self.eq(other).all().item<bool>();
}

bool allclose(const Tensor& self, const Tensor& other, double rtol, double atol, bool equal_nan) {
  return self.isclose(other, rtol, atol, equal_nan).all().item<bool>();
}

}  // namespace tensel::composite
