// Lists and sets of dimensions, and checked arithmetic on sizes.
#pragma once

#include <cstdint>

#include "tensel/core/array_ref.h"
#include "tensel/core/error.h"

namespace tensel {

inline constexpr int64_t kMaxRank = 64;

inline void check_rank(int64_t rank) {
  TENSEL_CHECK(rank <= kMaxRank, "a tensor has at most ", kMaxRank, " dimensions, not ", rank);
}

/// Maps a dimension that may count from the end into [0, rank). A scalar has dimensions 0 and -1.
inline int64_t wrap_dim(int64_t dim, int64_t rank) {
  const int64_t limit = rank > 1 ? rank : 1;
  TENSEL_CHECK_INDEX(-limit <= dim && dim < limit, "dimension ", dim, " is out of range [", -limit,
                     ", ", limit - 1, "]");
  return dim < 0 ? dim + limit : dim;
}

inline int64_t checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  TENSEL_CHECK(!__builtin_add_overflow(a, b, &sum), "size overflows: ", a, " + ", b);
  return sum;
}

inline int64_t checked_mul(int64_t a, int64_t b) {
  int64_t product = 0;
  TENSEL_CHECK(!__builtin_mul_overflow(a, b, &product), "size overflows: ", a, " * ", b);
  return product;
}

/// Rounds up. `a` is not negative and `b` is positive.
TENSEL_HOST_DEVICE constexpr int64_t ceil_div(int64_t a, int64_t b) {
  return a == 0 ? 0 : (a - 1) / b + 1;
}

/// The number of elements in a shape. Refuses negative sizes, and shapes whose nonzero sizes
/// overflow, so that any product of a tensor's sizes is safe.
inline int64_t checked_numel(IntList sizes) {
  int64_t product = 1;
  bool empty = false;
  for (const int64_t size : sizes) {
    TENSEL_CHECK(size >= 0, "size ", sizes, " has a negative dimension");
    empty |= size == 0;
    TENSEL_CHECK(size == 0 || !__builtin_mul_overflow(product, size, &product), "size ", sizes,
                 " has too many elements");
  }
  return empty ? 0 : product;
}

/// The product of some of a tensor's sizes.
inline int64_t product(IntList sizes) {
  int64_t result = 1;
  for (const int64_t size : sizes) result *= size;
  return result;
}

/// One integer per dimension, on the stack.
class DimVector {
 public:
  using value_type = int64_t;

  // Provided by hand, so that `DimVector{}` does not clear all 64 values.
  DimVector() {}  // NOLINT(modernize-use-equals-default)
  DimVector(int64_t count, int64_t value) { resize(count, value); }
  DimVector(IntList values) { append(values); }
  DimVector(std::initializer_list<int64_t> values) { append(values); }
  DimVector(const DimVector& other) { append(other); }
  DimVector& operator=(const DimVector& other) {
    if (this == &other) return *this;
    size_ = 0;
    append(other);
    return *this;
  }
  ~DimVector() = default;

  size_t size() const { return static_cast<size_t>(size_); }
  int64_t ssize() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t* data() { return values_; }
  const int64_t* data() const { return values_; }
  int64_t* begin() { return values_; }
  int64_t* end() { return values_ + size_; }
  const int64_t* begin() const { return values_; }
  const int64_t* end() const { return values_ + size_; }
  int64_t& operator[](int64_t i) { return values_[i]; }
  const int64_t& operator[](int64_t i) const { return values_[i]; }
  int64_t& back() { return values_[size_ - 1]; }
  int64_t back() const { return values_[size_ - 1]; }

  void push_back(int64_t value) {
    check_rank(size_ + 1);
    values_[size_++] = value;
  }
  void pop_back() { --size_; }
  void append(IntList values) {
    for (const int64_t value : values) push_back(value);
  }
  void resize(int64_t count, int64_t value = 0) {
    while (size_ < count) push_back(value);
    size_ = count;
  }
  void insert_at(int64_t position, int64_t value) {
    push_back(value);
    for (int64_t i = size_ - 1; i > position; --i) values_[i] = values_[i - 1];
    values_[position] = value;
  }
  void erase_at(int64_t position) {
    for (int64_t i = position + 1; i < size_; ++i) values_[i - 1] = values_[i];
    --size_;
  }

  template <std::same_as<DimVector> Vector>
  friend bool operator==(const Vector& a, const Vector& b) {
    return IntList(a) == IntList(b);
  }

 private:
  int64_t size_ = 0;
  int64_t values_[kMaxRank];
};

/// A set of wrapped dimensions.
struct DimSet {
  uint64_t bits = 0;

  static DimSet all(int64_t rank) { return {rank == 0 ? 0 : ~uint64_t{0} >> (kMaxRank - rank)}; }
  static DimSet only(int64_t dim) { return {uint64_t{1} << dim}; }

  bool contains(int64_t dim) const { return ((bits >> dim) & 1U) != 0; }
  bool empty() const { return bits == 0; }
  bool operator==(const DimSet&) const = default;

  /// The members in rising order.
  DimVector list() const {
    DimVector dims;
    for (uint64_t rest = bits; rest != 0; rest &= rest - 1) dims.push_back(__builtin_ctzll(rest));
    return dims;
  }
};

/// Wraps each dimension and refuses repeats. A scalar's set is always empty.
inline DimSet wrap_dims(IntList dims, int64_t rank) {
  DimSet set;
  for (const int64_t given : dims) {
    const int64_t dim = wrap_dim(given, rank);
    TENSEL_CHECK(!set.contains(dim), "dimension ", dim, " appears more than once in ", dims);
    set.bits |= DimSet::only(dim).bits;
  }
  return rank == 0 ? DimSet{} : set;
}

/// As reductions read their `dim`: no list, or an empty one, means every dimension.
inline DimSet wrap_dims_or_all(const OptionalIntList& dims, int64_t rank) {
  return (*dims).empty() ? DimSet::all(rank) : wrap_dims(*dims, rank);
}

}  // namespace tensel
