// The second line of an operator's error, which shows the tensors that it was given.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tensel/core/array_ref.h"
#include "tensel/core/function_ref.h"
#include "tensel/core/tensor_base.h"

namespace tensel::detail {

/// Like rethrow_from, with what `describe` returns as the second line.
[[noreturn]] void rethrow_from(const char* name, FunctionRef<std::string()> describe);

/// Lists arguments as "self: float32[2, 3], index: int64[4]".
class ArgumentList {
 public:
  /// `names` has a space after each name.
  explicit ArgumentList(std::string_view names) : names_(names) {}

  void add(const TensorBase& tensor) { add_list({&tensor, 1}, false); }
  template <class T>
  void add(const std::optional<T>& tensor) {
    tensor && tensor->defined() ? add(*tensor) : void(next_name());
  }
  template <class T>
  void add(ArrayRef<T> tensors) {
    static_assert(sizeof(T) == sizeof(TensorBase));
    add_list({static_cast<const TensorBase*>(tensors.data()), tensors.size()}, true);
  }
  /// A tensor or a number.
  template <class Operand>
    requires requires(Operand operand) { operand.is_number(); }
  void add(const Operand& operand) {
    // A temporary that became the result is gone.
    const bool is_gone = operand.expiring_handle() && !operand.expiring_handle()->defined();
    operand.is_tensor() && !is_gone ? add(operand.tensor()) : void(next_name());
  }

  std::string text() && { return std::move(text_); }

 private:
  std::string_view next_name();
  void add_list(ArrayRef<TensorBase> tensors, bool has_braces);

  std::string_view names_;
  std::string text_;
};

template <class... Tensors>
[[noreturn]] TENSEL_NOINLINE __attribute__((cold)) void rethrow_showing(const char* name,
                                                                        const char* names,
                                                                        const Tensors&... tensors) {
  rethrow_from(name, [&] {
    ArgumentList list(names);
    (list.add(tensors), ...);
    return std::move(list).text();
  });
}

}  // namespace tensel::detail
