#include "python/extension/host.h"

#include "python/operators.h"
#include "tensel/runtime/parallel.h"

namespace tensel::python {
namespace {

std::optional<Tensor> to_tensor(PyObject* object) {
  return is_tensor(object) ? std::optional(unwrap(object)) : std::nullopt;
}

template <class T>
PyObject* to_python(const T& value) {
  return wrap(value);
}

}  // namespace

void define_host(PyObject* module) {
  static Host host = {
      kHostVersion,
      [](PyObject* guest, ArrayRef<Overload> overloads) {
        return guarded([&] {
          define_operators(guest, overloads);
          return guest;
        });
      },
      [](size_t bytes) { return allocate_block(bytes); },
      [](void* block, size_t bytes) { free_block(block, bytes); },
      detail::run_parallel,
      raise_in_python,
      {to_tensor, to_python},
      {[](PyObject* object) { return to_scalar(object); }, to_python},
      {to_dtype, to_python},
      {to_device, to_python},
  };
  const Reference capsule = own(PyCapsule_New(&host, kHostCapsule, nullptr));
  check_status(PyObject_SetAttrString(module, "_host", capsule.get()));
}

}  // namespace tensel::python
