#include "tensel/composite/tensor_index.h"

#include "tensel/composite/advanced_index.h"
#include "tensel/core/failure.h"
#include "tensel/ops/functions.h"
#include "tensel/ops/kernels/views.h"

namespace tensel {
namespace {

using composite::AdvancedIndex;
using composite::is_mask;
using indexing::TensorIndex;
using Subscript = ArrayRef<TensorIndex>;

/// The dimensions that the first ellipsis stands for. Refuses a subscript that asks for too many.
int64_t spare_dims(const Tensor& self, Subscript indices) {
  int64_t spare = self.dim();
  for (const TensorIndex& index : indices) {
    if (index.is_tensor()) {
      spare -= is_mask(index.tensor()) ? index.tensor().dim() : 1;
    } else {
      spare -= static_cast<int>(index.is_integer() || index.is_slice());
    }
  }
  TENSEL_CHECK_INDEX(spare >= 0, "too many indices for size ", self.sizes());
  return spare;
}

/// The view that the integers, slices and Nones give. The rest go to `advanced`.
Tensor apply_basic(const Tensor& self, Subscript indices, AdvancedIndex& advanced) {
  int64_t spare = spare_dims(self, indices);
  Tensor result = alias_of(self);
  TensorImpl& view = result.impl();
  int64_t dim = 0;
  for (const TensorIndex& index : indices) {
    const Tensor& tensor = index.tensor();
    if (index.is_slice()) {
      const indexing::Slice& slice = index.slice();
      shape::slice_geometry(view, dim++, slice.start(), slice.stop(), slice.step());
    } else if (index.is_integer()) {
      shape::select_geometry(view, dim, index.integer());
    } else if (index.is_ellipsis()) {
      dim += std::exchange(spare, 0);
    } else if (index.is_none()) {
      shape::unsqueeze_geometry(view, dim++);
    } else if (index.is_boolean() || (tensor.dim() == 0 && is_mask(tensor))) {
      const bool keeps = index.is_boolean() ? index.boolean() : tensor.item<bool>();
      shape::unsqueeze_geometry(view, dim);
      dim += advanced.add(dim, zeros({keeps ? 1 : 0}, kLong));
    } else if (tensor.dim() == 0 && !tensor.is_floating_point()) {
      shape::select_geometry(view, dim, tensor.item<int64_t>());
    } else {
      dim += advanced.add(dim, tensor);
    }
  }
  view.refresh();
  return result;
}

/// As in NumPy, an assigned value may have extra leading dimensions of size 1.
Tensor without_leading_ones(const Tensor& value) {
  size_t ones = 0;
  while (ones < value.sizes().size() && value.sizes()[ones] == 1) ++ones;
  return ones == 0 ? value : value.view(value.sizes().slice(ones));
}

void assign(const Tensor& view, const AdvancedIndex& advanced, const Tensor& value) {
  if (advanced.empty()) {
    view.copy_(value.dim() > view.dim() ? without_leading_ones(value) : value);
  } else {
    advanced.write(view, without_leading_ones(value), false);
  }
}

void assign(const Tensor& view, const AdvancedIndex& advanced, const Scalar& value) {
  if (advanced.empty()) {
    view.fill_(value);
  } else {
    advanced.write(view, scalar_tensor(value, view.options()), false);
  }
}

template <class Value>
Tensor& assign_at(const Tensor& self, Subscript indices, const Value& value) try {
  AdvancedIndex advanced;
  assign(apply_basic(self, indices, advanced), advanced, value);
  return const_cast<Tensor&>(self);
} catch (...) {
  detail::rethrow_showing("index_put_", "self ", self);
}

}  // namespace

Tensor Tensor::operator[](const Tensor& index) const try {
  TENSEL_CHECK_INDEX(index.dim() == 0 && isIntegralType(index.dtype(), false),
                     "[] takes a 0-dim integer tensor, not size ", index.sizes(), " of ",
                     index.dtype(), "; index() takes the rest");
  return select(0, index.item<int64_t>());
} catch (...) {
  detail::rethrow_showing("select", "self index ", *this, index);
}

Tensor Tensor::index(Subscript indices) const try {
  AdvancedIndex advanced;
  Tensor view = apply_basic(*this, indices, advanced);
  if (advanced.empty()) return view;
  return advanced.read(view);
} catch (...) {
  detail::rethrow_showing("index", "self ", *this);
}

Tensor Tensor::index(std::initializer_list<TensorIndex> indices) const {
  return index(Subscript(indices));
}

Tensor& Tensor::index_put_(Subscript indices, const Tensor& value) const {
  return assign_at(*this, indices, value);
}

Tensor& Tensor::index_put_(Subscript indices, const Scalar& value) const {
  return assign_at(*this, indices, value);
}

Tensor& Tensor::index_put_(std::initializer_list<TensorIndex> indices, const Tensor& value) const {
  return assign_at(*this, Subscript(indices), value);
}

Tensor& Tensor::index_put_(std::initializer_list<TensorIndex> indices, const Scalar& value) const {
  return assign_at(*this, Subscript(indices), value);
}

}  // namespace tensel
