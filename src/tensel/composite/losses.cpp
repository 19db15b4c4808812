#include "tensel/composite/losses.h"

#include "tensel/ops/composite/losses.h"

namespace tensel::composite {
namespace {

void check_reduction(int64_t reduction) {
  TENSEL_CHECK(reduction >= Reduction::None && reduction < Reduction::END,
               "reduction must be 0 (none), 1 (mean) or 2 (sum), not ", reduction);
}

/// The class of each target, with 0 for those that are not `counted`.
Tensor checked_classes(const Tensor& target, const Tensor& counted, int64_t classes) {
  Tensor known = target.mul(counted);
  if (known.numel() == 0) return known;
  const auto lowest = known.min().item<int64_t>();
  const auto highest = known.max().item<int64_t>();
  TENSEL_CHECK_INDEX(lowest >= 0 && highest < classes, "target ", lowest < 0 ? lowest : highest,
                     " is not one of the ", classes, " classes");
  return known;
}

/// Each sample's loss, and what their sum is divided by to give the mean.
struct Losses {
  Tensor each;
  Tensor total_weight;
};

/// `scores` are log-probabilities along `dim`, times their classes' weights.
Losses losses_for_probabilities(const Tensor& scores, int64_t dim, const Tensor& target,
                                double smoothing) {
  TENSEL_CHECK(target.is_floating_point(), "a target of self's size must hold probabilities, not ",
               target.dtype());
  const double floor = smoothing / static_cast<double>(scores.size(dim));
  const Tensor shares = smoothing > 0 ? target.mul(1 - smoothing).add_(floor) : target;
  const Tensor each = scores.mul(shares).sum(dim).neg_();
  return {each, each.new_full({}, scores.size(dim) > 0 ? each.numel() : 0)};
}

Losses losses_for_classes(const Tensor& scores, int64_t dim, const Tensor& target,
                          const Tensor& weight, int64_t ignore_index, double smoothing) {
  TENSEL_CHECK(target.dtype() == kLong || target.dtype() == kByte,
               "class indices must be int64 or uint8, not ", target.dtype());
  DimVector sizes = scores.sizes();
  sizes.erase_at(dim);
  if (sizes.empty() && target.dim() == 1 && target.numel() == 1) {
    return losses_for_classes(scores, dim, target.view({}), weight, ignore_index, smoothing);
  }
  TENSEL_CHECK_VALUE(target.sizes() == sizes, "target must have size ", IntList(sizes), " or ",
                     scores.sizes(), ", not ", target.sizes());
  const Tensor counted = target.ne(ignore_index);
  const Tensor classes = checked_classes(target.to(kLong), counted, scores.size(dim));
  Tensor picked = scores.gather(dim, classes.unsqueeze(dim)).squeeze(dim);
  if (smoothing > 0) picked.mul_(1 - smoothing).add_(scores.mean(dim), smoothing);
  const Tensor weights =
      weight.defined() ? tensel::where(counted, weight.take(classes), 0) : counted;
  return {tensel::where(counted, picked.neg_(), 0), weights.sum(scores.dtype())};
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
  // Sums of 16-bit losses, and their counts, would overflow.
  Tensor scores = self.log_softmax(dim, math_dtype(self.dtype()));
  if (weight.defined()) {
    TENSEL_CHECK(weight.sizes() == IntList(self.size(dim)),
                 "weight must have one value for each of ", self.size(dim), " classes, not size ",
                 weight.sizes());
    DimVector sizes(self.dim(), 1);
    sizes[dim] = self.size(dim);
    scores.mul_(weight.view(sizes));
  }
  const bool is_soft = target.sizes() == self.sizes();
  TENSEL_CHECK(!is_soft || ignore_index < 0, "ignore_index does not apply to probabilities");
  auto [loss, total_weight] =
      is_soft ? losses_for_probabilities(scores, dim, target, label_smoothing)
              : losses_for_classes(scores, dim, target, weight, ignore_index, label_smoothing);
  if (reduction != Reduction::None) loss = loss.sum();
  if (reduction == Reduction::Mean) loss.div_(total_weight);
  return loss.to(is_soft ? promote_types(self.dtype(), target.dtype()) : self.dtype());
}

}  // namespace tensel::composite
