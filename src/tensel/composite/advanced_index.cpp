#include "tensel/composite/advanced_index.h"

#include <new>

#include "tensel/dispatch/arguments.h"
#include "tensel/ops/composite/indexing.h"
#include "tensel/ops/composite/scattering.h"
#include "tensel/shape/indexing.h"

namespace tensel::composite {

int64_t AdvancedIndex::add(int64_t dim, const Tensor& index) {
  TENSEL_CHECK_INDEX(is_mask(index) || index.dtype() == kLong || index.dtype() == kInt,
                     "an index tensor must be int64, int32, bool or uint8, not ", index.dtype());
  dims_.push_back(dim);
  new (&indices_[dims_.size() - 1]) Tensor(index);
  return is_mask(index) ? index.dim() : 1;
}

void AdvancedIndex::add_all(const Tensor& self, OptionalTensorList indices) {
  int64_t dim = 0;
  for (const std::optional<Tensor>& index : indices) {
    const bool is_given = index && index->defined();
    TENSEL_CHECK_INDEX(!is_given || !is_mask(*index) || index->dim() > 0,
                       "a mask needs at least one dimension");
    dim += is_given ? add(dim, *index) : 1;
    TENSEL_CHECK_INDEX(dim <= self.dim(), "too many indices for size ", self.sizes());
  }
  TENSEL_CHECK_INDEX(!empty(), "expected at least one index tensor");
}

Tensor AdvancedIndex::add_flat(const Tensor& self, const Tensor& positions) {
  if (self.dim() == 1 || self.is_contiguous()) {
    add(0, positions);
    return self.dim() == 1 ? self : self.view({self.numel()});
  }
  // Rounding down leaves a negative or excessive position's mark on the first coordinate alone.
  Tensor view = self.squeeze();
  Tensor rest = positions;
  for (int64_t d = 0; d < view.dim(); ++d) {
    const int64_t inner = product(view.sizes().slice(d + 1));
    const Tensor coordinate = inner == 1 ? rest : rest.floor_divide(inner);
    add(d, coordinate);
    if (inner > 1) rest = rest.sub(coordinate, inner);
  }
  return view;
}

void AdvancedIndex::check(const Tensor& self) const {
  for (int64_t k = 0; k < dims_.ssize(); ++k) {
    const Tensor& index = indices_[k];
    if (!index.is_cpu()) dispatch::device_of(self, index);
    TENSEL_CHECK_INDEX(
        !is_mask(index) || index.sizes() == self.sizes().slice(dims_[k], index.dim()),
        "a mask of size ", index.sizes(), " does not match size ", self.sizes(), " from dimension ",
        dims_[k]);
  }
}

bool AdvancedIndex::is_plain(const Tensor& self) const {
  for (const Tensor& index : indices()) {
    if (index.dtype() != kLong || index.device() != self.device()) return false;
  }
  return true;
}

Tensor AdvancedIndex::make_plain(const Tensor& self, AdvancedIndex& plain) const {
  if (is_one_mask() && indices_[0].dim() > 1 && self.is_contiguous()) {
    plain.add(dims_[0], indices_[0].flatten().nonzero().to(self.device(), kLong).select(1, 0));
    return self.flatten(dims_[0], dims_[0] + indices_[0].dim() - 1);
  }
  for (int64_t k = 0; k < dims_.ssize(); ++k) {
    const Tensor& index = indices_[k];
    if (!is_mask(index)) {
      plain.add(dims_[k], index.to(self.device(), kLong));
      continue;
    }
    const Tensor coordinates = index.nonzero().to(self.device(), kLong);
    for (int64_t d = 0; d < index.dim(); ++d) plain.add(dims_[k] + d, coordinates.select(1, d));
  }
  return self;
}

Tensor AdvancedIndex::read(const Tensor& self) const {
  if (is_plain(self)) return internal::gather_slices(self, dims_, indices(), true);
  check(self);
  if (is_one_mask() && indices_[0].dim() == self.dim()) {
    return internal::compress(self, indices_[0].to(self.device(), kBool));
  }
  AdvancedIndex plain;
  return plain.read(make_plain(self, plain));
}

void AdvancedIndex::write(const Tensor& self, const Tensor& values, bool accumulate) const {
  if (values.dim() == 0 && values.device() != self.device()) {
    return write(self, values.to(self.device(), values.dtype()), accumulate);
  }
  AdvancedIndex plain;
  if (is_plain(self)) {
    for (int64_t k = 0; k < dims_.ssize(); ++k) {
      const bool is_shared = may_overlap(indices_[k].impl(), self.impl());
      plain.add(dims_[k], is_shared ? indices_[k].clone() : indices_[k]);
    }
    internal::scatter_slices_(self, dims_, plain.indices(), values, accumulate ? kAdd : kAssign,
                              true);
    return;
  }
  check(self);
  // Up to this many elements per entry of a mask, a pass over them all beats finding them.
  constexpr int64_t kShortSlice = 4;
  const bool fills = !accumulate && values.dim() == 0 && values.dtype() == self.dtype();
  const int64_t end = is_one_mask() ? dims_[0] + indices_[0].dim() : 0;
  if (fills && is_one_mask() && product(self.sizes().slice(end)) <= kShortSlice) {
    DimVector sizes(indices_[0].sizes());
    sizes.resize(self.dim() - dims_[0], 1);
    self.masked_fill_(indices_[0].to(self.device(), kBool).view(sizes), values);
    return;
  }
  plain.write(make_plain(self, plain), values, accumulate);
}

}  // namespace tensel::composite
