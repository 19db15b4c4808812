// Calling LAPACK's Fortran routines, which have no header that every vendor ships.
#pragma once

#include <cmath>
#include <mutex>

#include "tensel/core/allocator.h"
#include "tensel/cpu/factorisations.h"
#include "tensel/cpu/tile_copy.h"

namespace tensel::cpu::lapack {

/// Held during every call. OpenBLAS's serial build shares its buffers between threads unguarded.
inline constinit std::mutex mutex;

/// An integer input, which Fortran takes by address and in 32 bits.
class Integer {
 public:
  Integer(int64_t value) : value_(static_cast<int>(value)) {
    TENSEL_CHECK(value_ == value, "size ", value, " is too large for LAPACK");
  }
  const int* address() const { return &value_; }

 private:
  int value_;
};

template <class T>
T* by_address(T* pointer) {
  return pointer;
}
inline const int* by_address(const Integer& integer) { return integer.address(); }

/// Declares s<name>_ and d<name>_ with the given parameters, in which T is the element type, and a
/// function <name> for both that takes integers by value. Fortran also expects the length of each
/// text argument at the end; the parameters give these a default.
#define TENSEL_LAPACK(name, ...)                        \
  namespace for_float {                                 \
  using T = float;                                      \
  extern "C" void s##name##_(__VA_ARGS__);              \
  }                                                     \
  namespace for_double {                                \
  using T = double;                                     \
  extern "C" void d##name##_(__VA_ARGS__);              \
  }                                                     \
  template <class T, class... Arguments>                \
  void name(Arguments... arguments) {                   \
    const std::scoped_lock lock(mutex);                 \
    if constexpr (std::is_same_v<T, float>) {           \
      for_float::s##name##_(by_address(arguments)...);  \
    } else {                                            \
      for_double::d##name##_(by_address(arguments)...); \
    }                                                   \
  }

using Size = const int*;
using Text = const char*;

/// Calls `routine(work, length)` once to ask for the length, and again with that much memory.
template <class T, class Routine>
void with_workspace(const Routine& routine) {
  T wanted = 0;
  routine(&wanted, int64_t{-1});
  // A float may have rounded the length down.
  const auto length = static_cast<int64_t>(static_cast<double>(wanted) * (1 + 0x1p-22)) + 1;
  routine(Scratch<T>(length).data(), length);
}

/// Copies `rows` by `columns` elements into columns that start `leading` apart.
template <class T>
void copy_columns(T* target, int64_t leading, const T* source, int64_t row_stride,
                  int64_t column_stride, int64_t rows, int64_t columns) {
  constexpr int64_t kWidth = sizeof(T);
  if (rows == 0 || columns == 0) return;
  copy_tile({reinterpret_cast<char*>(target), kWidth, leading * kWidth},
            {reinterpret_cast<char*>(const_cast<T*>(source)), row_stride * kWidth,
             column_stride * kWidth},
            rows, columns, kWidth);
}

template <class T>
void copy_columns(T* target, int64_t leading, const Matrices& source, int64_t index) {
  copy_columns(target, leading, source.at<T>(index), source.row_stride, source.column_stride,
               source.rows, source.columns);
}

}  // namespace tensel::cpu::lapack
