#include "python/extension/host.h"

#include "python/operators.h"
#include "tensel/runtime/parallel.h"

namespace tensel::python {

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
  };
  const Reference capsule = own(PyCapsule_New(&host, kHostCapsule, nullptr));
  check_status(PyObject_SetAttrString(module, "_host", capsule.get()));
}

}  // namespace tensel::python
