#include "tensel/ops/composite/searching.h"

#include "tensel/core/visit_dtype.h"
#include "tensel/shape/promotion.h"

namespace tensel::composite {
namespace {

/// `tensor` rounded to `dtype`, in the dtype of at least 32 bits that it is searched in.
Tensor searchable(const Tensor& tensor, ScalarType dtype) {
  if (element_size(dtype) >= 4) return tensor.dtype() == dtype ? tensor : tensor.to(dtype);
  return is_floating(dtype) ? tensor.to(dtype).to(kFloat) : tensor.to(kInt);
}

/// A number as a tensor to look for in `sequence`, without wrapping it to a narrower integer.
Tensor as_value(const Scalar& number, const Tensor& sequence) {
  return sequence.new_full({}, number, int_to_long(result_type(sequence, number)));
}

Tensor search(const Tensor& sequence, const Tensor& values, bool out_int32, bool right) {
  ScalarType dtype = result_type(sequence, values);
  check_dtype(dtype, kNumericDtypes);
  if (values.dim() == 0 && !is_floating(dtype)) dtype = promote_types(dtype, values.dtype());
  return internal::insertion_points(searchable(sequence, dtype), searchable(values, dtype), right,
                                    out_int32 ? kInt : kLong);
}

}  // namespace

Tensor searchsorted(const Tensor& sorted_sequence, const Tensor& self, bool out_int32, bool right,
                    std::optional<std::string_view> side, const Tensor& sorter) {
  if (side) {
    TENSEL_CHECK(side == "left" || side == "right", "side must be left or right, not ", *side);
    TENSEL_CHECK(side == "right" || !right, "side is left, but right is true");
    right = side == "right";
  }
  if (!sorter.defined()) return search(sorted_sequence, self, out_int32, right);
  TENSEL_CHECK(sorter.dtype() == kLong, "sorter must be int64, not ", sorter.dtype());
  TENSEL_CHECK(sorter.sizes() == sorted_sequence.sizes(), "sorter has size ", sorter.sizes(),
               ", but sorted_sequence has size ", sorted_sequence.sizes());
  return search(sorted_sequence.gather(-1, sorter), self, out_int32, right);
}

Tensor searchsorted(const Tensor& sorted_sequence, const Scalar& self, bool out_int32, bool right,
                    std::optional<std::string_view> side, const Tensor& sorter) {
  return composite::searchsorted(sorted_sequence, as_value(self, sorted_sequence), out_int32, right,
                                 side, sorter);
}

Tensor bucketize(const Tensor& self, const Tensor& boundaries, bool out_int32, bool right) {
  TENSEL_CHECK(boundaries.dim() == 1, "boundaries must be a vector, but has size ",
               boundaries.sizes());
  return search(boundaries, self, out_int32, right);
}

Tensor bucketize(const Scalar& self, const Tensor& boundaries, bool out_int32, bool right) {
  return composite::bucketize(as_value(self, boundaries), boundaries, out_int32, right);
}

}  // namespace tensel::composite
