#include "tensel/core/failure.h"

#include <algorithm>

namespace tensel::detail {
namespace {

constexpr size_t kMostShown = 4;

std::string describe(const TensorBase& tensor) {
  if (!tensor.defined()) return "undefined";
  const std::string text = str(tensor.dtype(), tensor.sizes());
  return tensor.is_cpu() ? text : str(text, " on ", tensor.device());
}

}  // namespace

std::string_view ArgumentList::next_name() {
  const std::string_view name = names_.substr(0, names_.find(' '));
  names_.remove_prefix(name.size() + 1);
  return name;
}

void ArgumentList::add_list(ArrayRef<TensorBase> tensors, bool has_braces) {
  text_ += str(text_.empty() ? "" : ", ", next_name(), has_braces ? ": {" : ": ");
  for (size_t i = 0; i < std::min(tensors.size(), kMostShown); ++i) {
    text_ += str(i > 0 ? ", " : "", describe(tensors[i]));
  }
  if (tensors.size() > kMostShown) text_ += str(" and ", tensors.size() - kMostShown, " more");
  if (has_braces) text_ += '}';
}

}  // namespace tensel::detail
