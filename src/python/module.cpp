// The extension module, tensel._C, and beside it tensel._ops with every declared function.
#include "python/buffers.h"
#include "python/casters.h"
#include "python/classes.h"
#include "python/nested_lists.h"
#include "python/operators.h"
#include "tensel/cuda/runtime.h"
#include "tensel/runtime/parallel.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace tensel::python {
namespace {

void translate(const std::exception_ptr& exception, void* /*unused*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error&) {
    raise_in_python();
  } catch (const PythonError&) {
    raise_in_python();
  }
}

void define_declared(nb::module_& module) {
  PyObject* ops = checked(PyImport_AddModule("tensel._ops"));
  for (const auto* family : declared_families()) define_operators(ops, *family);
  nb::module_::import_("tensel").attr("_ops") = nb::handle(ops);
  module.def("result_fields", [](nb::handle function) { return result_fields(function.ptr()); });
}

void define_runtime(nb::module_& module) {
  module.def("get_num_threads", get_num_threads, "How many threads an operator may use.");
  module.def("set_num_threads", set_num_threads, "count"_a, "Limits the threads of operators.");
  module.def("empty_cache", empty_cache, "Returns cached main memory to the system.");
  module.def("set_cache_limit", set_cache_limit, "bytes"_a, "Bounds the cache of main memory.");
  module.def("cached_bytes", cached_bytes, "The main memory that the shared cache holds.");
  module.def("cuda_device_count", cuda::device_count);
  module.def("cuda_synchronize",
             [](Device device) { without_gil([&] { cuda::synchronize(device); }); });
  module.def("cuda_empty_cache", cuda::empty_cache);
  module.def("cuda_allow_tf32", cuda::allow_tf32);
  module.def("cuda_set_allow_tf32", cuda::set_allow_tf32);
  // Streams cross as addresses.
  module.def("cuda_current_stream", [](Device device) {
    return reinterpret_cast<uintptr_t>(cuda::current_stream(device));
  });
  module.def("cuda_make_stream_wait", [](uintptr_t consumer, Device device) {
    cuda::make_stream_wait(reinterpret_cast<cuda::Stream>(consumer), device);
  });
}

void define_module(nb::module_& module) {
  nb::register_exception_translator(translate);
  // Tensors and storages in global variables are commonly still alive at exit.
  nb::set_leak_warnings(false);
  module.attr("version") = TENSEL_VERSION;
  for (const auto define : {define_host, define_constants, define_tensor, define_storage,
                            define_generator, define_dlpack, define_io}) {
    define(module.ptr());
  }
  define_declared(module);
  define_runtime(module);
  module.def("from_buffer", [](nb::handle exporter) { return from_buffer(exporter.ptr()); });
  module.def(
      "from_nested",
      [](nb::handle data, std::optional<ScalarType> dtype) {
        return from_nested(data.ptr(), dtype);
      },
      "data"_a.none(), "dtype"_a.none());
  module.def("promote_types", promote_types, "type1"_a, "type2"_a,
             "The smallest dtype that holds both.");
  module.def("can_cast", can_cast, "from_"_a, "to"_a,
             "Whether a result may be written to an output of the other dtype.");
}

}  // namespace
}  // namespace tensel::python

NB_MODULE(_C, module) { tensel::python::define_module(module); }
