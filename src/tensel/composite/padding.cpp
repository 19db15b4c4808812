// Padding copies self into the middle of the result, and then writes the borders around it.
#include <algorithm>

#include "tensel/composite/windows.h"
#include "tensel/core/visit_dtype.h"
#include "tensel/dispatch/copy.h"
#include "tensel/ops/composite/rearranging.h"

namespace tensel::composite {
namespace {

enum class Mode : uint8_t { Constant, Reflect, Replicate, Circular };

/// The lengths before and after each dimension of a tensor.
class Margins {
 public:
  Margins(const Tensor& self, IntList pad) : pad_(pad), rank_(self.dim()) {
    TENSEL_CHECK(pad.size() % 2 == 0 && pad.ssize() <= 2 * rank_, "pad ", pad,
                 " must have two lengths for each of at most ", rank_, " dimensions");
  }

  int64_t first_dim() const { return rank_ - pad_.ssize() / 2; }
  int64_t before(int64_t dim) const { return pad_[2 * (rank_ - 1 - dim)]; }
  int64_t after(int64_t dim) const { return pad_[2 * (rank_ - 1 - dim) + 1]; }
  int64_t added_before(int64_t dim) const { return std::max<int64_t>(before(dim), 0); }
  int64_t added_after(int64_t dim) const { return std::max<int64_t>(after(dim), 0); }
  bool adds() const {
    return std::ranges::any_of(pad_, [](int64_t n) { return n > 0; });
  }
  bool crops() const {
    return std::ranges::any_of(pad_, [](int64_t n) { return n < 0; });
  }

  /// `tensor` without what the negative lengths take off.
  Tensor cropped(Tensor tensor) const {
    for (int64_t d = first_dim(); d < rank_; ++d) {
      const int64_t size = tensor.size(d);
      const int64_t front = std::min<int64_t>(before(d), 0);
      const int64_t back = std::min<int64_t>(after(d), 0);
      TENSEL_CHECK(size + front >= 0 && size + front + back >= 0, "pad ", pad_,
                   " crops more than there is of dimension ", d);
      if (front + back < 0) tensor = window(tensor, d, -front, size + front + back);
    }
    return tensor;
  }

  /// `sizes` with what the positive lengths add.
  DimVector grown(DimVector sizes) const {
    for (int64_t d = first_dim(); d < rank_; ++d) {
      sizes[d] = checked_add(sizes[d], checked_add(added_before(d), added_after(d)));
    }
    return sizes;
  }

 private:
  IntList pad_;
  int64_t rank_;
};

struct Padding {
  Margins margins;
  Mode mode;
  Scalar value;

  /// What goes in a border of `length` at the front or the back of `middle`.
  Tensor border_source(const Tensor& middle, int64_t dim, int64_t length, bool front) const {
    const int64_t size = middle.size(dim);
    if (mode == Mode::Replicate) return window(middle, dim, front ? 0 : size - 1, 1);
    if (mode == Mode::Circular) return window(middle, dim, front ? size - length : 0, length);
    return window(middle, dim, front ? 1 : size - 1 - length, length).flip(dim);
  }

  /// Pads the dimensions from `dim` on. Inner ones go first, so that outer borders copy corners.
  void write(const Tensor& target, const Tensor& source, int64_t dim) const {
    if (dim == source.dim()) return dispatch::copy(target, source);
    const int64_t before = margins.added_before(dim);
    const int64_t size = source.size(dim);
    const Tensor middle = window(target, dim, before, size);
    write(middle, source, dim + 1);
    for (const bool front : {true, false}) {
      const int64_t length = front ? before : margins.added_after(dim);
      if (length == 0) continue;
      const Tensor border = window(target, dim, front ? 0 : before + size, length);
      if (mode == Mode::Constant) {
        border.fill_(value);
      } else {
        dispatch::copy(border, border_source(middle, dim, length, front));
      }
    }
  }

  Tensor around(const Tensor& source, MemoryFormat format) const {
    Tensor result =
        allocate_in(format, margins.grown(source.sizes()), source.dtype(), source.device());
    write(result, source, margins.first_dim());
    return result;
  }
};

Mode parse_mode(std::string_view mode) {
  if (mode == "reflect") return Mode::Reflect;
  if (mode == "replicate") return Mode::Replicate;
  TENSEL_CHECK_AS(NotImplementedError, mode == "circular",
                  "mode must be constant, reflect, replicate or circular, not ", mode);
  return Mode::Circular;
}

/// Refuses borders that `source` cannot supply.
void check_borders(const Tensor& source, const Margins& margins, Mode mode) {
  for (int64_t d = margins.first_dim(); d < source.dim(); ++d) {
    const int64_t size = source.size(d);
    const int64_t longest = std::max(margins.added_before(d), margins.added_after(d));
    const int64_t limit = mode == Mode::Circular  ? size
                          : mode == Mode::Reflect ? size - 1
                                                  : INT64_MAX;
    TENSEL_CHECK(longest <= limit, "a border of ", longest, " is too long for dimension ", d,
                 " of size ", source.sizes());
  }
}

}  // namespace

Tensor constant_pad_nd(const Tensor& self, IntList pad, const Scalar& value) {
  const Margins margins(self, pad);
  const Tensor source = margins.cropped(self);
  if (!margins.adds()) return source.clone();
  return Padding{margins, Mode::Constant, value}.around(source, suggested_format(self));
}

Tensor pad(const Tensor& self, IntList pad, std::string_view mode, std::optional<double> value) {
  if (mode == "constant") return composite::constant_pad_nd(self, pad, value.value_or(0));
  const Padding padding = {Margins(self, pad), parse_mode(mode), 0};
  const Margins& margins = padding.margins;
  TENSEL_CHECK(value.value_or(0) == 0, "the mode ", mode, " takes no value");
  const int64_t leading = margins.first_dim();
  TENSEL_CHECK_AS(NotImplementedError,
                  !pad.empty() && pad.size() <= 6 && (leading == 1 || leading == 2), "the mode ",
                  mode, " pads 1 to 3 dimensions that follow 1 or 2 others, not ", pad.size() / 2,
                  " of size ", self.sizes());
  if (padding.mode == Mode::Circular) {
    const Tensor source = margins.cropped(self);
    check_borders(source, margins, padding.mode);
    return padding.around(source, MemoryFormat::Contiguous);
  }

  check_dtype(self.dtype(), kNumericDtypes);
  TENSEL_CHECK(product(self.sizes().slice(leading - 1)) > 0,
               "only a batch dimension may be empty, but the size is ", self.sizes());
  check_borders(self, margins, padding.mode);
  const bool has_channels = leading == 2 && pad.size() > 2;
  const MemoryFormat format = has_channels ? suggested_format(self) : MemoryFormat::Contiguous;
  Tensor result = padding.around(self, format);
  if (!margins.crops()) return result;
  // These borders may come from what is then cropped.
  result = margins.cropped(result);
  TENSEL_CHECK(product(result.sizes().slice(leading)) > 0, "pad ", pad, " leaves nothing of size ",
               self.sizes());
  return result.clone(format);
}

}  // namespace tensel::composite
