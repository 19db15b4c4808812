#include "tensel/dispatch/results.h"

namespace tensel::dispatch {
namespace {

bool fits(const TensorImpl& out, const Spec& spec, Device device,
          ArrayRef<const TensorBase*> inputs) {
  const bool same_layout =
      spec.strides.empty() ? out.is_contiguous() : out.strides() == spec.strides;
  if (!same_layout || out.sizes() != spec.sizes || out.dtype() != spec.dtype ||
      out.device() != device || out.storage().is_read_only()) {
    return false;
  }
  for (const TensorBase* input : inputs) {
    if (input->defined() && may_overlap(out, input->impl())) return false;
  }
  return true;
}

void check_delivery(const TensorBase& out, const TensorBase& result, Casting casting) {
  if (out.device() != result.device()) refuse_mixed_devices(result.device(), out.device());
  const bool allowed = casting == Casting::Exact ? result.dtype() == out.dtype()
                                                 : can_cast(result.dtype(), out.dtype());
  TENSEL_CHECK(allowed, "a result of dtype ", result.dtype(), " cannot be written to a tensor of ",
               out.dtype());
  out.sizes() == result.sizes() ? check_target(out) : out.check_writable();
}

}  // namespace

TensorBase make_result(const Spec& spec, Device device, const TensorBase* hint,
                       ArrayRef<const TensorBase*> inputs) {
  if (hint != nullptr && fits(hint->impl(), spec, device, inputs)) return *hint;
  return spec.strides.empty() ? allocate(spec.sizes, spec.dtype, device)
                              : allocate(spec.sizes, spec.strides, spec.dtype, device);
}

void make_scalar(TensorBase& result) {
  TENSEL_CHECK(result.numel() == 1, "a 0-dim input gives one element, not size ", result.sizes());
  if (result.use_count() > 1) result = alias_of(result);
  result.impl().set_contiguous({});
}

void deliver(std::initializer_list<Delivery> deliveries, Casting casting) {
  for (const Delivery& delivery : deliveries) {
    check_delivery(delivery.out, delivery.result, casting);
    for (const Delivery* earlier = deliveries.begin(); earlier != &delivery; ++earlier) {
      TENSEL_CHECK(!earlier->out.is_same(delivery.out), "the out tensors must be distinct");
    }
  }
  // Every storage grows before any shape changes, because growing is the step that can fail.
  for (const auto& [out, result] : deliveries) {
    if (out.sizes() != result.sizes()) {
      resize(alias_of(out), result.sizes(), strides_like(result.impl()));
    }
  }
  for (const auto& [out, result] : deliveries) {
    if (out.sizes() != result.sizes()) resize(out, result.sizes(), strides_like(result.impl()));
    copy(out, result);
  }
}

void detail::copy_in_place(const TensorBase& self, const TensorBase& result) {
  TENSEL_CHECK(self.sizes() == result.sizes(), "a result of size ", result.sizes(),
               " cannot be written in place to a tensor of size ", self.sizes());
  check_delivery(self, result, Casting::SameCategoryOrHigher);
  copy(self, result);
}

}  // namespace tensel::dispatch
