#include "tensel/composite/from_data.h"

#include <memory>

#include "tensel/core/enum_checks.h"
#include "tensel/dispatch/copy.h"

namespace tensel {
namespace {

struct Owner {
  std::function<void(void*)> deleter;
  void* data;
};

}  // namespace

Tensor from_blob(void* data, IntList sizes, TensorOptions options) {
  return from_blob(data, sizes, IntList(), nullptr, options);
}

Tensor from_blob(void* data, IntList sizes, IntList strides, TensorOptions options) {
  return from_blob(data, sizes, strides, nullptr, options);
}

Tensor from_blob(void* data, IntList sizes, std::function<void(void*)> deleter,
                 TensorOptions options) {
  return from_blob(data, sizes, IntList(), std::move(deleter), options);
}

Tensor from_blob(void* data, IntList sizes, IntList strides, std::function<void(void*)> deleter,
                 TensorOptions options) try {
  check_strides(sizes, strides);
  // Whatever can fail comes before the storage takes the deleter.
  Tensor result = without_storage(sizes, strides, options.dtype(), options.device());
  std::unique_ptr<Owner> owner;
  Deleter release;
  if (deleter) {
    owner = std::make_unique<Owner>(Owner{std::move(deleter), data});
    release.context = owner.get();
    release.function = [](void* context) {
      const std::unique_ptr<Owner> finished(static_cast<Owner*>(context));
      finished->deleter(finished->data);
    };
  }
  const Storage storage(data, result.impl().extent(), options.dtype(), options.device(), release);
  [[maybe_unused]] const Owner* now_the_storages = owner.release();
  result.impl().share_storage(storage.impl());
  return result;
} catch (...) {
  detail::rethrow_from("from_blob");
}

Tensor detail::copy_vector(const void* data, size_t count, ScalarType dtype,
                           TensorOptions options) try {
  check_enum(options);
  const Tensor borrowed = from_blob(const_cast<void*>(data), static_cast<int64_t>(count), dtype);
  return dispatch::clone(borrowed, options.or_else(dtype).dtype(), options.device());
} catch (...) {
  rethrow_from("tensor");
}

}  // namespace tensel
