#include "tensel/ops/kernels/rearranging.h"

#include "tensel/cuda/staging.cuh"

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

void keep_band_(const TensorBase& self, const TensorBase& source, int64_t lowest, int64_t highest) {
  visit_width(self.element_size(), [&]<class T>() {
    const auto* from = static_cast<const T*>(source.defined() ? source.data_ptr() : nullptr);
    for_each_index(self.numel(), self.device(),
                   KeepBand<T>{static_cast<T*>(self.data_ptr()), from, self.size(-2), self.size(-1),
                               lowest, highest});
  });
}

}  // namespace tensel::cuda
