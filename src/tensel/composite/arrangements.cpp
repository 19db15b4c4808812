#include "tensel/ops/composite/arrangements.h"

#include <algorithm>

#include "tensel/dispatch/arguments.h"
#include "tensel/shape/broadcast.h"

namespace tensel::composite {
namespace {

/// An unset tensor with the batch dimensions and memory format of `images`.
Tensor empty_images(const Tensor& images, int64_t channels, int64_t height, int64_t width) {
  DimVector shape(images.sizes().slice(0, images.dim() - 3));
  shape.append({channels, height, width});
  const bool channels_last = images.dim() == 4 && !images.is_contiguous() &&
                             images.is_contiguous(MemoryFormat::ChannelsLast);
  return tensel::empty(shape, images.options(),
                       channels_last ? MemoryFormat::ChannelsLast : MemoryFormat::Contiguous);
}

/// A view whose last three dimensions give way to five.
Tensor as_blocks(const Tensor& images, IntList sizes, IntList strides) {
  DimVector all_sizes(images.sizes().slice(0, images.dim() - 3));
  DimVector all_strides(images.strides().slice(0, images.dim() - 3));
  all_sizes.append(sizes);
  all_strides.append(strides);
  return images.as_strided(all_sizes, all_strides);
}

/// Views size [..., c * r * r, h, w], which has elements, as [..., c, h, r, w, r].
Tensor blocks_from_channels(const Tensor& deep, int64_t r) {
  const int64_t channel = deep.stride(-3);
  return as_blocks(deep, {deep.size(-3) / (r * r), deep.size(-2), r, deep.size(-1), r},
                   {r * r * channel, deep.stride(-2), r * channel, deep.stride(-1), channel});
}

/// Views size [..., c, h * r, w * r], which has elements, as [..., c, h, r, w, r].
Tensor blocks_from_pixels(const Tensor& wide, int64_t r) {
  const int64_t row = wide.stride(-2);
  const int64_t column = wide.stride(-1);
  return as_blocks(wide, {wide.size(-3), wide.size(-2) / r, r, wide.size(-1) / r, r},
                   {wide.stride(-3), r * row, row, r * column, column});
}

void replace_part(const Tensor& part, const Tensor& src) {
  TENSEL_CHECK(part.sizes() == src.sizes(), "src has size ", src.sizes(),
               ", but the part that it replaces has size ", part.sizes());
  part.copy_(src);
}

}  // namespace

Tensor repeat(const Tensor& self, IntList repeats) {
  const int64_t extra = repeats.ssize() - self.dim();
  DimVector shape(repeats);
  for (int64_t d = 0; d < self.dim(); ++d) {
    shape[d + extra] = checked_mul(shape[d + extra], self.size(d));
  }
  Tensor result = self.new_empty(shape);
  if (result.numel() == 0) return result;

  // Each dimension becomes two, for the copy and the position in it. Those of size 1 are left
  // out, which keeps the rank within its limit.
  DimVector sizes;
  DimVector strides;
  const auto add = [&](int64_t size, int64_t stride) {
    if (size == 1) return;
    sizes.push_back(size);
    strides.push_back(stride);
  };
  for (int64_t d = 0; d < repeats.ssize(); ++d) {
    add(repeats[d], 0);
    if (d >= extra) add(self.size(d - extra), self.stride(d - extra));
  }
  result.impl().set_contiguous(sizes);
  result.copy_(self.as_strided(sizes, strides));
  result.impl().set_contiguous(shape);
  return result;
}

Tensor tile(const Tensor& self, IntList dims) {
  DimVector repeats(std::max<int64_t>(self.dim() - dims.ssize(), 0), 1);
  repeats.append(dims);
  return composite::repeat(self, repeats);
}

Tensor diag(const Tensor& self, int64_t diagonal) {
  return self.dim() == 1 ? self.diag_embed(diagonal) : self.diagonal(diagonal).clone();
}

Tensor diag_embed(const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2) {
  const int64_t side = checked_add(self.size(-1), checked_mul(offset, offset < 0 ? -1 : 1));
  dim1 = wrap_dim(dim1, self.dim() + 1);
  dim2 = wrap_dim(dim2, self.dim() + 1);
  TENSEL_CHECK(dim1 != dim2, "dim1 and dim2 must differ, but both are ", dim1);
  DimVector shape(self.sizes().slice(0, self.dim() - 1));
  shape.insert_at(std::min(dim1, dim2), side);
  shape.insert_at(std::max(dim1, dim2), side);
  Tensor result = self.new_zeros(shape);
  result.diagonal(offset, dim1, dim2).copy_(self);
  return result;
}

Tensor diagflat(const Tensor& self, int64_t offset) { return self.flatten().diag_embed(offset); }

void fill_diagonal_(const Tensor& self, const Scalar& fill_value, bool wrap) {
  dispatch::check_target(self);
  Tensor diagonal = self;
  if (self.dim() > 2) {
    TENSEL_CHECK(self.sizes() == DimVector(self.dim(), self.size(0)),
                 "beyond a matrix, all sizes must be equal, but are ", self.sizes());
  } else if (wrap && self.size(1) < self.size(0)) {
    const int64_t width = self.size(1);
    const Tensor squares = self.unfold(0, width, width + 1);
    squares.diagonal(0, 1, 2).fill_(fill_value);
    diagonal = self.slice(0, checked_mul(squares.size(0), width + 1));
  }
  while (diagonal.dim() > 1) diagonal = diagonal.diagonal();
  diagonal.fill_(fill_value);
}

Tensor pixel_shuffle(const Tensor& self, int64_t upscale_factor) {
  const int64_t r = upscale_factor;
  const int64_t area = checked_mul(r, r);
  TENSEL_CHECK(self.size(-3) % area == 0, "the channels of size ", self.sizes(),
               " must be a multiple of ", area, ", the square of upscale_factor");
  Tensor result = empty_images(self, self.size(-3) / area, checked_mul(self.size(-2), r),
                               checked_mul(self.size(-1), r));
  if (result.numel() > 0) blocks_from_pixels(result, r).copy_(blocks_from_channels(self, r));
  return result;
}

Tensor pixel_unshuffle(const Tensor& self, int64_t downscale_factor) {
  const int64_t r = downscale_factor;
  TENSEL_CHECK(self.size(-2) % r == 0 && self.size(-1) % r == 0, "the height and width of size ",
               self.sizes(), " must be multiples of downscale_factor ", r);
  Tensor result = empty_images(self, checked_mul(self.size(-3), checked_mul(r, r)),
                               self.size(-2) / r, self.size(-1) / r);
  if (result.numel() > 0) blocks_from_channels(result, r).copy_(blocks_from_pixels(self, r));
  return result;
}

Tensor slice_scatter(const Tensor& self, const Tensor& src, int64_t dim,
                     std::optional<int64_t> start, std::optional<int64_t> end, int64_t step) {
  Tensor result = self.clone();
  replace_part(result.slice(dim, start, end, step), src);
  return result;
}

Tensor select_scatter(const Tensor& self, const Tensor& src, int64_t dim, int64_t index) {
  Tensor result = self.clone();
  replace_part(result.select(dim, index), src);
  return result;
}

Tensor sum_to_size(const Tensor& self, IntList size) {
  TENSEL_CHECK(broadcasts_to(size, self.sizes()), "size ", size, " does not broadcast to ",
               self.sizes());
  if (size.empty()) return self.sum();
  const int64_t extra = self.dim() - size.ssize();
  DimVector dims;
  for (int64_t d = 0; d < self.dim(); ++d) {
    if (d < extra || size[d - extra] != self.size(d)) dims.push_back(d);
  }
  return dims.empty() ? self : self.sum(dims, true).view(size);
}

}  // namespace tensel::composite
