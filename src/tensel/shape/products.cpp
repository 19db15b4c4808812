#include "tensel/ops/kernels/products.h"

#include "tensel/shape/broadcast.h"

namespace tensel::shape {
namespace {

void check_ranks(const TensorBase& a, int64_t a_rank, const TensorBase& b, int64_t b_rank) {
  TENSEL_CHECK(a.dim() == a_rank && b.dim() == b_rank, "expected factors of ", a_rank, " and ",
               b_rank, " dimensions, not sizes ", a.sizes(), " and ", b.sizes());
}

void check_depths(IntList a, IntList b, int64_t b_depth) {
  TENSEL_CHECK(a[a.size() - 1] == b_depth, "sizes ", a, " and ", b,
               " cannot be multiplied: ", a[a.size() - 1], " against ", b_depth);
}

Spec with_addend(Spec spec, const TensorBase& addend, const char* name) {
  TENSEL_CHECK(broadcasts_to(addend.sizes(), spec.sizes), name, " of size ", addend.sizes(),
               " does not broadcast to the product's size ", IntList(spec.sizes));
  return spec;
}

}  // namespace

Spec matmul_shape(const TensorBase& self, const TensorBase& other) {
  const IntList a = self.sizes();
  const IntList b = other.sizes();
  TENSEL_CHECK(!a.empty() && !b.empty(), "both factors need a dimension, but have sizes ", a,
               " and ", b);
  check_depths(a, b, b[b.size() > 1 ? b.size() - 2 : 0]);
  Spec spec({}, self.dtype());
  if (a.size() > 2) spec.sizes.append(a.slice(0, a.size() - 2));
  if (b.size() > 2) broadcast_with(spec.sizes, b.slice(0, b.size() - 2));
  if (a.size() > 1) spec.sizes.push_back(a[a.size() - 2]);
  if (b.size() > 1) spec.sizes.push_back(b[b.size() - 1]);
  return spec;
}

Spec dot_shape(const TensorBase& self, const TensorBase& tensor) {
  check_ranks(self, 1, tensor, 1);
  return matmul_shape(self, tensor);
}

Spec mv_shape(const TensorBase& self, const TensorBase& vec) {
  check_ranks(self, 2, vec, 1);
  return matmul_shape(self, vec);
}

Spec mm_shape(const TensorBase& self, const TensorBase& mat2) {
  check_ranks(self, 2, mat2, 2);
  return matmul_shape(self, mat2);
}

Spec bmm_shape(const TensorBase& self, const TensorBase& mat2) {
  check_ranks(self, 3, mat2, 3);
  TENSEL_CHECK(self.size(0) == mat2.size(0), "the batches must be equally long, not sizes ",
               self.sizes(), " and ", mat2.sizes());
  return matmul_shape(self, mat2);
}

Spec addmv_shape(const TensorBase& self, const TensorBase& mat, const TensorBase& vec,
                 const Scalar& /*beta*/, const Scalar& /*alpha*/) {
  return with_addend(mv_shape(mat, vec), self, "self");
}

Spec addmm_shape(const TensorBase& self, const TensorBase& mat1, const TensorBase& mat2,
                 const Scalar& /*beta*/, const Scalar& /*alpha*/) {
  return with_addend(mm_shape(mat1, mat2), self, "self");
}

Spec baddbmm_shape(const TensorBase& self, const TensorBase& batch1, const TensorBase& batch2,
                   const Scalar& /*beta*/, const Scalar& /*alpha*/) {
  return with_addend(bmm_shape(batch1, batch2), self, "self");
}

Spec linear_shape(const TensorBase& input, const TensorBase& weight, const TensorBase& bias) {
  const IntList a = input.sizes();
  const IntList b = weight.sizes();
  TENSEL_CHECK(!a.empty() && (b.size() == 1 || b.size() == 2),
               "input needs a dimension and weight one or two, but they have sizes ", a, " and ",
               b);
  check_depths(a, b, b[b.size() - 1]);
  Spec spec(a.slice(0, a.size() - 1), input.dtype());
  if (b.size() == 2) spec.sizes.push_back(b[0]);
  return bias.defined() ? with_addend(spec, bias, "bias") : spec;
}

}  // namespace tensel::shape
