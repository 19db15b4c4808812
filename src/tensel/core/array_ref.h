// Borrowed lists: arguments that cost no allocation.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <optional>
#include <vector>

#include "tensel/core/error.h"

namespace tensel {

template <class Container, class T>
concept ContiguousOf = requires(const Container& container) {
  { container.data() } -> std::same_as<const T*>;
  container.size();
};

/// A view of contiguous values that someone else owns. Do not keep it beyond them.
template <class T>
class ArrayRef {
 public:
  using value_type = T;
  using iterator = const T*;
  using const_iterator = const T*;

  constexpr ArrayRef() = default;
  constexpr ArrayRef(const T& one) : data_(&one), size_(1) {}
  // Templates, so that a list that starts with a literal 0 is never taken for a pointer.
  template <std::convertible_to<const T*> Pointer>
  constexpr ArrayRef(Pointer data, size_t size) : data_(data), size_(size) {}
  template <std::convertible_to<const T*> Pointer>
  constexpr ArrayRef(Pointer begin, Pointer end)
      : ArrayRef(begin, static_cast<size_t>(end - begin)) {}
  constexpr ArrayRef(const std::initializer_list<T>& values)
      : ArrayRef(values.begin(), values.size()) {}
  template <ContiguousOf<T> Container>
  constexpr ArrayRef(const Container& values) : ArrayRef(values.data(), values.size()) {}
  template <size_t N>
  constexpr ArrayRef(const T (&values)[N]) : data_(values), size_(N) {}

  constexpr const T* data() const { return data_; }
  constexpr size_t size() const { return size_; }
  /// The size, signed like dimensions and indices.
  constexpr int64_t ssize() const { return static_cast<int64_t>(size_); }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const T* begin() const { return data_; }
  constexpr const T* end() const { return data_ + size_; }
  constexpr auto rbegin() const { return std::reverse_iterator(end()); }
  constexpr auto rend() const { return std::reverse_iterator(begin()); }

  template <std::integral Index>
  constexpr const T& operator[](Index i) const {
    return data_[i];
  }
  const T& at(size_t i) const {
    TENSEL_CHECK_INDEX(i < size_, "index ", i, " is out of range for a list of ", size_);
    return data_[i];
  }
  const T& front() const { return at(0); }
  const T& back() const { return at(size_ - 1); }

  ArrayRef slice(size_t start, size_t count) const {
    TENSEL_CHECK_INDEX(start <= size_ && count <= size_ - start, "cannot take ", count,
                       " values from position ", start, " of a list of ", size_);
    return ArrayRef(data_ + start, count);
  }
  ArrayRef slice(size_t start) const { return slice(start, size_ - start); }

  std::vector<T> vec() const { return std::vector<T>(begin(), end()); }

  constexpr bool equals(ArrayRef other) const {
    if (size_ != other.size_) return false;
    for (size_t i = 0; i < size_; ++i) {
      if (data_[i] != other.data_[i]) return false;
    }
    return true;
  }
  friend constexpr bool operator==(ArrayRef a, ArrayRef b) { return a.equals(b); }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

using IntList = ArrayRef<int64_t>;
using IntArrayRef = IntList;

/// Prints as "[2, 3]".
std::ostream& operator<<(std::ostream& out, IntList values);

/// A list, one integer, or nothing.
class OptionalIntList {
 public:
  constexpr OptionalIntList() = default;
  constexpr OptionalIntList(std::nullopt_t /*unused*/) {}
  constexpr OptionalIntList(const std::initializer_list<int64_t>& values)
      : list_(values), state_(State::List) {}
  template <ContiguousOf<int64_t> Container>
  constexpr OptionalIntList(const Container& values) : list_(values), state_(State::List) {}
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  constexpr OptionalIntList(Integer one) : one_(static_cast<int64_t>(one)), state_(State::One) {}
  template <class T>
  constexpr OptionalIntList(const std::optional<T>& values)
      : OptionalIntList(values ? OptionalIntList(*values) : OptionalIntList()) {}

  constexpr bool has_value() const { return state_ != State::None; }
  constexpr explicit operator bool() const { return has_value(); }
  /// The list; empty if there is none.
  constexpr IntList operator*() const { return state_ == State::One ? IntList(one_) : list_; }
  constexpr IntList value() const { return **this; }

 private:
  enum class State : uint8_t { None, One, List };

  IntList list_;
  int64_t one_ = 0;
  State state_ = State::None;
};
using OptionalIntArrayRef = OptionalIntList;

}  // namespace tensel
