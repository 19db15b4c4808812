#include "tensel/shape/window.h"

namespace tensel {
namespace {

/// Leaves room to add several distances without overflow.
constexpr int64_t kLongestDistance = int64_t{1} << 59;

}  // namespace

int64_t Axis::reach() const {
  const int64_t distance = checked_mul(taps - 1, dilation);
  TENSEL_CHECK(distance < kLongestDistance, "a kernel of size ", taps, " with dilation ", dilation,
               " is too large");
  return distance + 1;
}

void Axis::count_outputs(int64_t padding_after, bool ceil_mode) {
  TENSEL_CHECK(std::max({input, padding, padding_after}) < kLongestDistance, "an input of size ",
               input, " with padding ", padding, " is too large");
  const int64_t padded = padding + input + padding_after;
  const int64_t room = padded - reach();
  TENSEL_CHECK(room >= 0 || (ceil_mode && room > -stride), "the kernel covers ", reach(),
               " elements, but the padded input has only ", padded);
  output = room <= 0 ? 1 : room / stride + 1;
  // A window may overhang, but not start in the padding.
  if (ceil_mode && room > 0 && room % stride != 0) ++output;
  if (ceil_mode && output > 1 && (output - 1) * stride >= padding + input) --output;
  if (output == 1) stride = 1;
}

int64_t per_axis(const char* name, IntList values, int64_t d, int64_t rank, int64_t least) {
  TENSEL_CHECK(values.size() == 1 || values.ssize() == rank, name, " must be one integer",
               rank > 1 ? " or two" : "", ", not ", values);
  const int64_t value = values[values.size() == 1 ? 0 : d];
  TENSEL_CHECK(value >= least, name, " must be at least ", least, ", not ", values);
  return value;
}

Window Window::over(const TensorBase& input, int64_t rank, IntList kernel_size, IntList stride,
                    IntList padding, IntList dilation) {
  TENSEL_CHECK(input.dim() == rank + 1 || input.dim() == rank + 2, "expected an input of ",
               rank + 1, " or ", rank + 2, " dimensions, not size ", input.sizes());
  Window window{rank, {}, {}};
  for (int64_t d = 0; d < rank; ++d) {
    window.axis(d) = {.input = input.size(d - rank),
                      .taps = per_axis("the kernel's size", kernel_size, d, rank, 1),
                      .stride = per_axis("stride", stride, d, rank, 1),
                      .padding = per_axis("padding", padding, d, rank, 0),
                      .dilation = per_axis("dilation", dilation, d, rank, 1)};
  }
  checked_mul(window.y.taps, window.x.taps);
  return window;
}

DimVector Window::result_sizes(const TensorBase& input, int64_t channels) const {
  DimVector sizes;
  if (input.dim() == rank + 2) sizes.push_back(input.size(0));
  sizes.push_back(channels);
  if (rank == 2) sizes.push_back(y.output);
  sizes.push_back(x.output);
  return sizes;
}

}  // namespace tensel
