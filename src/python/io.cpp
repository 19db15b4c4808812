// Printing and files. Paths arrive as the file system's bytes.
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>

#include "python/casters.h"
#include "python/classes.h"
#include "python/gil.h"
#include "tensel/io/files.h"
#include "tensel/io/print.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace tensel::python {
namespace {

FilePath path_of(const nb::bytes& path) { return std::string(path.c_str(), path.size()); }

void define_printing(nb::module_& module) {
  nb::class_<PrintOptions>(module, "PrintOptions")
      .def(nb::init<>())
      .def_rw("precision", &PrintOptions::precision)
      .def_rw("threshold", &PrintOptions::threshold)
      .def_rw("edgeitems", &PrintOptions::edgeitems)
      .def_rw("linewidth", &PrintOptions::linewidth)
      .def_rw("sci_mode", &PrintOptions::sci_mode, nb::arg().none());
  module.def("get_printoptions", get_printoptions);
  module.def("set_printoptions", set_printoptions);
  module.def("to_string", [](const Tensor& tensor) { return to_string(tensor); });
  module.def(
      "get_summarized_data", [](const Tensor& tensor) { return get_summarized_data(tensor); },
      "tensor"_a, "The first and last `edgeitems` of each long dimension.");
}

template <auto load_file>
auto load_from(const nb::bytes& path, bool mmap) {
  const FilePath file = path_of(path);
  return without_gil([&] { return load_file(file, {.mmap = mmap}); });
}

void define_files(nb::module_& module) {
  module.def("load", load_from<load>);
  module.def("load_tensors", load_from<load_tensors>);
  module.def("load_metadata", [](const nb::bytes& path) { return load_metadata(path_of(path)); });
  module.def("save", [](const Tensor& tensor, const nb::bytes& path) {
    const FilePath file = path_of(path);
    Snapshots snapshots;
    const Tensor snapshot = snapshots.take(tensor);
    without_gil([&] { save(snapshot, file); });
  });
  module.def("save_tensors", [](TensorMap tensors, const nb::bytes& path, const Metadata& notes) {
    const FilePath file = path_of(path);
    Snapshots snapshots;
    for (auto& [name, tensor] : tensors) tensor = snapshots.take(tensor);
    without_gil([&] { save_tensors(tensors, file, notes); });
  });
}

}  // namespace

void define_io(PyObject* module) {
  auto bound = nb::borrow<nb::module_>(module);
  define_printing(bound);
  define_files(bound);
}

}  // namespace tensel::python
