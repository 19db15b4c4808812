// Scatters. Values that meet in one element are combined atomically, in no fixed order.
#include "tensel/ops/kernels/scattering.h"

#include <cuda/atomic>

#include "tensel/cuda/indexed.cuh"
#include "tensel/cuda/packets.cuh"
#include "tensel/math/scalar_arithmetic.h"

namespace tensel::cuda {
namespace {

template <class T>
__device__ T combined(T target, T value, Combine how) {
  namespace m = math::scalar;
  const auto a = device_cast<Lane<MathType<T>>>(target);
  const auto b = device_cast<Lane<MathType<T>>>(value);
  if (how == kAdd || how == kMultiply)
    return device_cast<T>(how == kAdd ? m::add(a, b) : m::mul(a, b));
  return device_cast<T>(how == kMaximum ? m::maximum(a, b) : m::minimum(a, b));
}

template <class T>
struct CombineElements {
  using Bits =
      std::conditional_t<sizeof(T) == 8, uint64_t,
                         std::conditional_t<sizeof(T) == 4, uint32_t,
                                            std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>>;

  __device__ void operator()(int64_t i) const {
    const auto [dense, indexed] =
        walk.is_usual() ? walk.locate<1>(i) : walk.locate<IndexWalk::kIndices>(i);
    const T value = *reinterpret_cast<const T*>(dense);
    if constexpr (sizeof(T) >= 4) {
      if (how == kAdd) {
        atomic_at<T>(indexed).fetch_add(value, ::cuda::memory_order_relaxed);
        return;
      }
    }
    const auto target = atomic_at<Bits>(indexed);
    Bits seen = target.load(::cuda::memory_order_relaxed);
    while (!target.compare_exchange_weak(
        seen, detail::bit_cast<Bits>(combined(detail::bit_cast<T>(seen), value, how)),
        ::cuda::memory_order_relaxed)) {
    }
  }

  template <class U>
  static __device__ auto atomic_at(char* address) {
    return ::cuda::atomic_ref<U, ::cuda::thread_scope_device>(*reinterpret_cast<U*>(address));
  }

  IndexWalk walk;
  Combine how;
};

void run_scatter(IndexPlan&& plan, int64_t combine, Device device) {
  plan.arrange(plan.memory_order());
  if (combine == kAssign) return move_elements(plan, false, device);
  visit_dtypes<kAllDtypes.bits>(plan.dtypes[0], [&](auto tag) {
    using T = typename decltype(tag)::type;
    for_each_index(plan.numel(), device,
                   CombineElements<T>{IndexWalk(plan), static_cast<Combine>(combine)});
  });
}

}  // namespace

void scatter_slices_(const TensorBase& self, IntList dims, ArrayRef<TensorBase> indices,
                     const TensorBase& values, int64_t combine, bool wraps) {
  check_indices(self, dims, indices, wraps, [] {});
  const IndexedShape shape(self.sizes(), dims, indices);
  if (product(shape.sizes) == 0) return;
  run_scatter(IndexPlan(values.impl(), self.impl(), dims, indices, shape, wraps), combine,
              self.device());
}

void scatter_elements_(const TensorBase& self, int64_t dim, const TensorBase& index,
                       const TensorBase& src, int64_t combine, bool /*is_new*/) {
  if (index.numel() == 0) return;
  check_indices(self, dim, index, false, [] {});
  run_scatter(IndexPlan(src.impl(), self.impl(), dim, index.impl(), false), combine, self.device());
}

}  // namespace tensel::cuda
