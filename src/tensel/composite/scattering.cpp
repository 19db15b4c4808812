#include "tensel/ops/composite/scattering.h"

#include <cmath>
#include <limits>

#include "tensel/composite/advanced_index.h"
#include "tensel/dispatch/arguments.h"
#include "tensel/ops/composite/indexing.h"
#include "tensel/ops/kernels/scattering.h"
#include "tensel/shape/broadcast.h"
#include "tensel/shape/indexing.h"

namespace tensel::composite {
namespace {

/// A 0-dim tensor as a vector of one element.
Tensor lifted(const Tensor& tensor) { return tensor.dim() == 0 ? tensor.view({1}) : tensor; }

/// `input`, or a copy if writing to `target` might change it.
Tensor apart(const Tensor& input, const Tensor& target) {
  return may_overlap(input.impl(), target.impl()) ? input.clone() : input;
}

/// What `write` makes of a contiguous copy of `self`.
template <class Write>
Tensor on_copy(const Tensor& self, const Write& write) {
  Tensor result = dispatch::clone(self, self.dtype(), self.device(), MemoryFormat::Contiguous);
  write(result);
  return result;
}

/// Whether copying `self` out and back is quicker than finding positions among its strides.
bool is_small_and_strided(const Tensor& self) {
  constexpr int64_t kFewElements = 1024;
  return !self.is_contiguous() && self.numel() <= kFewElements && self.is_cpu();
}

/// Here alone a 0-dim `values` stands for a number.
void scatter_values(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& values,
                    Combine combine, bool is_new = false) try {
  internal::scatter_elements_(lifted(self), dim, lifted(index), values, combine, is_new);
} catch (const IndexError& error) {
  TENSEL_FAIL(error.msg());  // PyTorch's class for a bad index here is the plain one.
}

Tensor scattered(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& values,
                 Combine combine) {
  return on_copy(
      self, [&](const Tensor& copy) { scatter_values(copy, dim, index, values, combine, true); });
}

void scatter_slices(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& values,
                    Combine combine, bool wraps) {
  internal::scatter_slices_(lifted(self), dim, apart(lifted(index), self), values, combine, wraps);
}

Tensor number_for(const Tensor& self, const Scalar& value) {
  return tensel::scalar_tensor(value, self.options());
}

Combine parse_legacy_reduction(std::string_view reduce) {
  TENSEL_CHECK(reduce == "add" || reduce == "multiply", "reduce must be add or multiply, not ",
               reduce);
  return reduce == "add" ? kAdd : kMultiply;
}

Combine parse_reduction(std::string_view reduce) {
  if (reduce == "sum" || reduce == "mean") return kAdd;
  if (reduce == "prod") return kMultiply;
  if (reduce == "amax" || reduce == "max") return kMaximum;
  TENSEL_CHECK(reduce == "amin" || reduce == "min",
               "reduce must be sum, prod, mean, amax or amin, not ", reduce);
  return kMinimum;
}

Scalar identity_of(Combine combine, ScalarType dtype) {
  if (combine == kAdd || combine == kMultiply) return combine == kAdd ? 0 : 1;
  return visit_dtype(dtype, [&]<class T>() -> Scalar {
    if constexpr (std::is_integral_v<T>) {
      return combine == kMaximum ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
    } else {
      return combine == kMaximum ? -HUGE_VAL : HUGE_VAL;
    }
  });
}

/// Divides each sum that a scatter left in `self` by the number of its terms.
void divide_by_counts(const Tensor& self, int64_t dim, Tensor index, bool include_self) {
  DimVector sizes(self.sizes());
  // An index that is expanded across a dimension has the same counts all along it.
  for (int64_t d = 0; d < self.dim(); ++d) {
    if (d == dim || index.stride(d) != 0 || index.size(d) != sizes[d]) continue;
    index = index.narrow(d, 0, 1);
    sizes[d] = 1;
  }
  const TensorOptions options = self.options().dtype(index.size(dim) < INT32_MAX ? kInt : kLong);
  const Tensor counts = tensel::full(sizes, include_self ? 1 : 0, options);
  scatter_values(counts, dim, index, number_for(counts, 1), kAdd);
  counts.clamp_min_(1);
  if (!self.is_floating_point()) {
    self.floor_divide_(counts);
  } else {
    self.div_(counts.to(math_dtype(self.dtype())));
  }
}

void check_vector_index(const Tensor& index) {
  TENSEL_CHECK_INDEX(index.dim() <= 1, "index must be a vector, not size ", index.sizes());
}

/// Whether `source` has a slice of `self` along `dim` for each index.
bool has_slices(const Tensor& source, const Tensor& self, int64_t dim, const Tensor& index) {
  if (self.dim() == 0) return source.dim() == 0 && index.numel() == 1;
  DimVector sizes(self.sizes());
  sizes[dim] = index.numel();
  return source.sizes() == sizes;
}

void check_slices(const Tensor& source, const Tensor& self, int64_t dim, const Tensor& index) {
  TENSEL_CHECK(has_slices(source, self, dim, index), "source of size ", source.sizes(), " must be ",
               index.numel(), " slices along dimension ", dim, " of size ", self.sizes());
}

}  // namespace

void index_put_(const Tensor& self, OptionalTensorList indices, const Tensor& values,
                bool accumulate) {
  AdvancedIndex advanced;
  advanced.add_all(self, indices);
  advanced.write(self, values, accumulate);
}

void scatter_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  scatter_values(self, dim, index, lifted(src), kAssign);
}

void scatter_(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  scatter_values(self, dim, index, number_for(self, value), kAssign);
}

void scatter_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
              std::string_view reduce) {
  scatter_values(self, dim, index, lifted(src), parse_legacy_reduction(reduce));
}

void scatter_(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value,
              std::string_view reduce) {
  scatter_values(self, dim, index, number_for(self, value), parse_legacy_reduction(reduce));
}

void scatter_add_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  scatter_values(self, dim, index, lifted(src), kAdd);
}

void scatter_reduce_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
                     std::string_view reduce, bool include_self) {
  const Combine combine = parse_reduction(reduce);
  const bool averages = reduce == "mean";
  if (averages) check_dtype(self.dtype(), kNumericDtypes);
  // There are several writes: all checks and copies come before the first.
  const Tensor target = lifted(self);
  const Tensor picks = apart(lifted(index), self);
  const Tensor values = apart(lifted(src), self);
  shape::scatter_elements_shape(target, dim, picks, values, combine, false);
  if (!include_self) {
    scatter_values(target, dim, picks, number_for(self, identity_of(combine, self.dtype())),
                   kAssign);
  }
  scatter_values(target, dim, picks, values, combine);
  if (averages && picks.numel() > 0) divide_by_counts(target, dim, picks, include_self);
}

void index_add_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                const Scalar& alpha) {
  check_vector_index(index);
  check_slices(source, self, dim, index);
  const bool scales = alpha.toDouble() != 1;
  scatter_slices(self, dim, index, scales ? source.mul(number_for(source, alpha)) : source, kAdd,
                 false);
}

void index_copy_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source) {
  check_vector_index(index);
  const Tensor slices = lifted(source);
  TENSEL_CHECK_INDEX(
      slices.dim() == std::max<int64_t>(self.dim(), 1) && slices.size(dim) == index.numel(),
      "source of size ", source.sizes(), " must have the rank of size ", self.sizes(), " and ",
      index.numel(), " slices along dimension ", dim);
  check_slices(slices, lifted(self), dim, index);
  scatter_slices(self, dim, index, slices, kAssign, false);
}

void index_fill_(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  TENSEL_CHECK(index.dim() <= 1, "index must be a vector, not size ", index.sizes());
  scatter_slices(self, dim, index, number_for(self, value), kAssign, true);
}

void index_fill_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& value) {
  composite::index_fill_(self, dim, index, value.item());
}

void masked_scatter_(const Tensor& self, const Tensor& mask, const Tensor& source) {
  dispatch::device_of(self, mask, source);
  if (is_small_and_strided(self)) {
    self.copy_(
        on_copy(self, [&](const Tensor& copy) { composite::masked_scatter_(copy, mask, source); }));
    return;
  }
  const bool is_flat = self.is_contiguous();
  const Tensor picked = mask.sizes() == self.sizes() ? mask : mask.expand(self.sizes());
  if (is_flat && self.is_cpu() && source.is_contiguous() && source.dtype() == self.dtype()) {
    internal::decompress_(self, apart(picked, self), apart(source, self));
    return;
  }
  const std::vector<Tensor> coordinates = tensel::where(is_flat ? picked.reshape({-1}) : picked);
  const int64_t count = coordinates[0].numel();
  check_enough_source(count, source);
  AdvancedIndex advanced;
  int64_t dim = 0;
  for (const Tensor& coordinate : coordinates) dim += advanced.add(dim, coordinate);
  advanced.write(is_flat ? self.view({-1}) : self, source.reshape({-1}).narrow(0, 0, count), false);
}

void put_(const Tensor& self, const Tensor& index, const Tensor& source, bool accumulate) {
  dispatch::device_of(self, index, source);
  TENSEL_CHECK_INDEX(source.numel() == index.numel(), "source of size ", source.sizes(),
                     " must have as many elements as index of size ", index.sizes());
  if (is_small_and_strided(self)) {
    self.copy_(on_copy(
        self, [&](const Tensor& copy) { composite::put_(copy, index, source, accumulate); }));
    return;
  }
  AdvancedIndex advanced;
  const Tensor target = advanced.add_flat(self, index);
  advanced.write(target, source.reshape(index.sizes()), accumulate);
}

// Unlike index_put and index_fill, PyTorch's other forms that return a copy make it contiguous.

Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  return scattered(self, dim, index, lifted(src), kAssign);
}

Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  return scattered(self, dim, index, number_for(self, value), kAssign);
}

Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
               std::string_view reduce) {
  return scattered(self, dim, index, lifted(src), parse_legacy_reduction(reduce));
}

Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value,
               std::string_view reduce) {
  return scattered(self, dim, index, number_for(self, value), parse_legacy_reduction(reduce));
}

Tensor scatter_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  return scattered(self, dim, index, lifted(src), kAdd);
}

Tensor scatter_reduce(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
                      std::string_view reduce, bool include_self) {
  return on_copy(self, [&](const Tensor& copy) {
    composite::scatter_reduce_(copy, dim, index, src, reduce, include_self);
  });
}

Tensor index_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                 const Scalar& alpha) {
  return on_copy(
      self, [&](const Tensor& copy) { composite::index_add_(copy, dim, index, source, alpha); });
}

Tensor index_copy(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source) {
  return on_copy(self,
                 [&](const Tensor& copy) { composite::index_copy_(copy, dim, index, source); });
}

Tensor masked_scatter(const Tensor& self, const Tensor& mask, const Tensor& source) {
  return on_copy(self.expand(broadcast_shapes(self.sizes(), mask.sizes())),
                 [&](const Tensor& copy) { composite::masked_scatter_(copy, mask, source); });
}

Tensor one_hot(const Tensor& self, int64_t num_classes) {
  TENSEL_CHECK(self.dtype() == kLong, "the classes must be int64, not ", self.dtype());
  if (num_classes == -1) {
    TENSEL_CHECK(self.numel() > 0, "num_classes cannot be inferred from an empty tensor");
    num_classes = checked_add(std::max<int64_t>(self.max().item<int64_t>(), 0), 1);
  }
  TENSEL_CHECK(num_classes > 0, "num_classes must be positive or -1, not ", num_classes);
  DimVector sizes(self.sizes());
  sizes.push_back(num_classes);
  Tensor result = tensel::zeros(sizes, self.options());
  composite::scatter_(result, self.dim(), self.unsqueeze(-1), 1);
  return result;
}

}  // namespace tensel::composite
