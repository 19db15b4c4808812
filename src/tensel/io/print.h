// Tensors as text, the way Python's PyTorch prints them.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>

#include "tensel/ops/tensor.h"

namespace tensel {

struct PrintOptions {
  /// Digits after the point.
  int64_t precision = 4;
  /// A tensor with more elements than this is summarised.
  int64_t threshold = 1000;
  /// What a summary keeps of each end of each dimension.
  int64_t edgeitems = 3;
  int64_t linewidth = 80;
  /// Whether to use scientific notation. Unset, the values decide.
  std::optional<bool> sci_mode = std::nullopt;
};

/// Sets the options for the whole process:  set_printoptions({.precision = 2});
void set_printoptions(const PrintOptions& options);
PrintOptions get_printoptions();

/// The first and last `edgeitems` of each dimension that is longer than both together. The rank
/// stays, and only those elements are read.
Tensor get_summarized_data(const Tensor& self, int64_t edgeitems = get_printoptions().edgeitems);

std::string to_string(const Tensor& self, const PrintOptions& options = get_printoptions());
std::string to_string(const Storage& storage, const PrintOptions& options = get_printoptions());

std::ostream& operator<<(std::ostream& out, const Tensor& self);
std::ostream& operator<<(std::ostream& out, const Storage& storage);

}  // namespace tensel
