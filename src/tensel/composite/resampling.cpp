#include "tensel/ops/composite/resampling.h"

#include <cmath>

namespace tensel::composite {
namespace {

/// What a size or factors ask for, whichever was given.
struct Resize {
  Resize(const Tensor& input, const OptionalIntList& size, std::optional<ArrayRef<double>> factors)
      : sizes(*size) {
    TENSEL_CHECK(size.has_value() != factors.has_value(),
                 "expected either output_size or scale_factors");
    if (!factors) return;
    TENSEL_CHECK(factors->size() == 2 && input.dim() == 4,
                 "expected two scale_factors and an input of size [N, C, H, W], not ",
                 factors->size(), " and ", input.sizes());
    for (int64_t d = 0; d < 2; ++d) {
      const double scaled = std::floor(static_cast<double>(input.size(d + 2)) * (*factors)[d]);
      TENSEL_CHECK(scaled >= 1 && scaled < 0x1p63, "a scale factor of ", (*factors)[d],
                   " gives a size of ", scaled);
      sizes.push_back(static_cast<int64_t>(scaled));
    }
    y = (*factors)[0];
    x = (*factors)[1];
  }

  DimVector sizes;
  std::optional<double> y;
  std::optional<double> x;
};

}  // namespace

Tensor upsample_nearest2d(const Tensor& input, OptionalIntList output_size,
                          std::optional<ArrayRef<double>> scale_factors) {
  const Resize resize(input, output_size, scale_factors);
  return tensel::upsample_nearest2d(input, IntList(resize.sizes), resize.y, resize.x);
}

Tensor nearest_exact2d(const Tensor& input, OptionalIntList output_size,
                       std::optional<ArrayRef<double>> scale_factors) {
  const Resize resize(input, output_size, scale_factors);
  return tensel::_upsample_nearest_exact2d(input, IntList(resize.sizes), resize.y, resize.x);
}

Tensor upsample_bilinear2d(const Tensor& input, OptionalIntList output_size, bool align_corners,
                           std::optional<ArrayRef<double>> scale_factors) {
  const Resize resize(input, output_size, scale_factors);
  return tensel::upsample_bilinear2d(input, IntList(resize.sizes), align_corners, resize.y,
                                     resize.x);
}

Tensor antialiased_bilinear2d(const Tensor& input, OptionalIntList output_size, bool align_corners,
                              std::optional<ArrayRef<double>> scale_factors) {
  const Resize resize(input, output_size, scale_factors);
  return tensel::_upsample_bilinear2d_aa(input, IntList(resize.sizes), align_corners, resize.y,
                                         resize.x);
}

Tensor upsample_bicubic2d(const Tensor& input, OptionalIntList output_size, bool align_corners,
                          std::optional<ArrayRef<double>> scale_factors) {
  const Resize resize(input, output_size, scale_factors);
  return tensel::upsample_bicubic2d(input, IntList(resize.sizes), align_corners, resize.y,
                                    resize.x);
}

Tensor antialiased_bicubic2d(const Tensor& input, OptionalIntList output_size, bool align_corners,
                             std::optional<ArrayRef<double>> scale_factors) {
  const Resize resize(input, output_size, scale_factors);
  return tensel::_upsample_bicubic2d_aa(input, IntList(resize.sizes), align_corners, resize.y,
                                        resize.x);
}

}  // namespace tensel::composite
