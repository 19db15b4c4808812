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

/// A view with the geometry that `out` will have, which its storage may not yet have room for.
TensorBase as_delivered(const Delivery& delivery) {
  const auto& [out, result] = delivery;
  if (out.sizes() == result.sizes()) return out;
  TensorBase view = alias_of(out);
  view.impl().set_dims(result.sizes(), strides_like(result.impl()));
  view.impl().refresh();
  return view;
}

void check_disjoint(const Delivery& one, const Delivery& other) {
  if (!one.out.is_alias_of(other.out) && !may_overlap(one.out.impl(), other.out.impl())) return;
  TENSEL_CHECK(!share_a_byte(as_delivered(one).impl(), as_delivered(other).impl()),
               "the out tensors must not share memory");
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
      check_disjoint(*earlier, delivery);
    }
    if (delivery.out.sizes() == delivery.result.sizes()) continue;
    const StorageImpl& storage = delivery.out.impl().storage();
    TENSEL_CHECK(
        as_delivered(delivery).impl().needed_bytes() <= storage.nbytes() || storage.resizable(),
        "cannot grow a storage of ", storage.nbytes(), " bytes for size ", delivery.result.sizes(),
        ": its memory is borrowed or shared with another library");
  }
  // Every storage grows before any shape changes, because growing is the step that can fail.
  for (const Delivery& delivery : deliveries) {
    if (delivery.out.sizes() == delivery.result.sizes()) continue;
    delivery.out.impl().storage().grow(as_delivered(delivery).impl().needed_bytes());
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
