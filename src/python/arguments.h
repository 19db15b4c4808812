// Matches a Python call to an overload, and converts its arguments.
#pragma once

#include <string>
#include <vector>

#include "python/binding.h"
#include "python/gil.h"
#include "python/objects.h"
#include "python/scratch.h"

namespace tensel::python {

/// The arguments as vectorcall passes them: the keywords' values follow the positional ones.
struct Call {
  PyObject* const* arguments;
  Py_ssize_t positional;
  PyObject* keywords = nullptr;
};

/// An overload with the Python objects that matching it needs. They are never freed.
struct Signature {
  explicit Signature(const Overload& source);

  /// As in "add(Tensor input, Tensor other, *, Number alpha=1)".
  std::string text(bool as_method) const;

  const Overload* overload;
  std::vector<PyObject*> names;
  std::vector<PyObject*> defaults;
  /// The class of named results, once one has been returned.
  mutable PyTypeObject* result_type = nullptr;
};

class Arguments {
 public:
  /// Whether the call fits. If not, and `reason` is given, it receives the cause.
  bool match(const Signature& signature, const Call& call, Matching matching,
             std::string* reason = nullptr);

  const Value* values() const { return values_; }
  /// What was passed for a parameter. The outputs follow the parameters.
  PyObject* object(size_t position) const { return objects_[position]; }
  bool has_outputs() const { return out_ != nullptr; }
  /// Whether the call may take long enough for other threads to want the GIL.
  bool is_large() const { return elements_ >= kLargeCall; }

  /// Replaces every tensor with a snapshot.
  void isolate(const Overload& overload, Snapshots& snapshots);

 private:
  bool place_keywords(const Signature& signature, const Call& call, std::string* reason);
  bool convert(const Parameter& parameter, PyObject* object, Matching matching, Value& value);
  bool convert_outputs(const Overload& overload);
  bool convert_integers(PyObject* const* items, Py_ssize_t count, bool optional, Matching matching,
                        Value& value);
  bool convert_list(const Parameter& parameter, PyObject* list, Matching matching, Value& value);
  void count_elements(int64_t count) { elements_ += count < kLargeCall ? count : kLargeCall; }
  void estimate_new_elements(const Overload& overload);

  Value values_[kMaxArguments];
  PyObject* objects_[kMaxArguments];
  PyObject* out_;
  int64_t elements_;
  Scratch scratch_;
};

}  // namespace tensel::python
