namespace: tensel
doc: Resizing and sampling of [N, C, H, W] images.
cpu_only: [upsample_nearest2d, upsample_bilinear2d, _upsample_bilinear2d_aa, upsample_bicubic2d,
           _upsample_bicubic2d_aa, _upsample_nearest_exact2d]
operators:
  - op: upsample_nearest2d(Tensor self, IntList output_size, float? scales_h=None, float? scales_w=None) -> Tensor
    doc: >-
      Resizes a floating or uint8 input by taking the nearest pixel. A scale, if given, maps
      positions in place of the ratio of the sizes.
    kernel: [cpu]

  - op: upsample_nearest2d(Tensor input, IntList? output_size, FloatList? scale_factors) -> Tensor
    doc: The same, to a size or by factors.
    variants: [function]
    composite: upsample_nearest2d

  - op: _upsample_nearest_exact2d(Tensor self, IntList output_size, float? scales_h=None, float? scales_w=None) -> Tensor
    doc: upsample_nearest2d that measures from the centres of pixels, as in Pillow.
    shape: upsample_nearest2d_shape
    kernel: [cpu]
    kernel_name: nearest_exact2d

  - op: _upsample_nearest_exact2d(Tensor input, IntList? output_size, FloatList? scale_factors) -> Tensor
    doc: The same, to a size or by factors.
    variants: [function]
    composite: nearest_exact2d

  - op: upsample_bilinear2d(Tensor self, IntList output_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
    doc: Resizes a floating or uint8 input by linear interpolation along each axis.
    shape: interpolation_shape
    kernel: [cpu]

  - op: upsample_bilinear2d(Tensor input, IntList? output_size, bool align_corners, FloatList? scale_factors) -> Tensor
    doc: The same, to a size or by factors.
    variants: [function]
    composite: upsample_bilinear2d

  - op: _upsample_bilinear2d_aa(Tensor self, IntList output_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
    doc: upsample_bilinear2d with a filter that widens when shrinking, as in Pillow.
    shape: interpolation_shape
    kernel: [cpu]
    kernel_name: antialiased_bilinear2d

  - op: _upsample_bilinear2d_aa(Tensor input, IntList? output_size, bool align_corners, FloatList? scale_factors) -> Tensor
    doc: The same, to a size or by factors.
    variants: [function]
    composite: antialiased_bilinear2d

  - op: upsample_bicubic2d(Tensor self, IntList output_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
    doc: Resizes a floating or uint8 input by cubic convolution along each axis.
    shape: interpolation_shape
    kernel: [cpu]

  - op: upsample_bicubic2d(Tensor input, IntList? output_size, bool align_corners, FloatList? scale_factors) -> Tensor
    doc: The same, to a size or by factors.
    variants: [function]
    composite: upsample_bicubic2d

  - op: _upsample_bicubic2d_aa(Tensor self, IntList output_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
    doc: upsample_bicubic2d with a filter that widens when shrinking, as in Pillow.
    shape: interpolation_shape
    kernel: [cpu]
    kernel_name: antialiased_bicubic2d

  - op: _upsample_bicubic2d_aa(Tensor input, IntList? output_size, bool align_corners, FloatList? scale_factors) -> Tensor
    doc: The same, to a size or by factors.
    variants: [function]
    composite: antialiased_bicubic2d

  - op: grid_sampler(Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners) -> Tensor
    doc: >-
      Samples images or volumes at grid's (x, y) or (x, y, z) positions, where -1 and 1 are the edges.
      interpolation_mode is 0 for linear, 1 for nearest or 2 for cubic; padding_mode is 0 for zeros,
      1 for the border or 2 for reflection.
    variants: [function]
    dtypes: floating
    promote: same
    kernel: [cpu]
