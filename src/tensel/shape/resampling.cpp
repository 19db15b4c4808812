#include "tensel/ops/kernels/resampling.h"

#include "tensel/core/visit_dtype.h"
#include "tensel/shape/memory_format.h"

namespace tensel::shape {

Spec upsample_nearest2d_shape(const TensorBase& self, IntList output_size,
                              std::optional<double> /*scales_h*/,
                              std::optional<double> /*scales_w*/) {
  check_dtype(self.dtype(), kFloatingDtypes | DtypeSet::of(kByte));
  TENSEL_CHECK(self.dim() == 4 && product(self.sizes().slice(1)) > 0,
               "expected an input of size [N, C, H, W] where only N may be 0, not ", self.sizes());
  TENSEL_CHECK(output_size.size() == 2 && output_size[0] > 0 && output_size[1] > 0,
               "output_size must be two positive integers, not ", output_size);
  return layer_spec({self.size(0), self.size(1), output_size[0], output_size[1]}, self.dtype(),
                    prefers_channels_last(self.impl()));
}

Spec interpolation_shape(const TensorBase& self, IntList output_size, bool /*align_corners*/,
                         std::optional<double> scales_h, std::optional<double> scales_w) {
  return upsample_nearest2d_shape(self, output_size, scales_h, scales_w);
}

Spec grid_sampler_shape(const TensorBase& input, const TensorBase& grid, int64_t interpolation_mode,
                        int64_t padding_mode, bool /*align_corners*/) {
  const int64_t rank = input.dim() - 2;
  TENSEL_CHECK(
      (rank == 2 || rank == 3) && grid.dim() == input.dim() && grid.size(0) == input.size(0) &&
          grid.size(-1) == rank,
      "expected sizes [N, C, H, W] and [N, h, w, 2], or [N, C, D, H, W] and [N, d, h, w, 3], not ",
      input.sizes(), " and ", grid.sizes());
  TENSEL_CHECK(product(input.sizes().slice(2)) > 0, "input of size ", input.sizes(),
               " has no pixels");
  TENSEL_CHECK(interpolation_mode >= 0 && interpolation_mode <= 2,
               "interpolation_mode must be in [0, 2], not ", interpolation_mode);
  TENSEL_CHECK(padding_mode >= 0 && padding_mode <= 2, "padding_mode must be in [0, 2], not ",
               padding_mode);
  Spec spec(input.sizes().slice(0, 2), input.dtype());
  spec.sizes.append(grid.sizes().slice(1, rank));
  return spec;
}

}  // namespace tensel::shape
