// C++ operators on tensors.
#pragma once

#include "tensel/ops/functions.h"
#include "tensel/shape/operand.h"

namespace tensel {

// `reversed` computes `x op b` for a number x.
#define TENSEL_BINARY_OPERATOR(op, name, reversed)                                   \
  inline Tensor operator op(const Tensor& a, const Tensor& b) { return name(a, b); } \
  inline Tensor operator op(const Tensor& a, const Scalar& y) { return name(a, y); } \
  inline Tensor operator op(const Scalar& x, const Tensor& b) { return reversed; }

// A temporary operand lends its memory to the result. An undefined one is left to the plain
// function, whose error names the operator.
#define TENSEL_ARITHMETIC_OPERATOR(op, name, reversed)                                        \
  inline Tensor operator op(Tensor&& a, Tensor&& b) {                                         \
    if (!a.defined() || !b.defined()) return name(a, b);                                      \
    return internal::name(Operand::expiring(a), Operand::expiring(b));                        \
  }                                                                                           \
  inline Tensor operator op(Tensor&& a, const Tensor& b) {                                    \
    if (!a.defined() || !b.defined()) return name(a, b);                                      \
    return internal::name(Operand::expiring(a), b);                                           \
  }                                                                                           \
  inline Tensor operator op(Tensor&& a, const Scalar& y) {                                    \
    return a.defined() ? internal::name(Operand::expiring(a), y) : name(a, y);                \
  }                                                                                           \
  inline Tensor operator op(const Tensor& a, Tensor&& b) {                                    \
    if (!a.defined() || !b.defined()) return name(a, b);                                      \
    return internal::name(a, Operand::expiring(b));                                           \
  }                                                                                           \
  inline Tensor operator op(const Scalar& x, Tensor&& b) {                                    \
    return b.defined() ? internal::name(x, Operand::expiring(b)) : (reversed);                \
  }                                                                                           \
  TENSEL_BINARY_OPERATOR(op, name, reversed)                                                  \
  inline Tensor& operator op## = (const Tensor& a, const Tensor& b) { return name##_(a, b); } \
  inline Tensor& operator op## = (const Tensor& a, const Scalar& y) { return name##_(a, y); }

TENSEL_ARITHMETIC_OPERATOR(+, add, add(b, x))
TENSEL_ARITHMETIC_OPERATOR(-, sub, rsub(b, x))
TENSEL_ARITHMETIC_OPERATOR(*, mul, mul(b, x))
TENSEL_ARITHMETIC_OPERATOR(/, div, div(x, b))
TENSEL_ARITHMETIC_OPERATOR(%, remainder, remainder(x, b))
TENSEL_ARITHMETIC_OPERATOR(&, bitwise_and, bitwise_and(x, b))
TENSEL_ARITHMETIC_OPERATOR(|, bitwise_or, bitwise_or(x, b))
TENSEL_ARITHMETIC_OPERATOR(^, bitwise_xor, bitwise_xor(x, b))
TENSEL_BINARY_OPERATOR(==, eq, eq(b, x))
TENSEL_BINARY_OPERATOR(!=, ne, ne(b, x))
TENSEL_BINARY_OPERATOR(<, lt, gt(b, x))
TENSEL_BINARY_OPERATOR(<=, le, ge(b, x))
TENSEL_BINARY_OPERATOR(>, gt, lt(b, x))
TENSEL_BINARY_OPERATOR(>=, ge, le(b, x))

#undef TENSEL_ARITHMETIC_OPERATOR
#undef TENSEL_BINARY_OPERATOR

inline Tensor operator-(const Tensor& a) { return neg(a); }
inline Tensor operator-(Tensor&& a) { return std::move(a).neg(); }
inline Tensor operator~(const Tensor& a) { return bitwise_not(a); }

}  // namespace tensel
