#include "tensel/io/print.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <ostream>
#include <vector>

#include "tensel/io/python_text.h"
#include "tensel/ops/functions.h"

namespace tensel {
namespace {

constexpr std::string_view kPrefix = "tensor(";
constexpr int64_t kPrefixWidth = kPrefix.size();
/// No double has more digits after the point.
constexpr int64_t kLargestPrecision = 1074;

constinit std::mutex options_mutex;
constinit PrintOptions current_options;

void check_options(const PrintOptions& options) {
  TENSEL_CHECK_VALUE(0 <= options.precision && options.precision <= kLargestPrecision, "precision ",
                     options.precision, " is out of range [0, ", kLargestPrecision, "]");
  TENSEL_CHECK_VALUE(options.edgeitems >= 0, "edgeitems is negative: ", options.edgeitems);
  TENSEL_CHECK_VALUE(options.linewidth >= 0, "linewidth is negative: ", options.linewidth);
}

bool is_long(int64_t size, int64_t edgeitems) { return size - edgeitems > edgeitems; }

bool is_summarized(const Tensor& self, const PrintOptions& options) {
  return self.numel() > options.threshold;
}

/// The elements that get printed, in row-major order.
std::vector<Scalar> shown_values(const Tensor& self, const PrintOptions& options) {
  const Tensor shown =
      is_summarized(self, options) ? get_summarized_data(self, options.edgeitems) : self;
  const Tensor host = shown.contiguous().cpu();
  std::vector<Scalar> values;
  values.reserve(host.numel());
  for (int64_t i = 0; i < host.numel(); ++i) {
    values.push_back(Scalar::load(host.impl().data() + i * host.element_size(), host.dtype()));
  }
  return values;
}

/// One notation and width for all of a tensor's values. Zeros, infinities and NaN have no say.
class Notation {
 public:
  Notation(const std::vector<Scalar>& values, const PrintOptions& options)
      : precision_(static_cast<int>(options.precision)) {
    double smallest = HUGE_VAL;
    double largest = 0;
    for (const Scalar& value : values) {
      if (!value.isFloatingPoint() || !has_a_say(value)) continue;
      const double magnitude = std::abs(value.toDouble());
      smallest = std::min(smallest, magnitude);
      largest = std::max(largest, magnitude);
      whole_ &= magnitude == std::ceil(magnitude);
    }
    const bool spread = largest / smallest > 1000 || largest > 1e8 || smallest < 1e-4;
    scientific_ = largest > 0 && options.sci_mode.value_or(spread);
    for (const Scalar& value : values) {
      if (has_a_say(value)) width_ = std::max(width_, std::ssize(unpadded(value)));
    }
  }

  int64_t width() const { return width_; }

  std::string format(const Scalar& value) const {
    const std::string text = unpadded(value);
    return std::string(std::max<int64_t>(width_ - std::ssize(text), 0), ' ') + text;
  }

 private:
  static bool has_a_say(const Scalar& value) {
    return !value.isFloatingPoint() || (std::isfinite(value.toDouble()) && value.toDouble() != 0);
  }

  std::string unpadded(const Scalar& value) const {
    if (!value.isFloatingPoint()) return io::python_repr(value);
    const double number = value.toDouble();
    if (scientific_) return io::python_format(number, std::chars_format::scientific, precision_);
    if (!whole_) return io::python_format(number, std::chars_format::fixed, precision_);
    return io::python_format(number, std::chars_format::fixed, 0) +
           (std::isfinite(number) ? "." : "");
  }

  int precision_;
  bool whole_ = true;
  bool scientific_ = false;
  std::ptrdiff_t width_ = 1;
};

/// Lays a tensor's shown values out in nested brackets.
class Brackets {
 public:
  Brackets(const Tensor& self, const PrintOptions& options)
      : sizes_(self.sizes()),
        options_(options),
        summarized_(is_summarized(self, options)),
        values_(shown_values(self, options)),
        notation_(values_, options) {}

  /// Appends the next slice that spans the dimensions from `dim` on.
  void append(std::string& text, int64_t dim) {
    if (dim == sizes_.ssize()) {
      text += notation_.format(values_[next_++]);
      return;
    }
    const int64_t edge = options_.edgeitems;
    const int64_t inner_dims = sizes_.ssize() - dim - 1;
    const int64_t indent = kPrefixWidth + dim;
    const bool has_gap = summarized_ && is_long(sizes_[dim], edge);
    const int64_t per_line =
        inner_dims > 0
            ? 1
            : std::max<int64_t>((options_.linewidth - indent) / (notation_.width() + 2), 1);
    text += '[';
    for (int64_t i = 0; i < (has_gap ? 2 * edge + 1 : sizes_[dim]); ++i) {
      if (i % per_line != 0) {
        text += ", ";
      } else if (i > 0) {
        text.append(",").append(std::max<int64_t>(inner_dims, 1), '\n').append(indent + 1, ' ');
      }
      if (has_gap && i == edge) {
        text += inner_dims == 0 && edge > 0 ? " ..." : "...";
      } else {
        append(text, dim + 1);
      }
    }
    text += ']';
  }

 private:
  IntList sizes_;
  const PrintOptions& options_;
  bool summarized_;
  std::vector<Scalar> values_;
  Notation notation_;
  size_t next_ = 0;
};

/// What the values alone do not tell.
std::vector<std::string> suffixes_of(const Tensor& self, const PrintOptions& options) {
  const bool empty = self.numel() == 0;
  const ScalarType dtype = self.dtype();
  std::vector<std::string> suffixes;
  if (!self.is_cpu()) suffixes.push_back(str("device='", self.device(), "'"));
  if (empty ? self.dim() != 1 : options.edgeitems == 0) {
    suffixes.push_back("size=" + io::python_tuple(self.sizes()));
  }
  if (dtype != kDefaultFloat && (empty || (dtype != kLong && dtype != kBool))) {
    suffixes.push_back(str("dtype=tensel.", name_of(dtype)));
  }
  return suffixes;
}

}  // namespace

void set_printoptions(const PrintOptions& options) try {
  check_options(options);
  const std::lock_guard lock(options_mutex);
  current_options = options;
} catch (...) {
  detail::rethrow_from("set_printoptions");
}

PrintOptions get_printoptions() {
  const std::lock_guard lock(options_mutex);
  return current_options;
}

Tensor get_summarized_data(const Tensor& self, int64_t edgeitems) try {
  check_options({.edgeitems = edgeitems});
  DimVector sizes;
  for (const int64_t size : self.sizes()) {
    sizes.push_back(is_long(size, edgeitems) ? 2 * edgeitems : size);
  }
  if (self.sizes() == sizes) return self;
  if (product(sizes) == 0) return self.new_empty(sizes);

  // A long dimension becomes two: which end, and where in it. Leaving out those of size one keeps
  // the rank within bounds.
  DimVector ends_sizes;
  DimVector ends_strides;
  const auto add = [&](int64_t size, int64_t stride) {
    if (size == 1) return;
    ends_sizes.push_back(size);
    ends_strides.push_back(stride);
  };
  for (int64_t d = 0; d < self.dim(); ++d) {
    const bool cut = sizes[d] != self.size(d);
    if (cut) add(2, (self.size(d) - edgeitems) * self.stride(d));
    add(cut ? edgeitems : sizes[d], self.stride(d));
  }
  return self.as_strided(ends_sizes, ends_strides).clone(MemoryFormat::Contiguous).view(sizes);
} catch (...) {
  detail::rethrow_from("get_summarized_data");
}

std::string to_string(const Tensor& self, const PrintOptions& options) try {
  check_options(options);
  if (!self.defined()) return "tensor(undefined)";
  std::string text(kPrefix);
  if (self.numel() == 0) {
    text += "[]";
  } else {
    Brackets(self, options).append(text, 0);
  }
  // PyTorch takes the line that the values end on for two characters longer than it is.
  auto column = static_cast<int64_t>(text.size() - (text.rfind('\n') + 1)) + 2;
  for (const std::string& suffix : suffixes_of(self, options)) {
    const bool fits = column + 2 + std::ssize(suffix) <= options.linewidth;
    text += (fits ? ", " : ",\n" + std::string(kPrefixWidth, ' ')) + suffix;
    column = (fits ? column + 2 : kPrefixWidth) + std::ssize(suffix);
  }
  return text + ')';
} catch (...) {
  detail::rethrow_from("to_string");
}

std::string to_string(const Storage& storage, const PrintOptions& options) try {
  check_options(options);
  const std::vector<Scalar> values = shown_values(tensor(storage, 0, storage.size()), options);
  std::string text;
  for (int64_t i = 0; i <= std::ssize(values); ++i) {
    if (std::ssize(values) < storage.size() && i == options.edgeitems) text += " ...\n";
    if (i < std::ssize(values)) text += " " + io::python_repr(values[i]) + "\n";
  }
  return str(text, "[tensel.Storage(dtype=tensel.", name_of(storage.dtype()),
             ", device=", storage.device(), ") of size ", storage.size(), "]");
} catch (...) {
  detail::rethrow_from("to_string");
}

std::ostream& operator<<(std::ostream& out, const Tensor& self) { return out << to_string(self); }

std::ostream& operator<<(std::ostream& out, const Storage& storage) {
  return out << to_string(storage);
}

}  // namespace tensel
