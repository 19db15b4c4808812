// The extension module, tensel._C.
#include "python/buffers.h"
#include "python/casters.h"
#include "python/extension/host.h"
#include "python/generator.h"
#include "python/nested_lists.h"
#include "python/operators.h"
#include "tensel/runtime/parallel.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace tensel::python {

const Storage* to_storage(PyObject* object) {
  return nb::isinstance<Storage>(object) ? nb::inst_ptr<Storage>(object) : nullptr;
}

#ifdef TENSEL_HAS_GENERATOR
const Generator* to_generator(PyObject* object) {
  return nb::isinstance<Generator>(object) ? nb::inst_ptr<Generator>(object) : nullptr;
}
#else
const Generator* to_generator(PyObject*) { return nullptr; }
#endif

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

void define_module(nb::module_& module) {
  nb::register_exception_translator(translate);
  define_constants(module.ptr());
  define_operator_types();
  define_host(module.ptr());
  define_tensor(module.ptr());
  PyObject* ops = checked(PyImport_AddModule("tensel._ops"));
  for (const auto* family : declared_families()) define_operators(ops, *family);
  nb::module_::import_("tensel").attr("_ops") = nb::handle(ops);

  nb::class_<Storage>(module, "Storage");
  module.def("storage_of", [](const Tensor& tensor) { return tensor.storage(); });
#ifdef TENSEL_HAS_GENERATOR
  nb::class_<Generator>(module, "Generator")
      .def("__init__", [](Generator* self) { new (self) Generator(default_rng_seed_val); })
      .def("manual_seed", [](nb::object self, uint64_t seed) {
        nb::cast<Generator&>(self).set_current_seed(seed);
        return self;
      });
  nb::module_::import_("tensel").attr("Generator") = module.attr("Generator");
  nb::module_::import_("tensel").attr("manual_seed") = nb::cpp_function(&manual_seed);
#endif
  module.def("from_buffer", [](nb::handle exporter) { return from_buffer(exporter.ptr()); });
  module.def(
      "from_nested",
      [](nb::handle data, std::optional<ScalarType> dtype) {
        return from_nested(data.ptr(), dtype);
      },
      "data"_a.none(), "dtype"_a.none());
  module.def("promote_types", promote_types, "type1"_a, "type2"_a);
  module.def("can_cast", can_cast, "from_"_a, "to"_a);
  module.def("get_num_threads", get_num_threads);
  module.def("set_num_threads", set_num_threads);
}

}  // namespace
}  // namespace tensel::python

NB_MODULE(_C, module) { tensel::python::define_module(module); }
