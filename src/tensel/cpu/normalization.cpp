// Cuts the normalisation layers into blocks for their kernels.
#include "tensel/ops/kernels/normalization.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "tensel/cpu/norm_kernels.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

/// Few enough elements to stay in L1 when they are widened.
constexpr int64_t kBlockElements = 4096;

/// A dense result, and its input in the same layout, as rows of equal length.
class Rows {
 public:
  Rows(const TensorBase& result, const TensorBase& input, int64_t length)
      : out_(result.impl().data()),
        in_(elements_like(result, input)),
        dtype_(result.dtype()),
        length_(length) {}

  int64_t length() const { return length_; }
  ScalarType dtype() const { return dtype_; }

  /// Calls `kernel(block, its first row)` on blocks that cover some rows.
  template <class Kernel>
  void transform(int64_t first, int64_t last, const Kernel& kernel) const {
    const int64_t step = is_float16(dtype_) ? ceil_div(kBlockElements, length_) : last - first;
    for (int64_t row = first; row < last; row += step) {
      cpu::transform({out_ + offset_of(row), length_, 1}, in_ + offset_of(row), dtype_,
                     std::min(step, last - row), length_,
                     [&](const Block& block) { kernel(block, row); });
    }
  }

  /// The same for a kernel that only reads, in blocks of at most `step` rows.
  void read(int64_t first, int64_t last, int64_t step,
            FunctionRef<void(const Block&)> kernel) const {
    const Scratch<float> widened(is_float16(dtype_) ? step * length_ : 0);
    for (int64_t row = first; row < last; row += step) {
      Block block{nullptr, in_ + offset_of(row), std::min(step, last - row), length_, length_};
      if (is_float16(dtype_)) {
        convert_matrix({widened.data(), length_, 1}, kFloat,
                       {const_cast<void*>(block.in), length_, 1}, dtype_, block.rows, length_);
        block.in = widened.data();
      }
      kernel(block);
    }
  }

 private:
  int64_t offset_of(int64_t row) const { return row * length_ * element_size(dtype_); }

  char* out_;
  const char* in_;
  ScalarType dtype_;
  int64_t length_;
};

void normalize_trailing(const TensorBase& result, const TensorBase& input, IntList trailing,
                        const TensorBase& weight, const TensorBase& bias, double eps,
                        bool centred) {
  const Rows rows(result, input, product(trailing));
  const Parameters weights(weight, math_dtype(rows.dtype()));
  const Parameters biases(bias, math_dtype(rows.dtype()));
  const NormKernels& kernels = norm_kernels(rows.dtype());
  const int64_t count =
      product(IntList(input.sizes().begin(), input.sizes().end() - trailing.size()));
  const int64_t grain = result.numel() < 1024 ? count : grain_for(rows.length() + 32);
  parallel_for(0, count, grain, [&](int64_t first, int64_t last) {
    rows.transform(first, last, [&](const Block& block, int64_t /*row*/) {
      kernels.normalize_rows(block, weights.data(), biases.data(), eps, centred);
    });
  });
}

/// What normalises each channel and then applies its weight and bias.
template <class T>
class ChannelAffine {
 public:
  ChannelAffine(int64_t channels, const Parameters& weight, const Parameters& bias, double eps)
      : channels_(channels),
        weight_(static_cast<const T*>(weight.data())),
        bias_(static_cast<const T*>(bias.data())),
        eps_(static_cast<T>(eps)),
        values_(3 * channels) {}

  void set(int64_t channel, T mean, T variance) {
    values_[channel] = mean;
    values_[channels_ + channel] = (weight_ ? weight_[channel] : 1) / std::sqrt(variance + eps_);
    values_[2 * channels_ + channel] = bias_ ? bias_[channel] : 0;
  }
  void set(int64_t first, int64_t count, const Moments& moments) {
    const auto variance = static_cast<T>(moments.squares / moments.count);
    for (int64_t c = first; c < first + count; ++c) set(c, static_cast<T>(moments.mean), variance);
  }

  /// For rows that each hold every channel.
  void apply_to_pixels(const Rows& rows, int64_t first, int64_t last) const {
    rows.transform(first, last, [&](const Block& block, int64_t /*row*/) {
      norm_kernels(rows.dtype()).affine_by_column(block, from(0));
    });
  }
  /// For rows that each hold one channel of a sample.
  void apply_to_planes(const Rows& rows, int64_t first, int64_t last) const {
    while (first < last) {
      const int64_t sample = first - first % channels_;
      const int64_t end = std::min(last, sample + channels_);
      rows.transform(first, end, [&](const Block& block, int64_t row) {
        norm_kernels(rows.dtype()).affine_by_row(block, from(row - sample));
      });
      first = end;
    }
  }

 private:
  Affine from(int64_t channel) const {
    const T* mean = values_.data() + channel;
    return {mean, mean + channels_, mean + 2 * channels_};
  }

  int64_t channels_;
  const T* weight_;
  const T* bias_;
  T eps_;
  Scratch<T> values_;
};

/// An [N, C, ...] result and what is applied to its channels.
struct Channels {
  Channels(const TensorBase& result, const TensorBase& input, const TensorBase& weights,
           const TensorBase& biases, double epsilon)
      : samples(result.size(0)),
        count(result.size(1)),
        area(product(result.sizes().slice(2))),
        are_innermost(!result.is_contiguous() || area == 1),
        rows(result, input, are_innermost ? count : area),
        weight(weights, math_dtype(rows.dtype())),
        bias(biases, math_dtype(rows.dtype())),
        eps(epsilon) {}

  template <class T>
  ChannelAffine<T> affine() const {
    return {count, weight, bias, eps};
  }

  int64_t samples;
  int64_t count;
  int64_t area;
  bool are_innermost;
  Rows rows;
  Parameters weight;
  Parameters bias;
  double eps;
};

template <class T>
void normalize_with(const Channels& channels, const TensorBase& mean, const TensorBase& variance) {
  const Parameters means(mean, dtype_of<T>);
  const Parameters variances(variance, dtype_of<T>);
  ChannelAffine<T> affine = channels.affine<T>();
  for (int64_t c = 0; c < channels.count; ++c) {
    affine.set(c, static_cast<const T*>(means.data())[c],
               static_cast<const T*>(variances.data())[c]);
  }
  const Rows& rows = channels.rows;
  const int64_t count =
      channels.samples * (channels.are_innermost ? channels.area : channels.count);
  parallel_for(0, count, grain_for(rows.length() + 8), [&](int64_t first, int64_t last) {
    channels.are_innermost ? affine.apply_to_pixels(rows, first, last)
                           : affine.apply_to_planes(rows, first, last);
  });
}

template <class T>
void normalize_groups_of_planes(const Channels& channels, int64_t groups) {
  const Rows& rows = channels.rows;
  const int64_t members = channels.count / groups;
  const int64_t grain = grain_for(2 * members * channels.area + 64);
  parallel_for(0, channels.samples * groups, grain, [&](int64_t first, int64_t last) {
    ChannelAffine<T> affine = channels.affine<T>();
    for (int64_t group = first; group < last; ++group) {
      const int64_t row = group * members;
      Moments moments;
      rows.read(row, row + members, ceil_div(kBlockElements, rows.length()),
                [&](const Block& block) {
                  moments.merge(
                      norm_kernels(rows.dtype()).row_moments(block.in, block.rows * block.columns));
                });
      affine.set(row % channels.count, members, moments);
      affine.apply_to_planes(rows, row, row + members);
    }
  });
}

/// Threads share the bands of a sample, whose number follows from its size alone.
template <class T>
void normalize_groups_of_pixels(const Channels& channels, int64_t groups) {
  const Rows& rows = channels.rows;
  const int64_t count = channels.count;
  const int64_t area = channels.area;
  const int64_t band = std::max({ceil_div(area, 32), grain_for(count), int64_t{64}});
  const int64_t bands = ceil_div(area, band);
  const int64_t grain = bands > 1 ? channels.samples : grain_for(2 * count * area + 64);
  parallel_for(0, channels.samples, grain, [&](int64_t first, int64_t last) {
    ChannelAffine<T> affine = channels.affine<T>();
    const Scratch<Moments> partial(bands * count);
    for (int64_t start = first * area; start < last * area; start += area) {
      std::uninitialized_fill_n(partial.data(), bands * count, Moments());
      parallel_for(0, bands, 1, [&](int64_t first_band, int64_t last_band) {
        for (int64_t b = first_band; b < last_band; ++b) {
          rows.read(start + b * band, start + std::min(area, (b + 1) * band), 128,
                    [&](const Block& block) {
                      norm_kernels(rows.dtype()).column_moments(block, &partial[b * count]);
                    });
        }
      });
      const int64_t members = count / groups;
      for (int64_t channel = 0; channel < count; channel += members) {
        Moments moments;
        for (int64_t b = 0; b < bands; ++b) {
          for (int64_t c = channel; c < channel + members; ++c)
            moments.merge(partial[b * count + c]);
        }
        affine.set(channel, members, moments);
      }
      parallel_for(start, start + area, grain_for(count),
                   [&](int64_t from, int64_t to) { affine.apply_to_pixels(rows, from, to); });
    }
  });
}

template <class T>
void normalize_groups(const Channels& channels, int64_t groups) {
  channels.are_innermost ? normalize_groups_of_pixels<T>(channels, groups)
                         : normalize_groups_of_planes<T>(channels, groups);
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
  const Channels channels(result, input, weight, bias, eps);
  (input.dtype() == kDouble ? normalize_groups<double> : normalize_groups<float>)(channels,
                                                                                  num_groups);
}

void normalize_channels(const TensorBase& result, const TensorBase& input, const TensorBase& mean,
                        const TensorBase& variance, const TensorBase& weight,
                        const TensorBase& bias, double eps) {
  const Channels channels(result, input, weight, bias, eps);
  (input.dtype() == kDouble ? normalize_with<double> : normalize_with<float>)(channels, mean,
                                                                              variance);
}

}  // namespace tensel::cpu
