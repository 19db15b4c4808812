// Where an output of a resampled axis lies among the inputs. Positions are computed in the
// precision that PyTorch uses, because their rounding shows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "tensel/cpu/resampler.h"
#include "tensel/shape/window.h"

namespace tensel::cpu {

template <class T>
TENSEL_ALWAYS_INLINE int64_t floor_within(T position, int64_t least, int64_t most) {
  if (position >= static_cast<T>(most)) return most;
  return position <= static_cast<T>(least) ? least : static_cast<int64_t>(std::floor(position));
}

/// An input, or -1, and the share of the way from it to the next.
template <class T>
struct Between {
  int64_t left;
  T fraction;
};

template <class T>
TENSEL_ALWAYS_INLINE Between<T> locate(Filter filter, T ratio, int64_t inputs, int64_t output) {
  const auto index = static_cast<T>(output);
  T position = filter.align_corners ? ratio * index : std::fma(ratio, index + T{0.5}, T{-0.5});
  if (filter.kind == Filter::Linear) position = std::max<T>(position, 0);
  const int64_t left = floor_within(position, -1, inputs - 1);
  return {left, std::clamp<T>(position - static_cast<T>(left), 0, 1)};
}

/// The inputs that a box filter averages, for one output after another and with no division.
class BoxWalk {
 public:
  BoxWalk(int64_t inputs, int64_t outputs, int64_t output)
      : outputs_(outputs),
        step_(std::div(inputs, outputs)),
        edge_(std::div(checked_mul(output, inputs), outputs)) {}

  Span next() {
    const int64_t first = edge_.quot;
    const bool carries = edge_.rem >= outputs_ - step_.rem;
    edge_.quot += step_.quot + int64_t{carries};
    edge_.rem += step_.rem - (carries ? outputs_ : 0);
    return {first, edge_.quot + int64_t{edge_.rem > 0}};
  }

 private:
  int64_t outputs_;
  std::ldiv_t step_;
  std::ldiv_t edge_;
};

}  // namespace tensel::cpu
