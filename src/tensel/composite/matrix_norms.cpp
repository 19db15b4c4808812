#include <cmath>

#include "tensel/core/visit_dtype.h"
#include "tensel/ops/composite/decompositions.h"
#include "tensel/shape/matrices.h"

namespace tensel::composite {
namespace {

/// A view with the two dimensions of `dim` last.
Tensor as_matrices(const Tensor& self, IntList dim, std::optional<ScalarType> dtype) {
  check_matrices("self", self);
  check_dtype(self.dtype(), kFloatingDtypes);
  TENSEL_CHECK(!dtype || promote_types(self.dtype(), *dtype) == *dtype, "dtype ", *dtype,
               " does not hold every value of ", self.dtype());
  TENSEL_CHECK(dim.size() == 2, "dim must list 2 dimensions, not ", dim);
  return self.movedim(dim, {-2, -1});
}

Tensor with_dims_kept(const Tensor& norms, const Tensor& self, IntList dim, bool keepdim) {
  return keepdim ? norms.reshape(reduced_sizes(self.sizes(), wrap_dims(dim, self.dim()), true))
                 : norms;
}

Tensor singular_values_in(const Tensor& matrices, std::optional<ScalarType> dtype) {
  return internal::singular_values(matrices.to(dtype.value_or(matrices.dtype())));
}

}  // namespace

Tensor linalg_matrix_norm(const Tensor& self, const Scalar& ord, IntList dim, bool keepdim,
                          std::optional<ScalarType> dtype) {
  const Tensor matrices = as_matrices(self, dim, dtype);
  const double order = std::abs(ord.toDouble());
  TENSEL_CHECK(order == 1 || order == 2 || std::isinf(order),
               "ord must be 1, 2, infinity or the negative of one, not ", ord);
  const Tensor candidates =
      order == 2 ? singular_values_in(matrices, dtype)
                 : tensel::linalg_vector_norm(matrices, 1, order == 1 ? -2 : -1, false, dtype);
  if (ord.toDouble() < 0) return with_dims_kept(candidates.amin(-1), self, dim, keepdim);
  return with_dims_kept(candidates.size(-1) == 0 ? candidates.sum(-1) : candidates.amax(-1), self,
                        dim, keepdim);
}

Tensor linalg_matrix_norm(const Tensor& self, std::string_view ord, IntList dim, bool keepdim,
                          std::optional<ScalarType> dtype) {
  const Tensor matrices = as_matrices(self, dim, dtype);
  if (ord == "fro") return tensel::linalg_vector_norm(self, 2, dim, keepdim, dtype);
  TENSEL_CHECK(ord == "nuc", "ord must be fro or nuc, not ", ord);
  return with_dims_kept(singular_values_in(matrices, dtype).sum(-1), self, dim, keepdim);
}

Tensor linalg_norm(const Tensor& self, const std::optional<Scalar>& ord, OptionalIntList dim,
                   bool keepdim, std::optional<ScalarType> dtype) {
  const int64_t count = dim ? (*dim).ssize() : self.dim();
  TENSEL_CHECK(count == 1 || count == 2 || (!dim && !ord),
               "a norm runs over 1 or 2 dimensions, not ", count);
  if (!ord || count == 1)
    return tensel::linalg_vector_norm(self, ord.value_or(2), dim, keepdim, dtype);
  return composite::linalg_matrix_norm(self, *ord, dim ? *dim : IntList{0, 1}, keepdim, dtype);
}

Tensor linalg_norm(const Tensor& self, std::string_view ord, OptionalIntList dim, bool keepdim,
                   std::optional<ScalarType> dtype) {
  TENSEL_CHECK(dim || self.dim() == 2, "without dim, self must be a matrix, not size ",
               self.sizes());
  return composite::linalg_matrix_norm(self, ord, dim ? *dim : IntList{0, 1}, keepdim, dtype);
}

}  // namespace tensel::composite
