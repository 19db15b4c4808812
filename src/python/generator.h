#pragma once

#include "python/interpreter.h"
#if __has_include("tensel/core/generator.h")
#include "tensel/core/generator.h"
#define TENSEL_HAS_GENERATOR
#else
namespace tensel {
class Generator {
  void* state_ = nullptr;

 public:
  ~Generator() {}
};
}  // namespace tensel
#endif

namespace tensel::python {
const Generator* to_generator(PyObject* object);
}
