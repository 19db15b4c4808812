// Python's subscripts in C++: `t[1:, None, ..., i]` is `t.index({Slice(1), None, Ellipsis, i})`.
#pragma once

#include <concepts>
#include <optional>
#include <string_view>
#include <vector>

#include "tensel/ops/tensor.h"

namespace tensel {

/// ATen's growable list, as in `List<std::optional<Tensor>>` for index and index_put.
template <class T>
class List : public std::vector<T> {
 public:
  using std::vector<T>::vector;
  explicit List(ArrayRef<T> values) : std::vector<T>(values.begin(), values.end()) {}

  const T& get(size_t position) const { return ArrayRef<T>(*this).at(position); }
  void set(size_t position, T value) { const_cast<T&>(get(position)) = std::move(value); }
  std::vector<T> vec() const { return *this; }
};

namespace indexing {

/// Inserts a dimension of size 1, or leaves a bound of a Slice open.
inline constexpr std::nullopt_t None = std::nullopt;

struct EllipsisIndexType {};
/// Skips as many dimensions as the other indices leave over. "..." means the same.
inline constexpr EllipsisIndexType Ellipsis;

/// Python's `start:stop:step`. The step must be positive.
class Slice {
 public:
  constexpr Slice(std::optional<int64_t> start = None, std::optional<int64_t> stop = None,
                  std::optional<int64_t> step = None)
      : start_(start.value_or(0)), stop_(stop.value_or(INT64_MAX)), step_(step.value_or(1)) {}

  constexpr int64_t start() const { return start_; }
  constexpr int64_t stop() const { return stop_; }
  constexpr int64_t step() const { return step_; }

 private:
  int64_t start_, stop_, step_;
};

/// One item of a subscript.
class TensorIndex {
 public:
  TensorIndex(std::nullopt_t /*none*/) : kind_(Kind::None) {}
  TensorIndex(EllipsisIndexType /*ellipsis*/) : kind_(Kind::Ellipsis) {}
  TensorIndex(const char* ellipsis) : kind_(Kind::Ellipsis) {
    TENSEL_CHECK_VALUE(ellipsis != nullptr && std::string_view(ellipsis) == "...",
                       "the only text that is an index is \"...\"");
  }
  /// An integer selects. A bool inserts a dimension, of size 1 if true and 0 if false.
  template <std::integral Integer>
  TensorIndex(Integer value)
      : slice_(Scalar(value).cast<int64_t>()),
        kind_(std::same_as<Integer, bool> ? Kind::Boolean : Kind::Integer) {}
  TensorIndex(Slice slice) : slice_(slice), kind_(Kind::Slice) {}
  /// Indices or a mask.
  TensorIndex(Tensor tensor) : tensor_(std::move(tensor)), kind_(Kind::Tensor) {}

  bool is_none() const { return kind_ == Kind::None; }
  bool is_ellipsis() const { return kind_ == Kind::Ellipsis; }
  bool is_integer() const { return kind_ == Kind::Integer; }
  bool is_boolean() const { return kind_ == Kind::Boolean; }
  bool is_slice() const { return kind_ == Kind::Slice; }
  bool is_tensor() const { return kind_ == Kind::Tensor; }

  int64_t integer() const { return slice_.start(); }
  bool boolean() const { return integer() != 0; }
  const Slice& slice() const { return slice_; }
  const Tensor& tensor() const { return tensor_; }

 private:
  enum class Kind : uint8_t { None, Ellipsis, Integer, Boolean, Slice, Tensor };

  Slice slice_;  ///< Its start also holds an integer or a bool.
  Tensor tensor_;
  Kind kind_;
};

}  // namespace indexing
}  // namespace tensel
