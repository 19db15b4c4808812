#include "tensel/composite/losses.h"

#include <algorithm>

#include "tensel/ops/composite/distances.h"
#include "tensel/ops/composite/losses.h"

namespace tensel::composite {
namespace {

void check_reduction(int64_t reduction) {
  TENSEL_CHECK(reduction >= Reduction::None && reduction < Reduction::END,
               "reduction must be 0 (none), 1 (mean) or 2 (sum), not ", reduction);
}

/// Each sample's loss, and what their sum is divided by to give the mean.
using Losses = std::tuple<Tensor, Tensor>;

/// class_losses for devices that have no such kernel.
Losses gather_losses(const Tensor& scores, int64_t dim, const Tensor& target, const Tensor& weight,
                     int64_t ignore_index) {
  const Tensor counted = target.ne(ignore_index);
  const Tensor classes = target.mul(counted);
  if (classes.numel() > 0) {
    const auto lowest = classes.min().item<int64_t>();
    const auto highest = classes.max().item<int64_t>();
    TENSEL_CHECK_INDEX(lowest >= 0 && highest < scores.size(dim), "target ",
                       lowest < 0 ? lowest : highest, " is not one of the ", scores.size(dim),
                       " classes");
  }
  const Tensor weights =
      weight.defined() ? tensel::where(counted, weight.take(classes), 0) : counted;
  const Tensor picked = scores.gather(dim, classes.unsqueeze(dim)).squeeze(dim);
  return {tensel::where(counted, picked.neg_().mul_(weights), 0), weights.sum(scores.dtype())};
}

/// The checked arguments of a cross-entropy.
struct CrossEntropy {
  /// Works through large logits a part at a time, so that their log-probabilities stay in the
  /// cache.
  Losses losses(const Tensor& logits, const Tensor& target) const {
    constexpr int64_t kPartElements = 1 << 18;
    if (logits.numel() <= 2 * kPartElements || !logits.is_cpu()) return at_once(logits, target);
    int64_t along = 0;
    while (along < logits.dim() && (along == dim || logits.size(along) == 1)) ++along;
    if (along == logits.dim()) return at_once(logits, target);

    const int64_t size = logits.size(along);
    const int64_t slice = logits.numel() / size;
    // Threads share the classes of no sample, so a part has several.
    const int64_t step = std::max(kPartElements / slice, ceil_div(8, slice / logits.size(dim)));
    if (step >= size) return at_once(logits, target);
    const int64_t sample_dim = std::max<int64_t>(along - 1, 0);
    std::vector<Tensor> parts;
    double total_weight = 0;
    for (int64_t first = 0; first < size; first += step) {
      const int64_t count = std::min(step, size - first);
      const auto [each, weights] =
          losses(logits.narrow(along, first, count),
                 target.narrow(is_soft ? along : sample_dim, first, count));
      parts.push_back(each);
      total_weight += weights.item<double>();
    }
    return {tensel::cat(parts, sample_dim), parts[0].new_full({}, total_weight)};
  }

  Losses at_once(const Tensor& logits, const Tensor& target) const {
    // Sums of 16-bit losses, and their counts, would overflow.
    const Tensor scores = logits.log_softmax(dim, math_dtype(logits.dtype()));
    return is_soft ? for_probabilities(scores, target) : for_classes(scores, target.to(kLong));
  }

  Losses for_probabilities(const Tensor& scores, const Tensor& target) const {
    const double floor = smoothing / static_cast<double>(scores.size(dim));
    const Tensor shares = smoothing > 0 ? target.mul(1 - smoothing).add_(floor) : target;
    const Tensor each =
        internal::sum_of_products(weigh(scores), shares, dim, false, std::nullopt).neg_();
    return {each, each.new_full({}, scores.size(dim) > 0 ? each.numel() : 0)};
  }

  Losses for_classes(const Tensor& scores, const Tensor& classes) const {
    Losses losses = scores.is_cpu() ? internal::class_losses(scores, classes, weight, ignore_index)
                                    : gather_losses(scores, dim, classes, weight, ignore_index);
    if (smoothing > 0) {
      const Tensor spread = tensel::where(classes.ne(ignore_index), weigh(scores).mean(dim), 0);
      std::get<0>(losses).mul_(1 - smoothing).sub_(spread, smoothing);
    }
    return losses;
  }

  /// Multiplies each class by its weight, in place.
  Tensor weigh(const Tensor& scores) const {
    if (!weight.defined()) return scores;
    DimVector sizes(scores.dim(), 1);
    sizes[dim] = scores.size(dim);
    return scores.mul_(weight.view(sizes));
  }

  int64_t dim;  ///< Of the classes.
  bool is_soft;
  const Tensor& weight;
  int64_t ignore_index;
  double smoothing;
};

/// `target` with a class index for each sample of `logits`.
Tensor checked_classes(const Tensor& logits, int64_t dim, const Tensor& target) {
  TENSEL_CHECK(target.dtype() == kLong || target.dtype() == kByte,
               "class indices must be int64 or uint8, not ", target.dtype());
  DimVector sizes = logits.sizes();
  sizes.erase_at(dim);
  if (sizes.empty() && target.dim() == 1 && target.numel() == 1) return target.view({});
  TENSEL_CHECK_VALUE(target.sizes() == sizes, "target must have size ", IntList(sizes), " or ",
                     logits.sizes(), ", not ", target.sizes());
  return target;
}

}  // namespace

Tensor mse_loss(const Tensor& self, const Tensor& target, int64_t reduction) {
  check_reduction(reduction);
  if (reduction == Reduction::None) return internal::squared_errors(self, target);
  return reduction == Reduction::Mean ? internal::squared_error_mean(self, target)
                                      : internal::squared_error_sum(self, target);
}

Tensor l1_loss(const Tensor& self, const Tensor& target, int64_t reduction) {
  check_reduction(reduction);
  if (!self.is_floating_point() && !target.is_floating_point()) {
    Tensor errors = self.sub(target).abs_();
    if (reduction == Reduction::None) return errors;
    return reduction == Reduction::Mean ? errors.mean() : errors.sum();
  }
  if (reduction == Reduction::None) return internal::absolute_errors(self, target);
  return reduction == Reduction::Mean ? internal::absolute_error_mean(self, target)
                                      : internal::absolute_error_sum(self, target);
}

Tensor cross_entropy_loss(const Tensor& self, const Tensor& target, const Tensor& weight,
                          int64_t reduction, int64_t ignore_index, double label_smoothing) {
  check_reduction(reduction);
  TENSEL_CHECK(self.dim() > 0, "self needs a dimension of classes");
  TENSEL_CHECK(label_smoothing <= 1, "label_smoothing must be at most 1, not ", label_smoothing);
  const int64_t dim = self.dim() == 1 ? 0 : 1;
  TENSEL_CHECK(!weight.defined() || weight.sizes() == IntList(self.size(dim)),
               "weight must have one value for each of ", self.size(dim), " classes, not size ",
               weight.sizes());
  const bool is_soft = target.sizes() == self.sizes();
  TENSEL_CHECK(!is_soft || ignore_index < 0, "ignore_index does not apply to probabilities");
  TENSEL_CHECK(!is_soft || target.is_floating_point(),
               "a target of self's size must hold probabilities, not ", target.dtype());
  const CrossEntropy entropy{dim, is_soft, weight, ignore_index, label_smoothing};
  auto [loss, total_weight] =
      entropy.losses(self, is_soft ? target : checked_classes(self, dim, target));
  if (reduction != Reduction::None) loss = loss.sum();
  if (reduction == Reduction::Mean) loss.div_(total_weight);
  return loss.to(is_soft ? promote_types(self.dtype(), target.dtype()) : self.dtype());
}

}  // namespace tensel::composite
