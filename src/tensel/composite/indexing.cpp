#include "tensel/ops/composite/indexing.h"

#include "tensel/composite/advanced_index.h"
#include "tensel/dispatch/arguments.h"
#include "tensel/shape/broadcast.h"

namespace tensel::composite {
namespace {

Tensor select_slices(const Tensor& self, int64_t dim, const Tensor& index) {
  dispatch::device_of(self, index);
  return internal::gather_slices(self, dim, index, false);
}

/// Broadcasts `tensor` against `other` in every dimension but `dim`.
Tensor expand_except(const Tensor& tensor, const Tensor& other, int64_t dim) {
  DimVector sizes(other.sizes());
  sizes[dim] = tensor.size(dim);
  broadcast_with(sizes, tensor.sizes());
  return tensor.sizes() == sizes ? tensor : tensor.expand(sizes);
}

void check_output_size(std::optional<int64_t> output_size, int64_t total) {
  const int64_t given = output_size.value_or(total);
  TENSEL_CHECK(given == total, "output_size is ", given, " but the repeats add up to ", total);
}

}  // namespace

Tensor index(const Tensor& self, OptionalTensorList indices) {
  AdvancedIndex advanced;
  advanced.add_all(self, indices);
  return advanced.read(self);
}

Tensor index_select(const Tensor& self, int64_t dim, const Tensor& index) {
  TENSEL_CHECK_INDEX(index.dim() == 1, "index must be a vector, not size ", index.sizes());
  return select_slices(self, dim, index);
}

Tensor embedding(const Tensor& weight, const Tensor& indices, int64_t /*padding_idx*/,
                 bool /*scale_grad_by_freq*/, bool /*sparse*/) {
  return select_slices(weight, 0, indices);
}

Tensor take(const Tensor& self, const Tensor& index) {
  dispatch::device_of(self, index);
  // Packing self takes less time and memory than working out so many coordinates.
  constexpr int64_t kBytesPerPosition = 24;
  const bool packs =
      self.dim() > 1 && self.numel() / kBytesPerPosition <= index.numel() / self.element_size();
  AdvancedIndex advanced;
  return advanced.read(advanced.add_flat(packs ? self.contiguous() : self, index.contiguous()));
}

Tensor gather(const Tensor& self, int64_t dim, const Tensor& index, bool /*sparse_grad*/) try {
  return internal::gather_elements(self, dim, index, false);
} catch (const IndexError& error) {
  TENSEL_FAIL(error.msg());  // PyTorch's class for a bad index here is the plain one.
}

Tensor take_along_dim(const Tensor& self, const Tensor& indices, std::optional<int64_t> dim) {
  if (!dim) return composite::take(self, indices.reshape({-1}));
  TENSEL_CHECK(self.dim() == indices.dim(), "indices of size ", indices.sizes(),
               " must have as many dimensions as self of size ", self.sizes());
  if (self.dim() == 0) return composite::take(self, indices);
  return internal::gather_elements(expand_except(self, indices, *dim), *dim,
                                   expand_except(indices, self, *dim), true);
}

Tensor masked_select(const Tensor& self, const Tensor& mask) {
  if (self.sizes() == mask.sizes()) return internal::compress(self, mask);
  const DimVector sizes = broadcast_shapes(self.sizes(), mask.sizes());
  return internal::compress(self.expand(sizes), mask.expand(sizes));
}

Tensor nonzero(const Tensor& self) {
  if (self.dtype() == kBool) return internal::true_coordinates(self);
  return internal::true_coordinates(
      dispatch::clone(self, kBool, self.device(), MemoryFormat::Contiguous));
}

std::vector<Tensor> where(const Tensor& condition) {
  return composite::nonzero(condition.dim() == 0 ? condition.view({1}) : condition).unbind(1);
}

Tensor repeat_interleave(const Tensor& repeats, std::optional<int64_t> output_size) {
  TENSEL_CHECK(repeats.dim() == 1, "repeats must be a vector, not size ", repeats.sizes());
  const Tensor positions = internal::repeated_positions(repeats);
  check_output_size(output_size, positions.numel());
  return repeats.dtype() == kInt ? positions.to(kInt) : positions;
}

Tensor repeat_interleave(const Tensor& self, const Tensor& repeats, std::optional<int64_t> dim,
                         std::optional<int64_t> output_size) {
  if (!dim) return composite::repeat_interleave(self.flatten(), repeats, 0, output_size);
  if (repeats.dim() <= 1 && repeats.numel() == 1) {
    return composite::repeat_interleave(self, repeats.item<int64_t>(), dim, output_size);
  }
  TENSEL_CHECK(repeats.dim() == 1 && repeats.numel() == self.size(*dim), "repeats of size ",
               repeats.sizes(), " must have one count for each position along dimension ", *dim,
               " of size ", self.sizes());
  return select_slices(self, *dim, composite::repeat_interleave(repeats, output_size).to(kLong));
}

Tensor repeat_interleave(const Tensor& self, int64_t repeats, std::optional<int64_t> dim,
                         std::optional<int64_t> output_size) {
  TENSEL_CHECK(repeats >= 0, "repeats must not be negative, but is ", repeats);
  if (!dim) return composite::repeat_interleave(self.flatten(), repeats, 0, output_size);
  const int64_t total = checked_mul(self.size(*dim), repeats);
  check_output_size(output_size, total);
  const Tensor stretched = alias_of(self);
  stretched.impl().insert_dim(*dim + 1, repeats, 0);
  stretched.impl().refresh();
  DimVector sizes(self.sizes());
  sizes[*dim] = total;
  Tensor result = stretched.clone(MemoryFormat::Contiguous);
  result.impl().set_contiguous(sizes);
  return result;
}

}  // namespace tensel::composite
