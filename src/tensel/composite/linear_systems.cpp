#include "tensel/ops/composite/linear_systems.h"

#include "tensel/shape/matrices.h"

namespace tensel::composite {

Tensor linalg_solve(const Tensor& A, const Tensor& B, bool left) {
  return internal::solution(A, B, left);
}

Tensor linalg_inv(const Tensor& A) { return internal::inversion(A); }

Tensor linalg_cholesky(const Tensor& self, bool upper) {
  return internal::cholesky_factor(self, upper);
}

Tensor det(const Tensor& self) { return tensel::linalg_det(self); }

std::tuple<Tensor, Tensor> slogdet(const Tensor& self) { return tensel::linalg_slogdet(self); }

Tensor logdet(const Tensor& self) {
  const auto [sign, logarithm] = tensel::linalg_slogdet(self);
  return logarithm.add_(sign.log_());
}

Tensor linalg_matrix_power(const Tensor& self, int64_t n) {
  check_square("self", self);
  if (n == 0) {
    Tensor identity = self.new_zeros(self.sizes());
    identity.diagonal(0, -2, -1).fill_(1);
    return identity;
  }
  if (n == 1) return self.clone(MemoryFormat::Contiguous);
  Tensor square = n < 0 ? internal::inversion(self) : self;
  Tensor power;
  for (uint64_t bits = n < 0 ? -static_cast<uint64_t>(n) : static_cast<uint64_t>(n);; bits /= 2) {
    if (bits % 2 == 1) power = power.defined() ? power.matmul(square) : square;
    if (bits == 1) return power;
    square = square.matmul(square);
  }
}

}  // namespace tensel::composite
