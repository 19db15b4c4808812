#include "tensel/shape/einsum.h"

#include <algorithm>
#include <array>

namespace tensel {
namespace {

// A label is a letter's code, or -k for the k-th dimension from the end of an ellipsis.

/// Calls `letter(code)` and `ellipsis()` for the parts of a term.
template <class Letter, class Ellipsis>
void read_term(std::string_view term, const Letter& letter, const Ellipsis& ellipsis) {
  bool has_ellipsis = false;
  for (size_t i = 0; i < term.size(); ++i) {
    const char c = term[i];
    if (('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')) {
      letter(c);
    } else if (term.substr(i, 3) == "..." && !has_ellipsis) {
      has_ellipsis = true;
      ellipsis();
      i += 2;
    } else {
      TENSEL_CHECK(c == ' ', "the subscripts '", term, "' may have only letters and one ellipsis");
    }
  }
}

/// Appends an operand's labels, and returns how many dimensions its ellipsis covers.
int64_t read_operand(std::string_view term, IntList sizes, std::vector<int8_t>& labels) {
  int64_t covered = sizes.ssize();
  bool has_ellipsis = false;
  read_term(term, [&](char /*letter*/) { --covered; }, [&] { has_ellipsis = true; });
  TENSEL_CHECK(has_ellipsis ? covered >= 0 : covered == 0, "the subscripts '", term,
               "' do not fit an operand of size ", sizes);
  read_term(
      term, [&](char letter) { labels.push_back(static_cast<int8_t>(letter)); },
      [&] {
        for (int64_t k = covered; k > 0; --k) labels.push_back(static_cast<int8_t>(-k));
      });
  return covered;
}

/// Merges an operand's sizes into those of its axes.
void broadcast_axes(DimVector& axis_sizes, const int8_t* axes, IntList sizes) {
  for (int64_t d = 0; d < sizes.ssize(); ++d) {
    const int64_t first = std::find(axes, axes + d, axes[d]) - axes;
    TENSEL_CHECK(sizes[first] == sizes[d], "dimensions ", first, " and ", d, " of size ", sizes,
                 " have one subscript but differ");
    int64_t& size = axis_sizes[axes[d]];
    TENSEL_CHECK(size == 1 || sizes[d] == 1 || size == sizes[d], "dimension ", d, " of size ",
                 sizes, " does not broadcast with the earlier size ", size, " of its subscript");
    if (sizes[d] != 1) size = sizes[d];
  }
}

}  // namespace

Equation parse_equation(std::string_view text, ArrayRef<TensorBase> operands) {
  const size_t arrow = text.find("->");
  std::string_view terms = text.substr(0, arrow);
  const int64_t term_count = std::count(terms.begin(), terms.end(), ',') + 1;
  TENSEL_CHECK(term_count == operands.ssize(), "the equation '", text, "' has ", term_count,
               " operands, but ", operands.size(), " were given");

  Equation equation;
  std::vector<int8_t>& labels = equation.axes;
  labels.reserve(32);
  int64_t ellipsis_rank = 0;
  for (const TensorBase& operand : operands) {
    const std::string_view term = terms.substr(0, terms.find(','));
    terms.remove_prefix(std::min(terms.size(), term.size() + 1));
    ellipsis_rank = std::max(ellipsis_rank, read_operand(term, operand.sizes(), labels));
  }

  std::array<int8_t, 256> axis_of;
  axis_of.fill(-1);
  const auto axis = [&](int64_t label) -> int8_t& { return axis_of[static_cast<uint8_t>(label)]; };
  const auto add_axis = [&](int64_t label) {
    axis(label) = static_cast<int8_t>(equation.sizes.size());
    equation.sizes.push_back(1);
  };
  const auto add_ellipsis = [&] {
    for (int64_t k = ellipsis_rank; k > 0; --k) add_axis(-k);
  };
  const auto uses = [&](int64_t label) { return std::count(labels.begin(), labels.end(), label); };
  if (arrow == std::string_view::npos) {
    // The result has the ellipsis, then the letters that appear once, in alphabetical order.
    add_ellipsis();
    std::vector<int8_t> sorted = labels;
    std::sort(sorted.begin(), sorted.end());
    for (const int8_t label : sorted) {
      if (label > 0 && uses(label) == 1) add_axis(label);
    }
  } else {
    const auto add_letter = [&](char letter) {
      TENSEL_CHECK(uses(letter) > 0, "the result's subscript ", letter, " is in no operand");
      TENSEL_CHECK(axis(letter) < 0, "the result repeats the subscript ", letter);
      add_axis(letter);
    };
    read_term(text.substr(arrow + 2), add_letter, add_ellipsis);
  }
  equation.result_rank = equation.sizes.ssize();

  for (int8_t& label : labels) {
    if (axis(label) < 0) add_axis(label);
    label = axis(label);
  }
  const int8_t* axes = equation.axes.data();
  for (const TensorBase& operand : operands) {
    broadcast_axes(equation.sizes, axes, operand.sizes());
    axes += operand.dim();
  }
  return equation;
}

}  // namespace tensel
