#include "tensel/ops/kernels/losses.h"

#include "tensel/cpu/matrices.h"
#include "tensel/cpu/staging.h"

namespace tensel::cpu {

std::tuple<TensorBase, TensorBase> class_losses(const TensorBase& scores, const TensorBase& classes,
                                                const TensorBase& weight, int64_t ignore_index) {
  const int64_t dim = scores.dim() == 1 ? 0 : 1;
  const int64_t count = scores.size(dim);
  const int64_t area = product(scores.sizes().slice(dim + 1));
  const int64_t samples = classes.numel();
  const Parameters parameters(weight, scores.dtype());
  TensorBase each = allocate(classes.sizes(), scores.dtype(), scores.device());
  TensorBase total_weight = allocate({}, scores.dtype(), scores.device());
  visit_float_or_double(scores.dtype(), [&]<class T>() {
    const auto* weights = static_cast<const T*>(parameters.data());
    const int64_t* labels = classes.data_ptr<int64_t>();
    const T* planes = scores.data_ptr<T>();
    T* losses = each.data_ptr<T>();
    double total = 0;
    for (int64_t i = 0, pixel = 0; i < samples; ++i) {
      const int64_t label = labels[i];
      losses[i] = 0;
      if (label != ignore_index) {
        TENSEL_CHECK_INDEX(label >= 0 && label < count, "target ", label, " is not one of the ",
                           count, " classes");
        const T share = weights != nullptr ? weights[label] : 1;
        losses[i] = -planes[label * area + pixel] * share;
        total += share;
      }
      if (++pixel < area) continue;
      pixel = 0;
      planes += count * area;
    }
    *total_weight.data_ptr<T>() = static_cast<T>(total);
  });
  return {std::move(each), std::move(total_weight)};
}

}  // namespace tensel::cpu
