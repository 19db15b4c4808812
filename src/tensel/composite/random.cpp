#include "tensel/ops/composite/random.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "tensel/composite/operators.h"
#include "tensel/dispatch/arguments.h"
#include "tensel/math/random.h"
#include "tensel/shape/broadcast.h"

namespace tensel::composite {
namespace {

using math::Distribution;
using OptionalGenerator = std::optional<Generator>;

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

/// Calls `kernel(dense, seed, offset)` to fill self, and moves the generator on.
template <class Kernel>
void draw(const Tensor& self, const OptionalGenerator& given, const Kernel& kernel) {
  dispatch::check_target(self);
  const Generator& generator =
      given && given->defined() ? *given : detail::getDefaultCPUGenerator();
  const auto seed = static_cast<int64_t>(generator.current_seed());
  const auto offset = static_cast<int64_t>(generator.next_offset());
  if (self.is_non_overlapping_and_dense()) {
    kernel(self, seed, offset);
  } else {
    const Tensor dense = tensel::empty_like(self);
    kernel(dense, seed, offset);
    self.copy_(dense);
  }
}

void draw_reals(const Tensor& self, const OptionalGenerator& generator, Distribution distribution,
                double shift, double scale, double limit = kNoLimit) {
  draw(self, generator, [&](const Tensor& dense, int64_t seed, int64_t offset) {
    internal::draw_reals_(dense, static_cast<int64_t>(distribution), shift, scale, limit, seed,
                          offset);
  });
}

/// The greatest value of a floating dtype that is less than `bound`.
double greatest_below(double bound, ScalarType dtype) {
  return visit_dtype<kFloatingDtypes>(dtype, [&]<class T>() {
    const T nearest = convert<T>(bound);
    if (convert<double>(nearest) < bound) return convert<double>(nearest);
    using Bits = std::conditional_t<sizeof(T) == 2, uint16_t,
                                    std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;
    const bool positive = convert<double>(nearest) > 0;
    const auto magnitude = std::bit_cast<Bits>(convert<T>(std::abs(bound)));
    const auto next = std::bit_cast<T>(static_cast<Bits>(positive ? magnitude - 1 : magnitude + 1));
    return positive ? convert<double>(next) : -convert<double>(next);
  });
}

/// The end of the run of integers from 0 that the dtype holds exactly.
int64_t last_exact_integer(ScalarType dtype) {
  if (is_floating(dtype))
    return int64_t{1} << (dtype == kDouble ? 53 : math::uniform_digits(dtype));
  return visit_dtype<kIntegerDtypes | DtypeSet::of(kBool)>(
      dtype, []<class T>() { return int64_t{std::numeric_limits<T>::max()}; });
}

/// The gap between the integers that the dtype holds near `value`.
uint64_t spacing_near(int64_t value, ScalarType dtype) {
  if (!is_floating(dtype)) return 1;
  const auto magnitude = static_cast<uint64_t>(value < 0 ? ~value : value);
  return std::bit_ceil(magnitude / static_cast<uint64_t>(last_exact_integer(dtype)) + 1);
}

/// Fills self with integers from `low` to `last`, both included.
void draw_integers(const Tensor& self, int64_t low, int64_t last,
                   const OptionalGenerator& generator) {
  const ScalarType dtype = self.dtype();
  const bool fits =
      dtype == kBool ? low >= 0 && last <= 1 : Scalar(low).fits(dtype) && Scalar(last).fits(dtype);
  TENSEL_CHECK(fits, "the integers from ", low, " to ", last, " are out of bounds for ", dtype);
  // The ends move inwards to values that the dtype holds, so that no draw is rounded past them.
  const uint64_t up = -static_cast<uint64_t>(low) & (spacing_near(low, dtype) - 1);
  const uint64_t down = static_cast<uint64_t>(last) & (spacing_near(last, dtype) - 1);
  const uint64_t span = static_cast<uint64_t>(last) - static_cast<uint64_t>(low);
  TENSEL_CHECK(low <= last && up + down <= span, dtype, " holds no integer from ", low, " to ",
               last);
  draw(self, generator, [&](const Tensor& dense, int64_t seed, int64_t offset) {
    internal::draw_integers_(dense, low + static_cast<int64_t>(up),
                             static_cast<int64_t>(span - up - down + 1), seed, offset);
  });
}

void check_deviations(const Tensor& std) {
  if (std.numel() == 0) return;
  const auto least = std.min().item<double>();
  TENSEL_CHECK(least >= 0, "std must not be negative or NaN, but has ", least);
}

}  // namespace

void uniform_(const Tensor& self, double low, double to, const OptionalGenerator& generator) {
  const ScalarType dtype = self.dtype();
  TENSEL_CHECK(low <= to, "the range [", low, ", ", to, ") must not be reversed or NaN");
  TENSEL_CHECK(std::isfinite(to - low) && Scalar(low).fits(dtype) && Scalar(to).fits(dtype) &&
                   Scalar(to - low).fits(dtype),
               "the range [", low, ", ", to, ") is out of bounds for ", dtype);
  draw_reals(self, generator, Distribution::Uniform, low, to - low,
             std::max(low, greatest_below(to, dtype)));
}

void normal_(const Tensor& self, double mean, double std, const OptionalGenerator& generator) {
  TENSEL_CHECK(std >= 0, "std must not be negative or NaN, but is ", std);
  draw_reals(self, generator, Distribution::Normal, mean, std);
}

void exponential_(const Tensor& self, double lambd, const OptionalGenerator& generator) {
  TENSEL_CHECK(lambd > 0, "lambd must be positive, not ", lambd);
  draw_reals(self, generator, Distribution::Exponential, 0, 1 / lambd);
}

void random_(const Tensor& self, const OptionalGenerator& generator) {
  composite::random_(self, 0, std::nullopt, generator);
}

void random_(const Tensor& self, int64_t to, const OptionalGenerator& generator) {
  composite::random_(self, 0, to, generator);
}

void random_(const Tensor& self, int64_t low, std::optional<int64_t> to,
             const OptionalGenerator& generator) {
  TENSEL_CHECK(!to || low < *to, "the range [", low, ", ", *to, ") is empty");
  draw_integers(self, low, to ? *to - 1 : last_exact_integer(self.dtype()), generator);
}

Tensor randperm(int64_t n, const OptionalGenerator& generator, TensorOptions options) {
  options = options.or_else(kLong);
  check_dtype(options.dtype(), kNumericDtypes);
  TENSEL_CHECK(n >= 0, "n must not be negative, but is ", n);
  TENSEL_CHECK(n - 1 <= last_exact_integer(options.dtype()), options.dtype(),
               " does not hold every integer below ", n);
  const Tensor result = tensel::empty({n}, options);
  const bool has_room = result.is_cpu() && result.dtype() == kLong;
  const Tensor order = has_room ? result : tensel::empty({n}, kLong);
  draw(order, generator, internal::draw_permutation_);
  return has_room ? result : result.copy_(order);
}

Tensor normal(const Tensor& mean, double std, const OptionalGenerator& generator) {
  return tensel::normal(0, std, mean.sizes(), generator, mean.options()).add_(mean);
}

Tensor normal(double mean, const Tensor& std, const OptionalGenerator& generator) {
  check_deviations(std);
  return tensel::randn(std.sizes(), generator, std.options()).mul_(std).add_(mean);
}

Tensor normal(const Tensor& mean, const Tensor& std, const OptionalGenerator& generator) {
  check_deviations(std);
  const DimVector sizes = broadcast_shapes(mean.sizes(), std.sizes());
  return tensel::randn(sizes, generator, mean.options()).mul_(std).add_(mean);
}

void bernoulli_(const Tensor& self, double p, const OptionalGenerator& generator) {
  TENSEL_CHECK(0 <= p && p <= 1, "p must be in [0, 1], not ", p);
  draw_reals(self, generator, Distribution::Bernoulli, 0, p);
}

void bernoulli_(const Tensor& self, const Tensor& p, const OptionalGenerator& generator) {
  dispatch::check_target(self);
  check_dtype(p.dtype(), kFloatingDtypes);
  TENSEL_CHECK(broadcasts_to(p.sizes(), self.sizes()), "p of size ", p.sizes(),
               " does not broadcast to size ", self.sizes());
  if (p.numel() > 0) {
    const auto [min, max] = tensel::aminmax(p);
    const auto least = min.item<double>();
    const auto greatest = max.item<double>();
    TENSEL_CHECK(0 <= least && greatest <= 1, "probabilities must be in [0, 1], but range from ",
                 least, " to ", greatest);
  }
  const ScalarType dtype = math_dtype(p.dtype());
  const bool has_room =
      self.dtype() == dtype && self.device() == p.device() && !may_overlap(self.impl(), p.impl());
  if (has_room) {
    internal::one_if_below_(self.uniform_(0, 1, generator), p);
  } else {
    tensel::lt_out(self, tensel::empty_like(self, dtype).uniform_(0, 1, generator), p);
  }
}

}  // namespace tensel::composite

namespace tensel {

Tensor Generator::get_state() const {
  const uint64_t words[] = {current_seed(), get_offset()};
  Tensor bytes = empty({sizeof(words)}, kByte);
  std::memcpy(bytes.data_ptr(), words, sizeof(words));
  return bytes;
}

void Generator::set_state(const Tensor& state) const {
  uint64_t words[2];
  TENSEL_CHECK(state.dtype() == kByte && state.numel() == sizeof(words),
               "a generator's state is 16 uint8 values, not ", state.numel(), " of ",
               state.dtype());
  std::memcpy(words, state.cpu().contiguous().data_ptr(), sizeof(words));
  set_current_seed(words[0]);
  set_offset(words[1]);
}

}  // namespace tensel
