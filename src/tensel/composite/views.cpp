#include "tensel/ops/composite/views.h"

#include <algorithm>

#include "tensel/composite/pieces.h"
#include "tensel/shape/reshape.h"

namespace tensel::composite {

Tensor view(const Tensor& self, ScalarType dtype) {
  DimVector sizes(self.sizes());
  DimVector strides(self.strides());
  int64_t offset = self.storage_offset();
  if (self.element_size() != element_size(dtype)) {
    TENSEL_CHECK(self.dim() > 0 && strides.back() == 1, "viewing ", self.dtype(), " as ", dtype,
                 " needs a last dimension of stride 1, not stride ", self.strides());
    const auto rescale = [&](int64_t& elements) {
      const int64_t bytes = checked_mul(elements, self.element_size());
      TENSEL_CHECK(bytes % element_size(dtype) == 0, "size ", self.sizes(), ", stride ",
                   self.strides(), " and offset ", self.storage_offset(), " of ", self.dtype(),
                   " do not divide into ", dtype, " elements");
      elements = bytes / element_size(dtype);
    };
    rescale(offset);
    rescale(sizes.back());
    std::for_each(strides.begin(), strides.end() - 1, rescale);
  }
  return view_of(self.impl().storage(), dtype, offset, sizes, strides);
}

Tensor view_as(const Tensor& self, const Tensor& other) { return self.view(other.sizes()); }

Tensor reshape(const Tensor& self, IntList shape) {
  Tensor result = alias_of(self);
  if (try_reshape(result.impl(), shape)) {
    result.impl().refresh();
  } else {
    result = self.clone(MemoryFormat::Contiguous);
    result.impl().set_contiguous(shape);
  }
  return result;
}

Tensor reshape_as(const Tensor& self, const Tensor& other) { return self.reshape(other.sizes()); }

Tensor flatten(const Tensor& self, int64_t start_dim, int64_t end_dim) {
  TENSEL_CHECK(start_dim <= end_dim, "start_dim ", start_dim, " comes after end_dim ", end_dim);
  if (start_dim == end_dim) return self;
  const IntList sizes = self.sizes();
  DimVector shape(sizes.slice(0, start_dim));
  shape.push_back(product(sizes.slice(start_dim, end_dim - start_dim + 1)));
  shape.append(sizes.slice(end_dim + 1));
  return composite::reshape(self, shape);
}

Tensor expand_as(const Tensor& self, const Tensor& other) { return self.expand(other.sizes()); }

Tensor narrow(const Tensor& self, int64_t dim, const Tensor& start, int64_t length) {
  return self.narrow(dim, start.item<int64_t>(), length);
}

std::vector<Tensor> split(const Tensor& self, int64_t split_size, int64_t dim) {
  const int64_t size = self.size(dim);
  TENSEL_CHECK(split_size > 0 || (split_size == 0 && size == 0),
               "cannot split a dimension of size ", size, " into pieces of ", split_size);
  const int64_t count = size == 0 ? 1 : ceil_div(size, split_size);
  std::vector<Tensor> pieces = room_for_pieces(count);
  for (int64_t i = 0; i < count; ++i) {
    pieces.push_back(self.narrow(dim, i * split_size, std::min(split_size, size - i * split_size)));
  }
  return pieces;
}

std::vector<Tensor> split_with_sizes(const Tensor& self, IntList split_size, int64_t dim) {
  int64_t total = 0;
  for (const int64_t size : split_size) {
    TENSEL_CHECK(size >= 0, "the sizes ", split_size, " include a negative one");
    total = checked_add(total, size);
  }
  TENSEL_CHECK(total == self.size(dim), "the sizes ", split_size, " do not add up to ",
               self.size(dim), ", the size of dimension ", dim);
  std::vector<Tensor> pieces = room_for_pieces(split_size.ssize());
  int64_t start = 0;
  for (const int64_t size : split_size) {
    pieces.push_back(self.narrow(dim, start, size));
    start += size;
  }
  return pieces;
}

std::vector<Tensor> chunk(const Tensor& self, int64_t chunks, int64_t dim) {
  if (self.size(dim) > 0) return composite::split(self, ceil_div(self.size(dim), chunks), dim);
  std::vector<Tensor> pieces = room_for_pieces(chunks);
  for (int64_t i = 0; i < chunks; ++i) pieces.emplace_back(alias_of(self));
  return pieces;
}

std::vector<Tensor> unbind(const Tensor& self, int64_t dim) {
  std::vector<Tensor> pieces = room_for_pieces(self.size(dim));
  for (int64_t i = 0; i < self.size(dim); ++i) pieces.push_back(self.select(dim, i));
  return pieces;
}

}  // namespace tensel::composite
