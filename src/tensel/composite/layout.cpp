#include "tensel/ops/composite/layout.h"

#include "tensel/composite/pieces.h"
#include "tensel/core/function_ref.h"
#include "tensel/shape/broadcast.h"

namespace tensel::composite {
namespace {

std::vector<Tensor> for_each(TensorList tensors, FunctionRef<Tensor(const Tensor&)> view) {
  std::vector<Tensor> views;
  views.reserve(tensors.size());
  for (const Tensor& tensor : tensors) views.push_back(view(tensor));
  return views;
}

std::vector<Tensor> equal_pieces(const Tensor& self, int64_t sections, int64_t dim) {
  TENSEL_CHECK(sections > 0 && self.size(dim) % sections == 0, "dimension ", dim, " of size ",
               self.sizes(), " does not divide into ", sections, " sections");
  return composite::tensor_split(self, sections, dim);
}

int64_t column_dim(const Tensor& self) { return self.dim() == 1 ? 0 : 1; }

}  // namespace

Tensor ravel(const Tensor& self) { return self.contiguous().view(-1); }

Tensor broadcast_to(const Tensor& self, IntList size) { return self.expand(size); }

std::vector<Tensor> broadcast_tensors(TensorList tensors) {
  DimVector shape;
  for (const Tensor& tensor : tensors) broadcast_with(shape, tensor.sizes());
  return for_each(tensors, [&](const Tensor& tensor) {
    return tensor.sizes() == shape ? tensor : tensor.expand(shape);
  });
}

std::vector<Tensor> meshgrid(TensorList tensors, std::string_view indexing) {
  const bool swaps = indexing == "xy" && tensors.size() > 1;
  const auto dim_of = [swaps](int64_t i) { return swaps && i < 2 ? 1 - i : i; };
  DimVector shape;
  for (int64_t d = 0; d < tensors.ssize(); ++d) {
    const Tensor& tensor = tensors[dim_of(d)];
    TENSEL_CHECK(tensor.dim() <= 1, "expected scalars or vectors, not size ", tensor.sizes());
    TENSEL_CHECK(tensor.dtype() == tensors[0].dtype(), "the tensors must have one dtype, but are ",
                 tensors[0].dtype(), " and ", tensor.dtype());
    TENSEL_CHECK(tensor.device() == tensors[0].device(), "the tensors are on ", tensors[0].device(),
                 " and ", tensor.device());
    shape.push_back(tensor.numel());
  }
  int64_t position = 0;
  return for_each(tensors, [&](const Tensor& tensor) {
    DimVector axis(shape.ssize(), 1);
    axis[dim_of(position++)] = tensor.numel();
    return tensor.view(axis).expand(shape);
  });
}

Tensor atleast_1d(const Tensor& self) { return self.dim() >= 1 ? self : self.unsqueeze(0); }

Tensor atleast_2d(const Tensor& self) {
  return self.dim() >= 2 ? self : composite::atleast_1d(self).unsqueeze(0);
}

Tensor atleast_3d(const Tensor& self) {
  return self.dim() >= 3 ? self : composite::atleast_2d(self).unsqueeze(2);
}

std::vector<Tensor> atleast_1d(TensorList tensors) {
  return for_each(tensors, [](const Tensor& tensor) { return composite::atleast_1d(tensor); });
}

std::vector<Tensor> atleast_2d(TensorList tensors) {
  return for_each(tensors, [](const Tensor& tensor) { return composite::atleast_2d(tensor); });
}

std::vector<Tensor> atleast_3d(TensorList tensors) {
  return for_each(tensors, [](const Tensor& tensor) { return composite::atleast_3d(tensor); });
}

std::vector<Tensor> tensor_split(const Tensor& self, int64_t sections, int64_t dim) {
  TENSEL_CHECK(sections > 0, "sections must be positive, not ", sections);
  std::vector<Tensor> pieces = room_for_pieces(sections);
  const int64_t shorter = self.size(dim) / sections;
  const int64_t longer_count = self.size(dim) % sections;
  for (int64_t i = 0, start = 0; i < sections; ++i) {
    const int64_t length = shorter + (i < longer_count ? 1 : 0);
    pieces.push_back(self.narrow(dim, start, length));
    start += length;
  }
  return pieces;
}

std::vector<Tensor> tensor_split(const Tensor& self, IntList indices, int64_t dim) {
  std::vector<Tensor> pieces;
  pieces.reserve(indices.size() + 1);
  int64_t start = 0;
  for (const int64_t end : indices) {
    pieces.push_back(self.slice(dim, std::exchange(start, end), end));
  }
  pieces.push_back(self.slice(dim, start));
  return pieces;
}

std::vector<Tensor> tensor_split(const Tensor& self, const Tensor& tensor_indices_or_sections,
                                 int64_t dim) {
  const Tensor cuts = tensor_indices_or_sections.cpu().contiguous();
  TENSEL_CHECK(cuts.dtype() == kLong && cuts.dim() <= 1,
               "tensor_indices_or_sections must be an int64 scalar or vector, not ", cuts.dtype(),
               " of size ", cuts.sizes());
  if (cuts.dim() == 0) return composite::tensor_split(self, cuts.item<int64_t>(), dim);
  return composite::tensor_split(self, IntList(cuts.const_data_ptr<int64_t>(), cuts.numel()), dim);
}

std::vector<Tensor> hsplit(const Tensor& self, int64_t sections) {
  return equal_pieces(self, sections, column_dim(self));
}

std::vector<Tensor> hsplit(const Tensor& self, IntList indices) {
  return composite::tensor_split(self, indices, column_dim(self));
}

std::vector<Tensor> vsplit(const Tensor& self, int64_t sections) {
  return equal_pieces(self, sections, 0);
}

std::vector<Tensor> vsplit(const Tensor& self, IntList indices) {
  return composite::tensor_split(self, indices, 0);
}

}  // namespace tensel::composite
