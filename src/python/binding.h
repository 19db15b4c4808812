// The tables that describe operators to Python. Generated bindings need nothing else, not even
// Python's headers: a thunk is plain C++, which may run without the GIL.
#pragma once

#include <new>
#include <optional>
#include <tuple>
#include <vector>

#include "tensel/ops/tensor.h"

namespace tensel::python {

/// Which Python objects a parameter accepts, and the C++ type that its thunk gets.
enum class Kind : uint8_t {
  Tensor,
  TensorList,
  OptionalTensorList,
  Scalar,
  Int,
  Float,
  Bool,
  String,
  IntList,
  FloatList,
  Dtype,
  Device,
  MemoryFormat,
  Storage,
  Generator,
};

struct Parameter {
  const char* name;
  Kind kind;
  /// Accepts None, and arrives as the optional form of its type.
  bool optional = false;
  /// A Python expression, or null if the argument is required.
  const char* default_value = nullptr;
};

/// One converted argument: a small value in place, or the address of anything else.
class Value {
 public:
  template <class T>
  void set(const T& value) {
    static_assert(sizeof(T) <= sizeof(bytes_) && std::is_trivially_destructible_v<T>);
    new (bytes_) T(value);
  }
  template <class T>
  const T& get() const {
    return *std::launder(reinterpret_cast<const T*>(bytes_));
  }
  template <class T>
  void refer_to(const T& object) {
    set<const void*>(&object);
  }
  template <class T>
  const T& referent() const {
    return *static_cast<const T*>(get<const void*>());
  }

 private:
  alignas(int64_t) char bytes_[sizeof(OptionalIntList)];
};

/// Joins the `device` and `dtype` arguments that stand for a TensorOptions.
inline TensorOptions options_of(const Value& device, const Value& dtype) {
  return TensorOptions()
      .device(device.get<std::optional<Device>>())
      .dtype(dtype.get<std::optional<ScalarType>>());
}

template <class... Tensors>
std::vector<Tensor> as_list(const std::tuple<Tensors...>& results) {
  return std::apply([](const auto&... each) { return std::vector<Tensor>{each...}; }, results);
}

/// Calls one C++ overload with its converted arguments.
struct Thunk {
  enum class Returns : uint8_t { Self, Tensor, Tensors, Number };

  constexpr Thunk(void (*call)(const Value*)) : returns(Returns::Self), in_place(call) {}
  constexpr Thunk(Tensor (*call)(const Value*)) : returns(Returns::Tensor), tensor(call) {}
  constexpr Thunk(std::vector<Tensor> (*call)(const Value*))
      : returns(Returns::Tensors), tensors(call) {}
  constexpr Thunk(Scalar (*call)(const Value*)) : returns(Returns::Number), number(call) {}

  Returns returns;
  union {
    void (*in_place)(const Value*);
    Tensor (*tensor)(const Value*);
    std::vector<Tensor> (*tensors)(const Value*);
    Scalar (*number)(const Value*);
  };
};

enum Traits : uint8_t {
  kFunction = 1,
  /// A method of Tensor, which is the first parameter.
  kMethod = 2,
  /// The last positional parameter is a list that may be spelled out, as in `view(2, 3)`.
  kVariadic = 4,
  /// Takes `device` and `dtype`, and so tolerates `requires_grad=False` and the like.
  kFactory = 8,
  /// Changes sizes and strides alone, so that it is quick on any tensor.
  kLayoutOnly = 16,
  /// Takes sizes that may make its result much larger than its input, as `repeat` does.
  kRepeating = 32,
};

inline constexpr int kMaxArguments = 24;

struct Overload {
  const char* name;
  int traits;
  ArrayRef<Parameter> parameters;
  /// How many of the parameters may be given by position.
  int positional;
  Thunk thunk;
  const char* doc = "";
  /// The out form, whose `outputs` tensors follow the arguments.
  void (*out)(const Value*) = nullptr;
  int outputs = 0;
  /// The names of several results, separated by spaces.
  const char* fields = nullptr;
};

/// Every family of tensel's own operators.
ArrayRef<const ArrayRef<Overload>*> declared_families();

}  // namespace tensel::python
