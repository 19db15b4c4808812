// Cuts the normalisation layers into blocks for their kernels.
#include "tensel/ops/kernels/normalization.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "tensel/cpu/copy.h"
#include "tensel/cpu/matrices.h"
#include "tensel/cpu/norm_kernels.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// A dense result, and its input in the same layout, as rows of equal length.
struct Rows {
  Rows(const TensorBase& result, const TensorBase& input, int64_t row_length)
      : out(result.impl().data()),
        in(elements_like(result, input)),
        length(row_length),
        bytes(row_length * result.element_size()),
        kernels(norm_kernels(result.dtype())) {}

  Block block(int64_t first, int64_t last) const {
    return {out + first * bytes, in + first * bytes, last - first, length, length};
  }
  Moments moments(int64_t first, int64_t last) const {
    return kernels.row_moments(in + first * bytes, (last - first) * length);
  }

  char* out;
  const char* in;
  int64_t length;
  int64_t bytes;
  const NormKernels& kernels;
};

void normalize_trailing(const TensorBase& result, const TensorBase& input, IntList trailing,
                        const TensorBase& weight, const TensorBase& bias, double eps,
                        bool centred) {
  const Rows rows(result, input, product(trailing));
  const Parameters weights(weight, math_dtype(result.dtype()));
  const Parameters biases(bias, math_dtype(result.dtype()));
  const int64_t count =
      product(IntList(input.sizes().begin(), input.sizes().end() - trailing.size()));
  const int64_t grain = result.numel() < 1024 ? count : grain_for(rows.length + 32);
  parallel_for(0, count, grain, [&](int64_t first, int64_t last) {
    rows.kernels.normalize_rows(rows.block(first, last), weights.data(), biases.data(), eps,
                                centred);
  });
}

/// An [N, C, ...] result and its input. A row is a pixel if the channels are innermost, and
/// otherwise a plane.
struct Channels {
  Channels(const TensorBase& result, const TensorBase& input)
      : samples(result.size(0)),
        count(result.size(1)),
        area(product(result.sizes().slice(2))),
        are_innermost(!result.is_contiguous() || area == 1),
        rows(result, input, are_innermost ? count : area) {}

  int64_t samples;
  int64_t count;
  int64_t area;
  bool are_innermost;
  Rows rows;
};

/// The moments of each channel over some pixels. Threads share them in bands, whose number follows
/// from the sizes alone.
class PixelMoments {
 public:
  PixelMoments(const Rows& rows, int64_t pixels)
      : rows_(rows),
        pixels_(pixels),
        band_(std::max({ceil_div(pixels, 32), grain_for(rows.length), kRun})),
        bands_(ceil_div(pixels, band_)),
        partial_(bands_ * rows.length) {}

  void measure(int64_t first_pixel) const {
    std::uninitialized_fill_n(partial_.data(), bands_ * rows_.length, Moments());
    parallel_for(0, bands_, 1, [&](int64_t first, int64_t last) {
      for (int64_t b = first; b < last; ++b) {
        const int64_t end = first_pixel + std::min(pixels_, (b + 1) * band_);
        for (int64_t pixel = first_pixel + b * band_; pixel < end; pixel += kRun) {
          rows_.kernels.column_moments(rows_.block(pixel, std::min(end, pixel + kRun)),
                                       &partial_[b * rows_.length]);
        }
      }
    });
  }

  /// Of `count` channels together.
  Moments of(int64_t channel, int64_t count) const {
    Moments moments;
    for (int64_t b = 0; b < bands_; ++b) {
      for (int64_t c = channel; c < channel + count; ++c)
        moments.merge(partial_[b * rows_.length + c]);
    }
    return moments;
  }

 private:
  static constexpr int64_t kRun = 128;

  const Rows& rows_;
  int64_t pixels_;
  int64_t band_;
  int64_t bands_;
  Scratch<Moments> partial_;
};

/// What is applied to each channel once it is normalised.
struct Layer {
  Layer(ScalarType dtype, const TensorBase& weights, const TensorBase& biases, double epsilon)
      : weight(weights, math_dtype(dtype)), bias(biases, math_dtype(dtype)), eps(epsilon) {}

  Parameters weight;
  Parameters bias;
  double eps;
};

/// What normalises each channel and then applies its weight and bias.
template <class T>
class ChannelAffine {
 public:
  ChannelAffine(const Channels& channels, const Layer& layer)
      : rows_(channels.rows),
        channels_(channels.count),
        repeats_(channels.are_innermost && channels_ < 32 && channels.area >= 256 ? 16 : 1),
        length_(channels_ * repeats_),
        weight_(static_cast<const T*>(layer.weight.data())),
        bias_(static_cast<const T*>(layer.bias.data())),
        eps_(static_cast<T>(layer.eps)),
        values_(3 * length_) {}

  void set(int64_t channel, T mean, T variance) {
    const T scale = (weight_ ? weight_[channel] : 1) / std::sqrt(variance + eps_);
    for (int64_t i = channel; i < length_; i += channels_) {
      values_[i] = mean;
      values_[length_ + i] = scale;
      values_[2 * length_ + i] = bias_ ? bias_[channel] : 0;
    }
  }
  void set(int64_t first, int64_t count, const Moments& moments) {
    const auto variance = static_cast<T>(moments.variance());
    for (int64_t c = first; c < first + count; ++c) set(c, static_cast<T>(moments.mean), variance);
  }

  void apply_to_pixels(int64_t first, int64_t last) const {
    if (repeats_ > 1) {
      Block joined = rows_.block(first, last);
      joined.rows /= repeats_;
      joined.columns = joined.stride = length_;
      rows_.kernels.affine_by_column(joined, from(0));
      first += joined.rows * repeats_;
    }
    rows_.kernels.affine_by_column(rows_.block(first, last), from(0));
  }
  void apply_to_planes(int64_t first, int64_t last) const {
    while (first < last) {
      const int64_t channel = first % channels_;
      const int64_t end = std::min(last, first - channel + channels_);
      rows_.kernels.affine_by_row(rows_.block(first, end), from(channel));
      first = end;
    }
  }

 private:
  Affine from(int64_t channel) const {
    const T* mean = values_.data() + channel;
    return {mean, mean + length_, mean + 2 * length_};
  }

  const Rows& rows_;
  int64_t channels_;
  int64_t repeats_;  // Short pixels are joined into rows of whole vectors.
  int64_t length_;
  const T* weight_;
  const T* bias_;
  T eps_;
  Scratch<T> values_;
};

template <class T>
void normalize_with(const Channels& channels, const Layer& layer, const TensorBase& mean,
                    const TensorBase& variance) {
  const Parameters means(mean, dtype_of<T>);
  const Parameters variances(variance, dtype_of<T>);
  ChannelAffine<T> affine(channels, layer);
  for (int64_t c = 0; c < channels.count; ++c) {
    affine.set(c, static_cast<const T*>(means.data())[c],
               static_cast<const T*>(variances.data())[c]);
  }
  const int64_t count =
      channels.samples * (channels.are_innermost ? channels.area : channels.count);
  parallel_for(0, count, grain_for(channels.rows.length + 8), [&](int64_t first, int64_t last) {
    channels.are_innermost ? affine.apply_to_pixels(first, last)
                           : affine.apply_to_planes(first, last);
  });
}

template <class T>
void normalize_groups_of_planes(const Channels& channels, const Layer& layer, int64_t groups) {
  const int64_t members = channels.count / groups;
  const int64_t grain = grain_for(2 * members * channels.area + 64);
  parallel_for(0, channels.samples * groups, grain, [&](int64_t first, int64_t last) {
    ChannelAffine<T> affine(channels, layer);
    for (int64_t row = first * members; row < last * members; row += members) {
      affine.set(row % channels.count, members, channels.rows.moments(row, row + members));
      affine.apply_to_planes(row, row + members);
    }
  });
}

template <class T>
void normalize_groups_of_pixels(const Channels& channels, const Layer& layer, int64_t groups) {
  const int64_t count = channels.count;
  const int64_t members = count / groups;
  const int64_t area = channels.area;
  // A few large samples are better shared among threads one at a time.
  const bool few =
      channels.samples < int64_t{4} * available_threads() && count * area > 2 * kGrainSize;
  const int64_t grain = few ? channels.samples : grain_for(2 * count * area + 64);
  parallel_for(0, channels.samples, grain, [&](int64_t first, int64_t last) {
    ChannelAffine<T> affine(channels, layer);
    const PixelMoments moments(channels.rows, area);
    for (int64_t start = first * area; start < last * area; start += area) {
      moments.measure(start);
      for (int64_t c = 0; c < count; c += members) affine.set(c, members, moments.of(c, members));
      parallel_for(start, start + area, grain_for(count),
                   [&](int64_t from, int64_t to) { affine.apply_to_pixels(from, to); });
    }
  });
}

/// Calls `take(channel, its moments over the batch)`, perhaps on several threads at once.
void measure_channels(const Channels& channels, FunctionRef<void(int64_t, const Moments&)> take) {
  const int64_t pixels = channels.samples * channels.area;
  if (channels.are_innermost) {
    const PixelMoments moments(channels.rows, pixels);
    moments.measure(0);
    for (int64_t c = 0; c < channels.count; ++c) take(c, moments.of(c, 1));
    return;
  }
  parallel_for(0, channels.count, grain_for(pixels), [&](int64_t first, int64_t last) {
    for (int64_t c = first; c < last; ++c) {
      Moments moments;
      for (int64_t row = c; row < channels.samples * channels.count; row += channels.count) {
        moments.merge(channels.rows.moments(row, row + 1));
      }
      take(c, moments);
    }
  });
}

}  // namespace

void layer_norm(const TensorBase& result, const TensorBase& input, IntList normalized_shape,
                const TensorBase& weight, const TensorBase& bias, double eps,
                bool /*cudnn_enable*/) {
  normalize_trailing(result, input, normalized_shape, weight, bias, eps, true);
}

void rms_norm(const TensorBase& result, const TensorBase& input, IntList normalized_shape,
              const TensorBase& weight, std::optional<double> eps) {
  const double epsilon = input.dtype() == kDouble ? std::numeric_limits<double>::epsilon()
                                                  : std::numeric_limits<float>::epsilon();
  normalize_trailing(result, input, normalized_shape, weight, {}, eps.value_or(epsilon), false);
}

void group_norm(const TensorBase& result, const TensorBase& input, int64_t num_groups,
                const TensorBase& weight, const TensorBase& bias, double eps,
                bool /*cudnn_enabled*/) {
  const Channels channels(result, input);
  const Layer layer(input.dtype(), weight, bias, eps);
  visit_float_or_double(math_dtype(input.dtype()), [&]<class T>() {
    channels.are_innermost ? normalize_groups_of_pixels<T>(channels, layer, num_groups)
                           : normalize_groups_of_planes<T>(channels, layer, num_groups);
  });
}

std::tuple<TensorBase, TensorBase> channel_moments(const TensorBase& input) {
  const bool channels_last = input.is_contiguous(input.dim() == 4 ? MemoryFormat::ChannelsLast
                                                                  : MemoryFormat::ChannelsLast3d);
  const TensorBase dense = channels_last ? input : packed(input, input.dtype());
  const Channels channels(dense, dense);
  const ScalarType dtype = math_dtype(input.dtype());
  TensorBase mean = allocate(channels.count, dtype, input.device());
  TensorBase variance = allocate(channels.count, dtype, input.device());
  visit_float_or_double(dtype, [&]<class T>() {
    measure_channels(channels, [&](int64_t channel, const Moments& moments) {
      mean.data_ptr<T>()[channel] = static_cast<T>(moments.mean);
      variance.data_ptr<T>()[channel] = static_cast<T>(moments.variance());
    });
  });
  return {std::move(mean), std::move(variance)};
}

void normalize_channels(const TensorBase& result, const TensorBase& input, const TensorBase& mean,
                        const TensorBase& variance, const TensorBase& weight,
                        const TensorBase& bias, double eps) {
  const Channels channels(result, input);
  const Layer layer(input.dtype(), weight, bias, eps);
  visit_float_or_double(math_dtype(input.dtype()),
                        [&]<class T>() { normalize_with<T>(channels, layer, mean, variance); });
}

}  // namespace tensel::cpu
