#include <algorithm>

#include "tensel/composite/windows.h"
#include "tensel/core/visit_dtype.h"
#include "tensel/ops/composite/rearranging.h"
#include "tensel/shape/border.h"

namespace tensel::composite {
namespace {

/// The lengths before and after each dimension of a tensor.
class Margins {
 public:
  Margins(const Tensor& self, IntList pad) : pad_(pad), rank_(self.dim()) {
    TENSEL_CHECK(pad.size() % 2 == 0 && pad.ssize() <= 2 * rank_, "pad ", pad,
                 " must have two lengths for each of at most ", rank_, " dimensions");
  }

  IntList pad() const { return pad_; }
  int64_t first_dim() const { return rank_ - pad_.ssize() / 2; }
  int64_t before(int64_t dim) const { return pad_[2 * (rank_ - 1 - dim)]; }
  int64_t after(int64_t dim) const { return pad_[2 * (rank_ - 1 - dim) + 1]; }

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

 private:
  IntList pad_;
  int64_t rank_;
};

/// The longest border that a dimension can supply.
int64_t longest_border(int64_t size, Border border) {
  if (border == kCircular) return size;
  return border == kReflect ? size - 1 : INT64_MAX;
}

Tensor padded(const Tensor& self, const Margins& margins, Border border, const Scalar& value,
              MemoryFormat format) {
  // The other two borders may come from what is cropped.
  const bool crops_first = border == kConstant || border == kCircular;
  const Tensor source = crops_first ? margins.cropped(self) : self;
  const int64_t least = crops_first ? 0 : INT64_MIN;
  DimVector sizes(source.sizes());
  DimVector shifts(self.dim(), 0);
  for (int64_t d = margins.first_dim(); d < self.dim(); ++d) {
    const int64_t before = std::max(margins.before(d), least);
    const int64_t after = std::max(margins.after(d), least);
    const int64_t size = sizes[d];
    TENSEL_CHECK(std::max(before, after) <= longest_border(size, border), "pad ", margins.pad(),
                 " is too long for dimension ", d, " of size ", source.sizes());
    sizes[d] = checked_add(size, checked_add(before, after));
    TENSEL_CHECK(crops_first || sizes[d] > 0, "pad ", margins.pad(), " leaves nothing of size ",
                 self.sizes());
    const int64_t most = std::min(sizes[d], INT64_MAX - size) + size;
    shifts[d] = std::clamp(before, border == kReplicate ? -size : INT64_MIN, most);
  }
  Tensor result = allocate_in(format, sizes, self.dtype(), self.device());
  internal::shift_into_(result, source, shifts, border, value);
  return result;
}

Border parse_mode(std::string_view mode) {
  if (mode == "reflect") return kReflect;
  if (mode == "replicate") return kReplicate;
  TENSEL_CHECK_AS(NotImplementedError, mode == "circular",
                  "mode must be constant, reflect, replicate or circular, not ", mode);
  return kCircular;
}

}  // namespace

Tensor constant_pad_nd(const Tensor& self, IntList pad, const Scalar& value) {
  const Margins margins(self, pad);
  if (std::ranges::all_of(pad, [](int64_t length) { return length <= 0; })) {
    return margins.cropped(self).clone();
  }
  const Scalar element = tensel::scalar_tensor(value, self.dtype()).item();
  return padded(self, margins, kConstant, element, suggested_format(self));
}

Tensor pad(const Tensor& self, IntList pad, std::string_view mode, std::optional<double> value) {
  if (mode == "constant") return composite::constant_pad_nd(self, pad, value.value_or(0));
  const Margins margins(self, pad);
  const Border border = parse_mode(mode);
  TENSEL_CHECK(value.value_or(0) == 0, "the mode ", mode, " takes no value");
  const int64_t leading = margins.first_dim();
  TENSEL_CHECK_AS(NotImplementedError,
                  !pad.empty() && pad.size() <= 6 && (leading == 1 || leading == 2), "the mode ",
                  mode, " pads 1 to 3 dimensions that follow 1 or 2 others, not ", pad.size() / 2,
                  " of size ", self.sizes());
  if (border == kCircular) return padded(self, margins, border, 0, MemoryFormat::Contiguous);
  check_dtype(self.dtype(), kNumericDtypes);
  TENSEL_CHECK(product(self.sizes().slice(leading - 1)) > 0,
               "only a batch dimension may be empty, but the size is ", self.sizes());
  return padded(self, margins, border, 0,
                leading == 2 ? suggested_format(self) : MemoryFormat::Contiguous);
}

}  // namespace tensel::composite
