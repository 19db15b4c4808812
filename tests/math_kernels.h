// The vector math functions as loops over arrays, once per target.
#if defined(TENSEL_TESTS_MATH_KERNELS_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSEL_TESTS_MATH_KERNELS_H_
#undef TENSEL_TESTS_MATH_KERNELS_H_
#else
#define TENSEL_TESTS_MATH_KERNELS_H_
#endif

#include "math_reference.h"
#include "tensel/math/vector.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::HWY_NAMESPACE {

namespace m = math::HWY_NAMESPACE;

/// Defines name_kernel, which evaluates an expression of x and y. `count` is a multiple of 64.
#define TENSEL_MATH_KERNEL(name, ...)                                  \
  template <class T>                                                   \
  void name##_kernel(const T* xs, const T* ys, T* out, size_t count) { \
    for (size_t i = 0; i < count; i += m::kLanes<T>) {                 \
      const auto x = m::load(xs + i);                                  \
      [[maybe_unused]] const auto y = m::load(ys + i);                 \
      m::store(__VA_ARGS__, out + i);                                  \
    }                                                                  \
  }
#define TENSEL_UNARY_KERNEL(name) TENSEL_MATH_KERNEL(name, m::name(x))
#define TENSEL_BINARY_KERNEL(name) TENSEL_MATH_KERNEL(name, m::name(x, y))
#define TENSEL_KERNEL_ENTRY(name) name##_kernel<T>,

TENSEL_UNARY_MATH(TENSEL_UNARY_KERNEL)
TENSEL_BINARY_MATH(TENSEL_BINARY_KERNEL)

/// In the order of reference::kFunctions.
template <class T>
constexpr void (*kMathKernels[])(const T*, const T*, T*, size_t) = {
    TENSEL_UNARY_MATH(TENSEL_KERNEL_ENTRY) TENSEL_BINARY_MATH(TENSEL_KERNEL_ENTRY)};

}  // namespace tensel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
