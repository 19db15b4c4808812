// Storage and Generator. The package derives the public storage classes from this one.
#include "python/classes.h"

#include <nanobind/stl/string.h>

#include "python/casters.h"
#include "python/objects.h"
#include "tensel/core/generator.h"
#include "tensel/io/print.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace tensel::python {
namespace {

template <class T>
const T* instance_of(PyObject* object) {
  return nb::isinstance<T>(object) && nb::inst_ready(object) ? nb::inst_ptr<T>(object) : nullptr;
}

/// As in PyTorch, a negative seed counts back from 2**64.
uint64_t to_seed(nb::handle seed) {
  const nb::int_ integer(seed);
  if (uint64_t value = 0; nb::try_cast(integer, value)) return value;
  return static_cast<uint64_t>(to_integer(integer.ptr()).value_or(0));
}

}  // namespace

const Storage* to_storage(PyObject* object) { return instance_of<Storage>(object); }
const Generator* to_generator(PyObject* object) { return instance_of<Generator>(object); }

void define_storage(PyObject* module) {
  nb::class_<Storage>(module, "Storage")
      .def("__init__", [](Storage* self, const Tensor& owner,
                          ScalarType dtype) { new (self) Storage(owner.impl().storage(), dtype); })
      .def_prop_ro("dtype", &Storage::dtype)
      .def_prop_ro("device", &Storage::device)
      .def("size", &Storage::size, "The number of elements.")
      .def("element_size", &Storage::element_size, "The bytes of one element.")
      .def("nbytes", &Storage::nbytes, "The bytes of all elements.")
      .def("resizable", &Storage::resizable, "Whether the memory is neither borrowed nor lent.")
      .def(
          "data_ptr", [](const Storage& self) { return reinterpret_cast<uintptr_t>(self.data()); },
          "The address of the first element.")
      .def("_identity",
           [](const Storage& self) { return reinterpret_cast<uintptr_t>(&self.impl()); })
      .def("__repr__", [](const Storage& self) { return to_string(self); });
}

void define_generator(PyObject* module) {
  nb::class_<Generator> generator(module, "Generator", "A sequence of random numbers.");
  generator
      .def(
          "__init__",
          [](Generator* self, Device /*any*/) { new (self) Generator(default_rng_seed_val); },
          "device"_a = "cpu")
      .def_prop_ro("device", [](const Generator& /*self*/) { return Generator::device(); })
      .def(
          "manual_seed",
          [](const Generator& self, nb::handle seed) {
            self.set_current_seed(to_seed(seed));
            return nb::find(self);
          },
          "seed"_a, "Starts the seed's sequence, and returns the generator.")
      .def("seed", &Generator::seed, "Starts a sequence that the system picks; returns its seed.")
      .def("initial_seed", &Generator::current_seed, "The present sequence's seed.")
      .def("get_state", &Generator::get_state, "The state as a uint8 tensor.")
      .def(
          "set_state",
          [](const Generator& self, const Tensor& state) {
            self.set_state(state);
            return nb::find(self);
          },
          "new_state"_a, "Restores what get_state() gave, and returns the generator.")
      .def("clone_state", &Generator::clone, "An independent generator at the same point.")
      .def("__getstate__", &Generator::get_state)
      .def("__setstate__", [](Generator* self, const Tensor& state) {
        const Generator restored(default_rng_seed_val);
        restored.set_state(state);
        new (self) Generator(restored);
      });
  nb::handle(module).attr("default_generator") =
      nb::cast(detail::getDefaultCPUGenerator(), nb::rv_policy::copy);
}

}  // namespace tensel::python
