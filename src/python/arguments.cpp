#include "python/arguments.h"

#include <algorithm>
#include <cmath>

#include "tensel/core/generator.h"

namespace tensel::python {
namespace {

constexpr const char* kKindNames[] = {"Tensor",
                                      "tuple of Tensors",
                                      "tuple of Tensors",
                                      "Number",
                                      "int",
                                      "float",
                                      "bool",
                                      "str",
                                      "tuple of ints",
                                      "tuple of floats",
                                      "dtype",
                                      "device",
                                      "memory_format",
                                      "Storage",
                                      "Generator"};

/// NumPy's names for arguments, which torch accepts too.
constexpr std::pair<const char*, const char*> kAliases[] = {
    {"axis", "dim"}, {"keepdims", "keepdim"}, {"x", "input"},
    {"a", "input"},  {"x1", "input"},         {"x2", "other"}};

const char* name_of(Kind kind) { return kKindNames[static_cast<int>(kind)]; }

bool is_named(PyObject* keyword, const char* name) {
  return PyUnicode_CompareWithASCIIString(keyword, name) == 0;
}

bool is_sequence(PyObject* object) { return PyTuple_Check(object) || PyList_Check(object); }

template <class... Parts>
bool refuse(std::string* reason, const Parts&... parts) {
  if (reason != nullptr) [[unlikely]] {
    *reason = str(parts...);
  }
  return false;
}

PyObject* evaluate_default(const char* expression) {
  if (expression == nullptr) return nullptr;
  if (std::string_view(expression) == "None") return Py_None;
  PyObject* names = PyModule_GetDict(own(PyImport_ImportModule("tensel._constants")).get());
  return checked(PyRun_String(expression, Py_eval_input, names, names));
}

/// The position of the parameter that a keyword names, or -1.
int find_parameter(const Signature& signature, PyObject* keyword, bool by_identity) {
  const auto& names = signature.names;
  auto found = names.end();
  if (by_identity) {
    found = std::find(names.begin(), names.end(), keyword);
  } else {
    const auto* alias = std::find_if(std::begin(kAliases), std::end(kAliases),
                                     [&](auto pair) { return is_named(keyword, pair.first); });
    found = std::find_if(names.begin(), names.end(), [&](PyObject* name) {
      return PyUnicode_Compare(name, keyword) == 0 ||
             (alias != std::end(kAliases) && is_named(name, alias->second));
    });
  }
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

/// Whether this is one of torch's factory options, with the only value that tensel has for it.
bool is_neutral_option(PyObject* keyword, PyObject* value) {
  if (is_named(keyword, "layout")) {
    return value == Py_None || value == import_from("tensel._constants", "strided").get();
  }
  if (is_named(keyword, "requires_grad")) {
    TENSEL_CHECK(value != Py_True, "requires_grad=True: tensel has no autograd");
  } else if (!is_named(keyword, "pin_memory")) {
    return false;
  }
  return value == Py_False || value == Py_None;
}

/// Stores a conversion's result, as an optional if the parameter is one.
template <class T>
bool store(const std::optional<T>& converted, bool optional, Value& value) {
  if (!converted) return false;
  if (optional) {
    value.set(converted);
  } else {
    value.set(*converted);
  }
  return true;
}

template <class T>
void store_none(Value& value) {
  if constexpr (std::is_trivially_destructible_v<T>) {
    value.set(T());
  } else {
    static const T none;
    value.refer_to(none);
  }
}

void store_none(Kind kind, Value& value) {
  switch (kind) {
    case Kind::Tensor: return store_none<std::optional<Tensor>>(value);
    case Kind::Scalar: return store_none<std::optional<Scalar>>(value);
    case Kind::Int: return store_none<std::optional<int64_t>>(value);
    case Kind::Float: return store_none<std::optional<double>>(value);
    case Kind::Bool: return store_none<std::optional<bool>>(value);
    case Kind::String: return store_none<std::optional<std::string_view>>(value);
    case Kind::IntList: return store_none<OptionalIntList>(value);
    case Kind::FloatList: return store_none<std::optional<ArrayRef<double>>>(value);
    case Kind::Dtype: return store_none<std::optional<ScalarType>>(value);
    case Kind::Device: return store_none<std::optional<Device>>(value);
    case Kind::MemoryFormat: return store_none<std::optional<MemoryFormat>>(value);
    case Kind::Generator: return store_none<std::optional<Generator>>(value);
    case Kind::TensorList:
    case Kind::OptionalTensorList:
    case Kind::Storage: TENSEL_FAIL("a ", name_of(kind), " cannot be optional");
  }
}

std::optional<double> to_real(PyObject* object, Matching matching) {
  const auto number = to_scalar(object, matching);
  return number ? std::optional(number->cast<double>()) : std::nullopt;
}

std::optional<bool> to_bool(PyObject* object, Matching matching) {
  if (PyBool_Check(object)) return object == Py_True;
  if (matching == Matching::Exact || is_tensor(object)) return std::nullopt;
  const auto number = to_scalar(object);
  return number && number->isBoolean() ? std::optional(number->cast<bool>()) : std::nullopt;
}

std::optional<std::string_view> to_text(PyObject* object) {
  if (!PyUnicode_Check(object)) return std::nullopt;
  Py_ssize_t length = 0;
  const char* text = PyUnicode_AsUTF8AndSize(object, &length);
  if (text == nullptr) throw PythonError();
  return std::string_view(text, static_cast<size_t>(length));
}

}  // namespace

Signature::Signature(const Overload& source) : overload(&source) {
  TENSEL_CHECK(source.parameters.ssize() + source.outputs <= kMaxArguments, source.name,
               " has more than ", kMaxArguments, " arguments");
  for (const Parameter& parameter : source.parameters) {
    names.push_back(checked(PyUnicode_InternFromString(parameter.name)));
    defaults.push_back(evaluate_default(parameter.default_value));
  }
}

std::string Signature::text(bool as_method) const {
  const ArrayRef<Parameter> parameters = overload->parameters;
  std::string list;
  const auto add = [&](const std::string& item) { list += (list.empty() ? "" : ", ") + item; };
  for (int i = as_method ? 1 : 0; i < parameters.ssize(); ++i) {
    if (i == overload->positional) add("*");
    const char* value = parameters[i].default_value;
    add(str(name_of(parameters[i].kind), " ", parameters[i].name, value != nullptr ? "=" : "",
            value != nullptr ? value : ""));
  }
  if (overload->out != nullptr && !as_method) {
    if (overload->positional == parameters.ssize()) add("*");
    add(str(name_of(overload->outputs > 1 ? Kind::TensorList : Kind::Tensor), " out=None"));
  }
  return str(overload->name, "(", list, ")");
}

bool Arguments::match(const Signature& signature, const Call& call, Matching matching,
                      std::string* reason) {
  const Overload& overload = *signature.overload;
  const auto count = static_cast<Py_ssize_t>(overload.parameters.size());
  const bool spelled_out = call.positional > overload.positional;
  if (spelled_out && (overload.traits & kVariadic) == 0) {
    return refuse(reason, "got too many positional arguments");
  }
  const Py_ssize_t placed = spelled_out ? overload.positional : call.positional;
  for (Py_ssize_t i = 0; i < count; ++i) objects_[i] = i < placed ? call.arguments[i] : nullptr;
  out_ = nullptr;
  elements_ = 0;
  if (call.keywords != nullptr && !place_keywords(signature, call, reason)) return false;

  for (Py_ssize_t i = 0; i < count; ++i) {
    const Parameter& parameter = overload.parameters[i];
    PyObject* object = objects_[i] != nullptr ? objects_[i] : signature.defaults[i];
    if (object == nullptr) return refuse(reason, "is missing the argument '", parameter.name, "'");
    const bool fits = spelled_out && i == placed - 1
                          ? convert_integers(call.arguments + i, call.positional - i,
                                             parameter.optional, matching, values_[i])
                          : convert(parameter, object, matching, values_[i]);
    if (fits) continue;
    return reason != nullptr &&
           refuse(reason, "argument '", parameter.name, "' must be ", name_of(parameter.kind),
                  ", not ", is_sequence(object) ? "this " : "", type_name(object));
  }
  if (out_ != nullptr && !convert_outputs(overload)) {
    return refuse(reason, "argument 'out' must be ", overload.outputs, " Tensor",
                  overload.outputs > 1 ? "s" : "");
  }
  if ((overload.traits & (kFactory | kRepeating)) != 0) estimate_new_elements(overload);
  return true;
}

bool Arguments::place_keywords(const Signature& signature, const Call& call, std::string* reason) {
  const Overload& overload = *signature.overload;
  for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(call.keywords); ++k) {
    PyObject* keyword = PyTuple_GET_ITEM(call.keywords, k);
    PyObject* value = call.arguments[call.positional + k];
    int position = find_parameter(signature, keyword, true);
    if (position < 0 && overload.out != nullptr && is_named(keyword, "out")) {
      out_ = value == Py_None ? nullptr : value;
      continue;
    }
    if (position < 0) position = find_parameter(signature, keyword, false);
    if (position >= 0 && objects_[position] == nullptr) {
      objects_[position] = value;
    } else if ((overload.traits & kFactory) == 0 || !is_neutral_option(keyword, value)) {
      const char* fault = position < 0 ? "got an unexpected keyword argument '"
                                       : "got multiple values for argument '";
      return reason != nullptr && refuse(reason, fault, to_text(keyword).value_or(""), "'");
    }
  }
  return true;
}

bool Arguments::convert(const Parameter& parameter, PyObject* object, Matching matching,
                        Value& value) {
  const bool optional = parameter.optional;
  if (object == Py_None) {
    if (optional) store_none(parameter.kind, value);
    return optional;
  }
  switch (parameter.kind) {
    case Kind::Tensor:
      if (!is_tensor(object)) return false;
      count_elements(unwrap(object).numel());
      if (optional) {
        value.refer_to(*scratch_.make<std::optional<Tensor>>() = unwrap(object));
      } else {
        value.refer_to(unwrap(object));
      }
      return true;
    case Kind::Scalar: return store(to_scalar(object, matching), optional, value);
    case Kind::Int: return store(to_integer(object, matching), optional, value);
    case Kind::Float: return store(to_real(object, matching), optional, value);
    case Kind::Bool: return store(to_bool(object, matching), optional, value);
    case Kind::String: return store(to_text(object), optional, value);
    case Kind::Dtype: return store(to_dtype(object), optional, value);
    case Kind::Device: return store(to_device(object), optional, value);
    case Kind::MemoryFormat: return store(to_memory_format(object), optional, value);
    case Kind::Storage: {
      const Storage* storage = to_storage(object);
      if (storage != nullptr) value.refer_to(*storage);
      return storage != nullptr;
    }
    case Kind::Generator: {
      const Generator* generator = to_generator(object);
      if (generator != nullptr) {
        value.refer_to(*scratch_.make<std::optional<Generator>>() = *generator);
      }
      return generator != nullptr;
    }
    case Kind::IntList:
      if (!is_sequence(object)) return convert_integers(&object, 1, optional, matching, value);
      [[fallthrough]];
    case Kind::FloatList:
    case Kind::TensorList:
    case Kind::OptionalTensorList:
      if (!is_sequence(object)) return false;
      if (matching == Matching::Exact) return convert_list(parameter, object, matching, value);
      // An item's `__index__` could change the list.
      return convert_list(parameter, own(PySequence_Tuple(object)).get(), matching, value);
  }
  return false;
}

bool Arguments::convert_integers(PyObject* const* items, Py_ssize_t count, bool optional,
                                 Matching matching, Value& value) {
  auto* integers = scratch_.make<int64_t>(static_cast<size_t>(count));
  for (Py_ssize_t i = 0; i < count; ++i) {
    const auto integer = to_integer(items[i], matching);
    if (!integer) return false;
    integers[i] = *integer;
  }
  const IntList list(integers, static_cast<size_t>(count));
  if (optional) {
    value.set(OptionalIntList(list));
  } else {
    value.set(list);
  }
  return true;
}

bool Arguments::convert_list(const Parameter& parameter, PyObject* list, Matching matching,
                             Value& value) {
  PyObject* const* items = PySequence_Fast_ITEMS(list);
  const Py_ssize_t length = PySequence_Fast_GET_SIZE(list);
  const auto count = static_cast<size_t>(length);
  const auto tensors = [&]<class T>(bool allows_none) {
    T* converted = scratch_.make<T>(count);
    for (size_t i = 0; i < count; ++i) {
      if (allows_none && items[i] == Py_None) continue;
      if (!is_tensor(items[i])) return false;
      converted[i] = unwrap(items[i]);
      // A tensor's snapshot holds the GIL for as long as copying so many elements would.
      constexpr int64_t kSnapshotElements = 512;
      count_elements(std::max<int64_t>(unwrap(items[i]).numel() - kSnapshotElements, 0));
    }
    value.set(ArrayRef<T>(converted, count));
    return true;
  };
  switch (parameter.kind) {
    case Kind::IntList: return convert_integers(items, length, parameter.optional, matching, value);
    case Kind::TensorList: return tensors.operator()<Tensor>(false);
    case Kind::OptionalTensorList: return tensors.operator()<std::optional<Tensor>>(true);
    default: break;
  }
  auto* reals = scratch_.make<double>(count);
  for (size_t i = 0; i < count; ++i) {
    const auto real = to_real(items[i], matching);
    if (!real) return false;
    reals[i] = *real;
  }
  return store(std::optional(ArrayRef<double>(reals, count)), parameter.optional, value);
}

bool Arguments::convert_outputs(const Overload& overload) {
  const bool is_list = is_sequence(out_);
  if ((is_list ? PySequence_Fast_GET_SIZE(out_) : 1) != overload.outputs) return false;
  for (int i = 0; i < overload.outputs; ++i) {
    PyObject* output = is_list ? PySequence_Fast_GET_ITEM(out_, i) : out_;
    if (!is_tensor(output)) return false;
    // Another thread could empty a list during the call.
    if (is_list) *scratch_.make<Reference>() = share(output);
    objects_[overload.parameters.size() + i] = output;
    values_[overload.parameters.size() + i].refer_to(unwrap(output));
    count_elements(unwrap(output).numel());
  }
  for (size_t i = 0; i < overload.parameters.size() && (overload.traits & kFactory) != 0; ++i) {
    if (overload.parameters[i].kind != Kind::Dtype) continue;
    const ScalarType actual = unwrap(objects_[overload.parameters.size()]).dtype();
    const ScalarType wanted = values_[i].get<std::optional<ScalarType>>().value_or(actual);
    TENSEL_CHECK(wanted == actual, overload.name, ": dtype is ", wanted, ", but out is ", actual);
  }
  return true;
}

/// Work that shows in sizes and counts, rather than in tensor arguments.
void Arguments::estimate_new_elements(const Overload& overload) {
  double estimate = (overload.traits & kRepeating) != 0 ? static_cast<double>(elements_) : 1;
  for (int i = 0; i < overload.positional; ++i) {
    const Parameter& parameter = overload.parameters[i];
    const auto scale = [&](double factor) { estimate *= std::max(1.0, std::abs(factor)); };
    if (parameter.optional) continue;
    if (parameter.kind == Kind::Int) scale(static_cast<double>(values_[i].get<int64_t>()));
    if (parameter.kind == Kind::Scalar) scale(values_[i].get<Scalar>().cast<double>());
    if (parameter.kind != Kind::IntList) continue;
    for (const int64_t size : values_[i].get<IntList>()) scale(static_cast<double>(size));
  }
  if (estimate >= kLargeCall) count_elements(kLargeCall);
}

void Arguments::isolate(const Overload& overload, Snapshots& snapshots) {
  const auto replace = [&](Value& value) {
    value.refer_to(*scratch_.make<Tensor>() = snapshots.take(value.referent<Tensor>()));
  };
  // Lists and optionals are this call's own copies, in the scratch memory.
  const auto replace_own = [&](const Tensor& own) {
    const_cast<Tensor&>(own) = snapshots.take(own);
  };
  const auto replace_optional = [&](const std::optional<Tensor>& own) {
    if (own) replace_own(*own);
  };
  Value* value = values_;
  for (const Parameter& parameter : overload.parameters) {
    if (parameter.kind == Kind::Tensor && parameter.optional) {
      replace_optional(value->referent<std::optional<Tensor>>());
    } else if (parameter.kind == Kind::Tensor) {
      replace(*value);
    } else if (parameter.kind == Kind::TensorList) {
      std::ranges::for_each(value->get<TensorList>(), replace_own);
    } else if (parameter.kind == Kind::OptionalTensorList) {
      std::ranges::for_each(value->get<OptionalTensorList>(), replace_optional);
    }
    ++value;
  }
  if (has_outputs()) std::for_each_n(value, overload.outputs, replace);
}

}  // namespace tensel::python
