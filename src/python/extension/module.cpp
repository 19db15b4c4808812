// The module of a user's own operators. tensel_add_operators compiles this with its name.
#include "python/extension/host.h"
#include "tensel/runtime/parallel.h"

namespace tensel {
namespace python {

extern const ArrayRef<Overload> own_overloads;
static const Host* host;

}  // namespace python

// These take the place of libtensel.a's allocator and threads, so that both modules share one
// cache of memory and one set_num_threads. The lists stay empty.
constinit thread_local detail::FreeList detail::thread_free_lists[kSmallClassCount] = {};

void* detail::allocate_uncached(size_t bytes) { return python::host->allocate_block(bytes); }

void detail::free_uncached(void* block, size_t bytes) noexcept {
  python::host->free_block(block, bytes);
}

void detail::run_parallel(int64_t begin, int64_t end, int64_t grain_size,
                          FunctionRef<void(int64_t, int64_t)> body) {
  python::host->run_parallel(begin, end, grain_size, body);
}

}  // namespace tensel

PyMODINIT_FUNC TENSEL_INIT() {
  using namespace tensel::python;
  host = import_host();
  if (host == nullptr) return nullptr;
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT,
                                   TENSEL_MODULE,
                                   nullptr,
                                   -1,
                                   nullptr,
                                   nullptr,
                                   nullptr,
                                   nullptr,
                                   nullptr};
  PyObject* module = PyModule_Create(&definition);
  if (module != nullptr && host->define_operators(module, own_overloads) == nullptr)
    Py_CLEAR(module);
  return module;
}
