// Every public way to call an operator, behind one signature.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "tensel/tensel.h"

namespace tensel::fuzz {

/// What a tensor's elements look like.
enum class Fill : uint8_t { Zeros, Ones, Small, Signed, Fractions, Rising, Diagonal, Extreme };

/// A tensor, but for its layout, which each call draws anew.
struct Sketch {
  ScalarType dtype;
  std::vector<int64_t> sizes;
  Fill fill;
};

/// An argument of any type. Each type uses the fields that it needs.
struct Value {
  bool absent = false;
  Scalar number;
  std::vector<int64_t> integers;
  std::vector<double> reals;
  std::string text;
  std::vector<Sketch> sketches;
  std::vector<Tensor> tensors;
  // The tensors again, listed ahead so that making the call allocates nothing.
  std::vector<std::optional<Tensor>> optional_tensors;
  std::vector<indexing::TensorIndex> subscript;

  const Tensor& tensor() const { return tensors[0]; }
  /// A copy that nothing else holds, whose memory a formula may take for its result.
  Tensor temporary() const { return tensor().defined() ? tensor().clone() : Tensor(); }
  int64_t integer() const { return number.cast<int64_t>(); }
  double real() const { return number.cast<double>(); }
  bool flag() const { return number.cast<bool>(); }
  ScalarType dtype() const { return static_cast<ScalarType>(integer()); }
  MemoryFormat format() const { return static_cast<MemoryFormat>(integer()); }
  Device device() const { return flag() ? kCUDA : kCPU; }
  Generator generator() const { return flag() ? detail::getDefaultCPUGenerator() : Generator(); }
  TensorOptions options() const {
    return absent ? TensorOptions() : TensorOptions(dtype()).device(Device(text));
  }
  template <class T>
  std::optional<T> unless_absent(const T& value) const {
    return absent ? std::nullopt : std::optional<T>(value);
  }
};
using Arguments = std::vector<Value>;

/// What a call returned, as tensors. Keeping it ends the call's limits on allocation.
struct Results {
  void keep(const Tensor& tensor);
  void keep(const Scalar& number);
  void keep(const std::string& text);
  void keep(const std::vector<Tensor>& list);
  template <class... Tensors>
  void keep(const std::tuple<Tensors...>& tuple) {
    std::apply([this](const auto&... each) { (this->keep(each), ...); }, tuple);
  }

  std::vector<Tensor> tensors;
};

struct Parameter {
  std::string_view name;
  std::string_view type;  ///< As declared, without a "?" or "!".
  bool optional = false;
  bool written = false;
  std::string_view preset = {};  ///< The default, if it is a number, a list or a string.
};

using Invoke = void (*)(const Value* arguments, Results& results);

struct Form {
  std::string_view name;
  std::span<const Parameter> parameters;
  Invoke invoke;
  /// For a form that writes or reuses an argument, the same call into a new tensor.
  Invoke into_new = nullptr;
  /// Whether no order of operations is left open, so that every layout gives the same bits.
  bool is_exact = false;
  /// The quoted words of the operator's documentation, with spaces between.
  std::string_view words = {};
};

/// Generated from the declarations.
std::span<const Form> declared_forms();
/// Subscripts, printing, DLPack and the rest of the hand-written interface.
std::span<const Form> other_forms();

}  // namespace tensel::fuzz
