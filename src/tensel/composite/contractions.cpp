#include "tensel/ops/composite/contractions.h"

#include <cmath>

#include "tensel/composite/operators.h"
#include "tensel/shape/matrices.h"
#include "tensel/shape/promotion.h"

namespace tensel::composite {
namespace {

/// The tensor as a matrix whose columns run over `summed`. Appends the other sizes to `kept_sizes`.
Tensor rows_to_contract(const Tensor& tensor, IntList summed, DimVector& kept_sizes) {
  const DimSet set = wrap_dims(summed, tensor.dim());
  DimVector order = DimSet{DimSet::all(tensor.dim()).bits & ~set.bits}.list();
  int64_t rows = 1;
  int64_t columns = 1;
  for (const int64_t dim : order) {
    kept_sizes.push_back(tensor.size(dim));
    rows *= tensor.size(dim);
  }
  for (const int64_t dim : summed) columns *= tensor.size(dim);
  order.append(summed);
  return tensor.permute(order).reshape({rows, columns});
}

/// The Taylor polynomial of exp, of degree 4 * `blocks`, in 2 + `blocks` products (Paterson and
/// Stockmeyer).
Tensor taylor_exp(const Tensor& x, int blocks) {
  const auto coefficient = [](int degree) { return 1 / std::tgamma(degree + 1); };
  const Tensor square = x.matmul(x);
  const Tensor cube = square.matmul(x);
  const Tensor fourth = square.matmul(square);
  Tensor sum = fourth * coefficient(4 * blocks);
  for (int degree = 4 * (blocks - 1);; degree -= 4) {
    sum.add_(cube, coefficient(degree + 3)).add_(square, coefficient(degree + 2));
    sum.add_(x, coefficient(degree + 1)).diagonal(0, -2, -1).add_(coefficient(degree));
    if (degree == 0) return sum;
    sum = sum.matmul(fourth);
  }
}

}  // namespace

Tensor outer(const Tensor& self, const Tensor& vec2) { return self.unsqueeze(1) * vec2; }

Tensor addr(const Tensor& self, const Tensor& vec1, const Tensor& vec2, const Scalar& beta,
            const Scalar& alpha) {
  return internal::add_scaled_product(self.expand({vec1.size(0), vec2.size(0)}), vec1.unsqueeze(1),
                                      vec2, beta, alpha);
}

Tensor inner(const Tensor& self, const Tensor& other) {
  if (self.dim() == 0 || other.dim() == 0) return self * other;
  TENSEL_CHECK(self.size(-1) == other.size(-1), "the last dimensions of sizes ", self.sizes(),
               " and ", other.sizes(), " differ");
  if (other.dim() <= 2) return self.matmul(other.t());
  return tensel::tensordot(self, other, -1, -1);
}

Tensor tensordot(const Tensor& self, const Tensor& other, IntList dims_self, IntList dims_other) {
  Tensor left = self;
  Tensor right = other;
  for (size_t i = 0; i < dims_self.size(); ++i) {
    const int64_t left_size = self.size(dims_self[i]);
    const int64_t right_size = other.size(dims_other[i]);
    if (left_size == right_size) continue;
    TENSEL_CHECK(left_size == 1 || right_size == 1, "dimension ", dims_self[i], " of size ",
                 self.sizes(), " does not match dimension ", dims_other[i], " of size ",
                 other.sizes());
    if (right_size == 1) left = left.sum(dims_self[i], true, left.dtype());
    if (left_size == 1) right = right.sum(dims_other[i], true, right.dtype());
  }
  DimVector sizes;
  left = rows_to_contract(left, dims_self, sizes);
  right = rows_to_contract(right, dims_other, sizes);
  return left.mm(right.t()).view(sizes);
}

Tensor kron(const Tensor& self, const Tensor& other) {
  // Each dimension of the result is one of self's and then one of other's. Leaving out those of
  // size 1 keeps the rank within bounds.
  const int64_t rank = std::max(self.dim(), other.dim());
  DimVector sizes;
  DimVector left;
  DimVector right;
  for (int64_t d = -rank; d < 0; ++d) {
    const int64_t blocks = -d <= self.dim() ? self.size(d) : 1;
    const int64_t within = -d <= other.dim() ? other.size(d) : 1;
    sizes.push_back(checked_mul(blocks, within));
    for (const bool of_self : {true, false}) {
      if ((of_self ? blocks : within) == 1) continue;
      left.push_back(of_self ? blocks : 1);
      right.push_back(of_self ? 1 : within);
    }
  }
  Tensor result = self.new_empty(sizes, promote_types(self.dtype(), other.dtype()));
  if (result.numel() == 0) return result;
  tensel::mul_out(result.view(broadcast_shapes(left, right)), self.view(left), other.view(right));
  return result;
}

Tensor cross(const Tensor& self, const Tensor& other, std::optional<int64_t> dim) {
  for (int64_t d = 0; !dim && d < self.dim(); ++d) {
    if (self.size(d) == 3) dim = d;
  }
  TENSEL_CHECK(dim, "size ", self.sizes(), " has no dimension of size 3");
  return tensel::linalg_cross(self, other, *dim);
}

/// Halves each matrix until the polynomial is exact to rounding, then squares as often.
Tensor linalg_matrix_exp(const Tensor& self) {
  check_square("self", self);
  if (self.numel() == 0 || self.size(-1) == 1) return self.exp();
  const Tensor x = self.to(math_dtype(self.dtype()));
  const int blocks = x.dtype() == kDouble ? 4 : 3;
  const double safe_norm = x.dtype() == kDouble ? 0.78 : 1.46;
  const Tensor norms = x.norm(1, -2, true).amax(-1, true);
  if (norms.max().item<double>() <= safe_norm) return taylor_exp(x, blocks).to(self.dtype());

  // A matrix that is not finite is left alone, and becomes NaN.
  const Tensor halvings = (norms / safe_norm).log2_().ceil_().nan_to_num_(0, 0, 0).clamp_min_(0);
  const auto fewest = halvings.min().item<int64_t>();
  const auto most = halvings.max().item<int64_t>();
  Tensor power = taylor_exp(x * (-halvings).exp2_(), blocks);
  for (int64_t done = 0; done < most; ++done) {
    const Tensor square = power.matmul(power);
    power = done < fewest ? square : tensel::where(halvings > done, square, power);
  }
  return power.to(self.dtype());
}

}  // namespace tensel::composite
