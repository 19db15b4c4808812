#include "tensel/ops/composite/reductions.h"

#include <algorithm>

#include "tensel/core/visit_dtype.h"
#include "tensel/runtime/parallel.h"

namespace tensel::composite {
namespace {

/// PyTorch answers for a uint8 tensor in uint8.
Tensor typed_for(const Tensor& self, const Tensor& answer) {
  return self.dtype() == kByte ? answer.view(kByte) : answer;
}

/// Whether `test` holds for the same parts of `a` and `b`, which have one shape. It tries ever
/// larger parts, so that the cost is in proportion to where the first failure is.
bool holds_from_front(const Tensor& a, const Tensor& b,
                      FunctionRef<bool(const Tensor&, const Tensor&)> test) {
  constexpr int64_t kSmallest = 2048;
  constexpr int64_t kGrowth = 16;
  if (a.numel() <= kSmallest || !a.is_cpu()) return test(a, b);
  int64_t outer = 0;
  for (int64_t d = 1; d < a.dim(); ++d) {
    if (a.size(d) > 1 && (a.size(outer) == 1 || a.stride(d) > a.stride(outer))) outer = d;
  }
  const int64_t cut = ceil_div(a.size(outer), kGrowth);
  return holds_from_front(a.slice(outer, 0, cut), b.slice(outer, 0, cut), test) &&
         test(a.slice(outer, cut), b.slice(outer, cut));
}

/// Reduces with `fold`. A large whole tensor stops at the first part that does not give `identity`.
Tensor decide(const Tensor& self, DimSet dim, bool keepdim, bool identity,
              Tensor (*fold)(const Tensor&, IntList, bool, std::optional<ScalarType>)) {
  // The CPU takes any byte but zero for a true bool, so bytes need no converting.
  const bool has_bytes = self.is_cpu() && (self.dtype() == kByte || self.dtype() == kChar);
  if (has_bytes) return typed_for(self, decide(self.view(kBool), dim, keepdim, identity, fold));
  const DimVector dims = dim.list();
  if (self.numel() < kGrainSize || !self.is_cpu() || dims.ssize() < self.dim()) {
    return typed_for(self, fold(self, dims, keepdim, kBool));
  }
  const bool undecided = holds_from_front(self, self, [&](const Tensor& part, const Tensor&) {
    return fold(part, dims, false, kBool).item<bool>() == identity;
  });
  return tensel::full(DimVector(keepdim ? self.dim() : 0, 1), undecided == identity, kBool);
}

}  // namespace

Tensor all(const Tensor& self) { return all(self, DimSet::all(self.dim()), false); }

Tensor all(const Tensor& self, DimSet dim, bool keepdim) {
  return decide(self, dim, keepdim, true, internal::all_nonzero);
}

Tensor any(const Tensor& self) { return any(self, DimSet::all(self.dim()), false); }

Tensor any(const Tensor& self, DimSet dim, bool keepdim) {
  return decide(self, dim, keepdim, false, internal::any_nonzero);
}

bool equal(const Tensor& self, const Tensor& other) {
  if (self.sizes() != other.sizes()) return false;
  constexpr int64_t kFewElements = 128;
  const auto is_plain = [&](const Tensor& tensor) {
    return tensor.is_cpu() && tensor.is_contiguous() && tensor.dtype() == self.dtype();
  };
  if (self.numel() <= kFewElements && is_plain(self) && is_plain(other)) {
    return visit_dtype(self.dtype(), [&]<class T>() {
      // Any byte but zero is a true bool.
      using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
      const auto* first = static_cast<const Stored*>(self.data_ptr());
      return std::equal(first, first + self.numel(), static_cast<const Stored*>(other.data_ptr()),
                        [](Stored a, Stored b) { return MathType<T>(a) == MathType<T>(b); });
    });
  }
  return holds_from_front(self, other, [](const Tensor& a, const Tensor& b) {
    return internal::all_equal(a, b).item<bool>();
  });
}

bool allclose(const Tensor& self, const Tensor& other, double rtol, double atol, bool equal_nan) {
  const auto close = [&](const Tensor& a, const Tensor& b) {
    return internal::all_close(a, b, rtol, atol, equal_nan).item<bool>();
  };
  return self.sizes() == other.sizes() ? holds_from_front(self, other, close) : close(self, other);
}

}  // namespace tensel::composite
