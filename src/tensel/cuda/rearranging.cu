#include "tensel/ops/kernels/rearranging.h"

#include "tensel/cuda/staging.cuh"
#include "tensel/shape/border.h"

namespace tensel::cuda {
namespace {

template <class T>
struct KeepBand {
  __device__ void operator()(int64_t i) const {
    const int64_t diagonal = i % columns - i / columns % rows;
    if (diagonal < lowest || diagonal > highest) {
      target[i] = 0;
    } else if (source) {
      target[i] = source[i];
    }
  }

  T* target;
  const T* source;
  int64_t rows, columns, lowest, highest;
};

template <class T>
struct Shift {
  struct Axis {
    int64_t size, source_size, source_stride, before;
  };

  __device__ void operator()(int64_t i) const {
    int64_t offset = 0;
    int64_t rest = i;
    for (int d = 0; d < rank; rest /= axes[d++].size) {
      const Axis& axis = axes[d];
      const int64_t position =
          position_inside(rest % axis.size - axis.before, axis.source_size, border);
      if (position < 0) {
        target[i] = value;
        return;
      }
      offset += position * axis.source_stride;
    }
    target[i] = source[offset];
  }

  T* target;
  const T* source;
  Border border;
  T value;
  int rank;
  Axis axes[kMaxRank];  ///< In the target's memory order, innermost first.
};

}  // namespace

void flip(const TensorBase& result, const TensorBase& self, DimSet dims) {
  IterationPlan plan(result.sizes(), 2);
  plan.set_tensor(0, result.impl());
  plan.set_tensor(1, self.impl());
  const DimVector order = plan.memory_order();
  for (const int64_t d : dims.list()) {
    if (plan.sizes[d] == 1) continue;
    plan.data[1] += (plan.sizes[d] - 1) * plan.strides[1][d];
    plan.strides[1][d] = -plan.strides[1][d];
  }
  plan.arrange(order);
  run_copy(plan, result.device());
}

void shift_into_(const TensorBase& self, const TensorBase& source, IntList before, int64_t border,
                 const Scalar& value) {
  visit_width(self.element_size(), [&]<class T>() {
    Shift<T> shift = {};
    shift.target = static_cast<T*>(self.data_ptr());
    shift.source = static_cast<const T*>(source.data_ptr());
    shift.border = static_cast<Border>(border);
    value.store(&shift.value, self.dtype());
    for (const int64_t d : dims_by_stride(self.strides())) {
      shift.axes[shift.rank++] = {self.size(d), source.size(d), source.stride(d), before[d]};
    }
    for_each_index(self.numel(), self.device(), shift);
  });
}

void keep_band_(const TensorBase& self, const TensorBase& source, int64_t lowest, int64_t highest) {
  visit_width(self.element_size(), [&]<class T>() {
    const auto* from = static_cast<const T*>(source.defined() ? source.data_ptr() : nullptr);
    for_each_index(self.numel(), self.device(),
                   KeepBand<T>{static_cast<T*>(self.data_ptr()), from, self.size(-2), self.size(-1),
                               lowest, highest});
  });
}

}  // namespace tensel::cuda
