// What generated wrappers do with results.
//
// An out or in-place form passes its target to the body as a hint. The body writes there only if
// nothing can go wrong; otherwise it makes a new result, which is then checked and copied. So a
// refused call changes nothing, and overlapping inputs are read before they are written.
#pragma once

#include <initializer_list>

#include "tensel/dispatch/arguments.h"
#include "tensel/shape/spec.h"

namespace tensel::dispatch {

/// Whether `out` may have another dtype than the result.
enum class Casting : uint8_t { Exact, SameCategoryOrHigher };

/// `*hint` if a kernel can write the result there, or else a new tensor.
TensorBase make_result(const Spec& spec, Device device, const TensorBase* hint = nullptr,
                       ArrayRef<const TensorBase*> inputs = {});

/// Applies a scalar_check rule to a result of one element.
void make_scalar(TensorBase& result);

struct Delivery {
  const TensorBase& out;
  const TensorBase& result;
};

/// Copies results to their `out` arguments, which are resized to fit.
void deliver(std::initializer_list<Delivery> deliveries, Casting casting);
inline void deliver(const TensorBase& out, const TensorBase& result, Casting casting) {
  if (!out.is_same(result)) deliver({{out, result}}, casting);
}

namespace detail {
void copy_in_place(const TensorBase& self, const TensorBase& result);
}

inline void deliver_in_place(const TensorBase& self, const TensorBase& result) {
  if (!self.is_same(result)) detail::copy_in_place(self, result);
}

}  // namespace tensel::dispatch
