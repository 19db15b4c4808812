// einsum as a series of matrix products.
#include "tensel/shape/einsum.h"

#include <algorithm>
#include <limits>

#include "tensel/core/idle_strides.h"
#include "tensel/dispatch/arguments.h"
#include "tensel/ops/composite/contractions.h"
#include "tensel/ops/composite/distances.h"

namespace tensel::composite {
namespace {

/// An operand or a partial result, with one dimension for each axis of the equation.
struct Term {
  Tensor tensor;
  uint64_t axes = 0;  ///< Those whose size is not 1.
};

/// The term for a tensor whose dimensions lie along `axes`. A repeated axis takes the diagonal.
template <class Axis>
Term align(const Tensor& tensor, IntList sizes, IntList strides, const Axis* axes, int64_t rank) {
  Term term{alias_of(tensor)};
  TensorImpl& view = term.tensor.impl();
  view.set_rank(rank);
  for (int64_t axis = 0; axis < rank; ++axis) view.set_dim(axis, 1, 0);
  for (int64_t d = 0; d < sizes.ssize(); ++d) {
    if (sizes[d] == 1) continue;
    view.set_dim(axes[d], sizes[d], diagonal_stride(view.stride(axes[d]), strides[d]));
    term.axes |= DimSet::only(axes[d]).bits;
  }
  view.refresh();
  return term;
}

void sum_over(Term& term, uint64_t axes) {
  if (axes == 0) return;
  term.tensor = term.tensor.sum(DimSet{axes}.list(), true);
  term.axes &= ~axes;
}

/// The term as a batch of matrices. Each group of axes becomes one dimension.
Tensor as_matrices(const Term& term, uint64_t batch, uint64_t rows, uint64_t columns) {
  const TensorImpl& source = term.tensor.impl();
  Tensor view = alias_of(term.tensor);
  view.impl().set_rank(0);
  DimVector sizes;
  const auto append = [&](int64_t axis) {
    view.impl().insert_dim(view.dim(), source.size(axis), source.stride(axis));
    return source.size(axis);
  };
  for (const int64_t axis : DimSet{batch}.list()) sizes.push_back(append(axis));
  for (const uint64_t group : {rows, columns}) {
    sizes.push_back(1);
    for (const int64_t axis : DimSet{group}.list()) sizes.back() *= append(axis);
  }
  view.impl().refresh();
  return view.sizes() == sizes ? view : view.reshape(sizes);
}

/// The product of two terms, summed over every axis that is not `needed`.
Term contract(Term left, Term right, uint64_t needed, IntList axis_sizes) {
  sum_over(left, left.axes & ~right.axes & ~needed);
  sum_over(right, right.axes & ~left.axes & ~needed);
  const uint64_t summed = left.axes & ~needed;
  if (summed == 0) return {left.tensor.mul(right.tensor), left.axes | right.axes};

  const bool real = left.tensor.is_floating_point() && left.tensor.dtype() == right.tensor.dtype();
  if (real && left.axes == right.axes) {  // Dot products, which need no rearranging.
    return {internal::sum_of_products(left.tensor, right.tensor, DimSet{summed}.list(), true,
                                      std::nullopt),
            left.axes & needed};
  }
  if (!left.tensor.is_floating_point() && !right.tensor.is_floating_point()) {
    // A sum has widened its integers.
    const ScalarType dtype = promote_types(left.tensor.dtype(), right.tensor.dtype());
    for (Term* term : {&left, &right}) term->tensor = term->tensor.to(dtype);
  }
  const uint64_t batch = left.axes & right.axes & needed;
  const uint64_t rows = left.axes & ~right.axes;
  const uint64_t columns = right.axes & ~left.axes;
  const Tensor product =
      as_matrices(left, batch, rows, summed).matmul(as_matrices(right, batch, summed, columns));
  DimVector axes;
  DimVector sizes;
  for (const uint64_t group : {batch, rows, columns}) axes.append(DimSet{group}.list());
  for (const int64_t axis : axes) sizes.push_back(axis_sizes[axis]);
  return align(product, sizes, packed_strides(sizes), axes.data(), axis_sizes.ssize());
}

using Pair = std::pair<int64_t, int64_t>;

/// The axes of the result and of the terms other than a pair.
uint64_t needed_after(Pair pair, const std::vector<Term>& terms, uint64_t result_axes) {
  for (int64_t i = 0; i < std::ssize(terms); ++i) {
    if (i != pair.first && i != pair.second) result_axes |= terms[i].axes;
  }
  return result_axes;
}

/// The pair whose product has the fewest elements beyond those that it replaces.
Pair best_pair(const std::vector<Term>& terms, uint64_t result_axes, IntList axis_sizes) {
  const auto elements = [&](uint64_t axes) {
    double count = 1;
    for (const int64_t axis : DimSet{axes}.list()) count *= static_cast<double>(axis_sizes[axis]);
    return count;
  };
  Pair best = {0, 1};
  double least = std::numeric_limits<double>::infinity();
  for (int64_t j = 1; terms.size() > 2 && j < std::ssize(terms); ++j) {
    for (int64_t i = 0; i < j; ++i) {
      const uint64_t kept =
          (terms[i].axes | terms[j].axes) & needed_after({i, j}, terms, result_axes);
      const double growth = elements(kept) - elements(terms[i].axes) - elements(terms[j].axes);
      if (growth >= least) continue;
      least = growth;
      best = {i, j};
    }
  }
  return best;
}

Pair listed_pair(IntList path, int64_t step, int64_t term_count) {
  const Pair pair = std::minmax(path[2 * step], path[2 * step + 1]);
  TENSEL_CHECK(0 <= pair.first && pair.first < pair.second && pair.second < term_count, "step ",
               step, " of path ", path, " does not name two of the ", term_count, " operands left");
  return pair;
}

}  // namespace

Tensor einsum(std::string_view equation, TensorList tensors, OptionalIntList path) {
  const Equation parsed = parse_equation(equation, dispatch::as_bases(tensors));
  const int64_t steps = tensors.ssize() - 1;
  TENSEL_CHECK(!path || steps == 0 || (*path).ssize() == 2 * steps, "path must list ", steps,
               " pairs, not ", *path);
  std::vector<Term> terms;
  terms.reserve(tensors.size());
  const int8_t* axes = parsed.axes.data();
  for (const Tensor& tensor : tensors) {
    terms.push_back(align(tensor, tensor.sizes(), tensor.strides(), axes, parsed.sizes.ssize()));
    axes += tensor.dim();
  }

  const uint64_t result_axes = DimSet::all(parsed.result_rank).bits;
  for (int64_t step = 0; step < steps; ++step) {
    const Pair pair = path ? listed_pair(*path, step, std::ssize(terms))
                           : best_pair(terms, result_axes, parsed.sizes);
    Term product = contract(terms[pair.first], terms[pair.second],
                            needed_after(pair, terms, result_axes), parsed.sizes);
    terms.erase(terms.begin() + pair.second);
    terms.erase(terms.begin() + pair.first);
    terms.push_back(std::move(product));
  }
  const Tensor& last = terms[0].tensor;
  const DimSet summed = {DimSet::all(last.dim()).bits & ~result_axes};
  if (steps == 0 && !summed.empty()) return last.sum(summed.list());
  // No one else has this handle, and the dimensions that go have size 1.
  last.impl().set_rank(parsed.result_rank);
  last.impl().refresh();
  return last;
}

}  // namespace tensel::composite
