#include "python/operators.h"

#include <structmember.h>

#include <algorithm>

namespace tensel::python {
namespace {

/// All overloads of one name, as a function or as a method.
struct Operator {
  const char* name() const { return overloads.front()->name; }

  /// Made on first use, which keeps importing quick.
  const std::vector<Signature>& signatures() {
    if (prepared.empty()) [[unlikely]] {
      std::vector<Signature> made;
      made.reserve(overloads.size());
      for (const Overload* overload : overloads) made.emplace_back(*overload);
      // Evaluating a default may have let another thread get here first.
      if (prepared.empty()) prepared = std::move(made);
    }
    return prepared;
  }

  bool is_method;
  PyObject* module_name;
  std::vector<const Overload*> overloads = {};
  std::vector<Signature> prepared = {};
};

struct OperatorObject {
  PyObject header;
  vectorcallfunc vectorcall;
  Operator* op;
};

PyTypeObject* function_type;
PyTypeObject* method_type;

Operator& operator_of(PyObject* self) { return *reinterpret_cast<OperatorObject*>(self)->op; }

PyTypeObject* result_type(const Signature& signature) {
  if (signature.result_type == nullptr) {
    const Overload& overload = *signature.overload;
    const Reference make = import_from("tensel.return_types", "_named_results");
    Reference type = own(PyObject_CallFunction(make.get(), "ss", overload.name, overload.fields));
    signature.result_type = reinterpret_cast<PyTypeObject*>(type.release());
  }
  return signature.result_type;
}

template <class Item>
PyObject* wrap_results(const Signature& signature, Py_ssize_t count, const Item& item) {
  const bool is_named = signature.overload->fields != nullptr;
  Reference tuple = own(new_tuple(is_named ? result_type(signature) : &PyTuple_Type, count));
  for (Py_ssize_t i = 0; i < count; ++i) PyTuple_SET_ITEM(tuple.get(), i, item(i));
  return tuple.release();
}

/// Calls the overload through `run`, which is given a function to call, and wraps its results.
template <class Run>
PyObject* invoke(const Signature& signature, const Arguments& arguments, const Run& run) {
  const Overload& overload = *signature.overload;
  const Value* values = arguments.values();
  if (arguments.has_outputs()) {
    run([&] { overload.out(values); });
    const auto output = [&](size_t i) {
      return Py_NewRef(arguments.object(overload.parameters.size() + i));
    };
    return overload.outputs == 1 ? output(0) : wrap_results(signature, overload.outputs, output);
  }
  const Thunk& thunk = overload.thunk;
  switch (thunk.returns) {
    case Thunk::Returns::Tensor: {
      Tensor result = run([&] { return thunk.tensor(values); });
      // As in `t.contiguous() is t`.
      const bool may_be_self = result.use_count() > 1 && !overload.parameters.empty() &&
                               overload.parameters[0].kind == Kind::Tensor &&
                               !overload.parameters[0].optional;
      if (may_be_self && result.is_same(values[0].referent<Tensor>())) {
        return Py_NewRef(arguments.object(0));
      }
      return wrap(std::move(result));
    }
    case Thunk::Returns::Self:
      run([&] { thunk.in_place(values); });
      return Py_NewRef(arguments.object(0));
    case Thunk::Returns::Number: return wrap(run([&] { return thunk.number(values); }));
    case Thunk::Returns::Tensors: break;
  }
  std::vector<Tensor> results = run([&] { return thunk.tensors(values); });
  return wrap_results(signature, std::ssize(results),
                      [&](size_t i) { return wrap(std::move(results[i])); });
}

/// Runs on snapshots without the GIL, then gives the written tensors their new layouts.
TENSEL_NOINLINE PyObject* invoke_large(const Signature& signature, Arguments& arguments) {
  const Overload& overload = *signature.overload;
  const bool has_outputs = arguments.has_outputs();
  const size_t first = has_outputs ? overload.parameters.size() : 0;
  const size_t written =
      has_outputs ? overload.outputs : size_t{overload.thunk.returns == Thunk::Returns::Self};
  Snapshots snapshots;
  arguments.isolate(overload, snapshots);
  Reference result(
      invoke(signature, arguments, [](const auto& call) { return without_gil(call); }));
  for (size_t i = first; i < first + written; ++i) {
    const Tensor& snapshot = arguments.values()[i].referent<Tensor>();
    unwrap(arguments.object(i)).impl().swap_contents(snapshot.impl());
  }
  return result.release();
}

/// Whether to release the GIL. An output's storage can grow only under it, so a call that finds an
/// output too small has to run again: that is likely for an empty one, and would be seen in the
/// numbers that a random operator draws.
bool releases_gil(const Overload& overload, const Arguments& arguments) {
  if (!arguments.is_large() || (overload.traits & kLayoutOnly) != 0) return false;
  if (!arguments.has_outputs()) return true;
  const auto is_empty = [](const Value& value) { return value.referent<Tensor>().numel() == 0; };
  const Value* outputs = arguments.values() + overload.parameters.size();
  const bool may_be_random =
      (overload.traits & kFactory) != 0 ||
      std::ranges::count(overload.parameters, Kind::Generator, &Parameter::kind) > 0;
  return !may_be_random && std::none_of(outputs, outputs + overload.outputs, is_empty);
}

std::string describe(const Call& call, bool is_method) {
  std::string text;
  const Py_ssize_t keywords = call.keywords != nullptr ? PyTuple_GET_SIZE(call.keywords) : 0;
  for (Py_ssize_t i = is_method ? 1 : 0; i < call.positional + keywords; ++i) {
    text += text.empty() ? "" : ", ";
    if (i >= call.positional) {
      const char* name = PyUnicode_AsUTF8(PyTuple_GET_ITEM(call.keywords, i - call.positional));
      if (name == nullptr) throw PythonError();
      text += str(name, "=");
    }
    text += type_name(call.arguments[i]);
  }
  return text;
}

[[noreturn]] TENSEL_NOINLINE void refuse_call(Operator& op, const Call& call) {
  const std::vector<Signature>& signatures = op.signatures();
  if (signatures.size() == 1) {
    std::string reason;
    Arguments().match(signatures.front(), call, Matching::Lenient, &reason);
    TENSEL_FAIL_AS(TypeError, op.name(), "() ", reason);
  }
  std::string expected;
  for (const Signature& signature : signatures) expected += "\n  " + signature.text(op.is_method);
  TENSEL_FAIL_AS(TypeError, op.name(), "() got (", describe(call, op.is_method),
                 "), but expected one of:", expected);
}

PyObject* vectorcall(PyObject* self, PyObject* const* arguments, size_t count, PyObject* keywords) {
  return guarded([&] {
    const Call call = {arguments, PyVectorcall_NARGS(count), keywords};
    PyObject* result = try_call(self, call);
    if (result == nullptr) refuse_call(operator_of(self), call);
    return result;
  });
}

PyObject* get_name(PyObject* self, void* /*unused*/) {
  return PyUnicode_FromString(operator_of(self).name());
}

PyObject* get_qualified_name(PyObject* self, void* /*unused*/) {
  const Operator& op = operator_of(self);
  return PyUnicode_FromFormat("%s%s", op.is_method ? "Tensor." : "", op.name());
}

PyObject* get_doc(PyObject* self, void* /*unused*/) {
  return guarded([&] {
    Operator& op = operator_of(self);
    const std::vector<Signature>& signatures = op.signatures();
    std::string text;
    for (size_t i = 0; i < signatures.size(); ++i) {
      const std::string_view doc = signatures[i].overload->doc;
      text += signatures[i].text(op.is_method) + "\n";
      const bool is_last = i + 1 == signatures.size();
      if (is_last || signatures[i + 1].overload->doc != doc) {
        text += str("\n", doc, is_last ? "" : "\n\n");
      }
    }
    return PyUnicode_FromString(text.c_str());
  });
}

/// A class's own `__module__` must be a string, so an instance's is answered here.
PyObject* get_attribute(PyObject* self, PyObject* name) {
  if (PyUnicode_CompareWithASCIIString(name, "__module__") != 0) {
    return PyObject_GenericGetAttr(self, name);
  }
  return Py_NewRef(operator_of(self).module_name);
}

/// Pickles by name.
PyObject* reduce(PyObject* self, PyObject* /*unused*/) { return get_qualified_name(self, nullptr); }

PyObject* repr(PyObject* self) {
  const Operator& op = operator_of(self);
  return PyUnicode_FromFormat("<tensel %s %s>", op.is_method ? "method" : "function", op.name());
}

PyObject* bind(PyObject* self, PyObject* instance, PyObject* /*owner*/) {
  const bool binds = instance != nullptr && instance != Py_None && operator_of(self).is_method;
  return binds ? PyMethod_New(self, instance) : Py_NewRef(self);
}

PyTypeObject* make_type(const char* name, unsigned int flags) {
  static PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(OperatorObject, vectorcall), READONLY, nullptr},
      {}};
  static PyGetSetDef properties[] = {
      {"__name__", get_name, nullptr, nullptr, nullptr},
      {"__qualname__", get_qualified_name, nullptr, nullptr, nullptr},
      {"__doc__", get_doc, nullptr, nullptr, nullptr},
      {}};
  static PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS, nullptr}, {}};
  PyType_Slot slots[] = {{Py_tp_call, as_slot(PyVectorcall_Call)},
                         {Py_tp_descr_get, as_slot(bind)},
                         {Py_tp_getattro, as_slot(get_attribute)},
                         {Py_tp_repr, as_slot(repr)},
                         {Py_tp_members, members},
                         {Py_tp_getset, properties},
                         {Py_tp_methods, methods},
                         {}};
  flags |= Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_IMMUTABLETYPE |
           Py_TPFLAGS_DISALLOW_INSTANTIATION;
  PyType_Spec spec = {name, sizeof(OperatorObject), 0, flags, slots};
  return reinterpret_cast<PyTypeObject*>(checked(PyType_FromSpec(&spec)));
}

auto integer_lists(const Overload* overload) {
  return std::ranges::count(overload->parameters, Kind::IntList, &Parameter::kind);
}

void add_overload(PyObject* owner, bool is_method, const Overload& overload) {
  PyTypeObject* type = is_method ? method_type : function_type;
  PyObject* members = is_method ? tensor_type->tp_dict : PyModule_GetDict(owner);
  PyObject* callable = PyDict_GetItemString(members, overload.name);
  if (callable == nullptr || !Py_IS_TYPE(callable, type)) {
    // The object keeps this first reference for good, as slots borrow it.
    callable = checked(type->tp_alloc(type, 0));
    auto* object = reinterpret_cast<OperatorObject*>(callable);
    object->vectorcall = vectorcall;
    object->op = new Operator{
        is_method, checked(PyObject_GetAttrString(owner, is_method ? "__module__" : "__name__"))};
    check_status(PyObject_SetAttrString(owner, overload.name, callable));
  }
  // A list takes a lone integer too, so overloads that ask for an integer are tried first.
  auto& overloads = operator_of(callable).overloads;
  overloads.insert(std::ranges::upper_bound(overloads, integer_lists(&overload), {}, integer_lists),
                   &overload);
}

}  // namespace

PyObject* try_call(PyObject* callable, const Call& call) {
  const std::vector<Signature>& signatures = operator_of(callable).signatures();
  Arguments arguments;
  for (const Matching matching : {Matching::Exact, Matching::Lenient}) {
    for (const Signature& signature : signatures) {
      if (!arguments.match(signature, call, matching)) continue;
      if (releases_gil(*signature.overload, arguments)) {
        try {
          return invoke_large(signature, arguments);
        } catch (const Error&) {
          // The failed call changed nothing, and may only have needed to grow an output.
          if (!arguments.has_outputs() || !arguments.match(signature, call, matching)) throw;
        }
      }
      return invoke(signature, arguments, [](const auto& thunk) { return thunk(); });
    }
  }
  return nullptr;
}

const char* result_fields(PyObject* callable) {
  if (!Py_IS_TYPE(callable, function_type)) return "";
  for (const Overload* overload : operator_of(callable).overloads) {
    if (overload->fields != nullptr) return overload->fields;
  }
  return "";
}

void define_operators(PyObject* module, ArrayRef<Overload> overloads) {
  for (const Overload& overload : overloads) {
    if ((overload.traits & kFunction) != 0) add_overload(module, false, overload);
    if ((overload.traits & kMethod) != 0) {
      add_overload(reinterpret_cast<PyObject*>(tensor_type), true, overload);
    }
  }
}

void define_operator_types() {
  function_type = make_type("tensel.function", 0);
  method_type = make_type("tensel.method", Py_TPFLAGS_METHOD_DESCRIPTOR);
}

}  // namespace tensel::python
