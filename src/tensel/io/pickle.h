// Reads a pickle as data. Calls are recorded, never made, and names are never looked up.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "tensel/core/function_ref.h"

namespace tensel::io {

struct PickleValue {
  enum class Kind : uint8_t {
    /// None, a float, bytes, or an integer beyond 64 bits.
    Ignored,
    Bool,
    Integer,
    String,
    Tuple,
    List,
    /// Its items are keys and values in turn.
    Dict,
    /// `text` is the name with its module.
    Name,
    /// `text` is the name of what is called, and the items are the arguments.
    Call,
    /// Its one item identifies an object kept outside the pickle.
    Persistent,
  };

  Kind kind;
  int64_t integer = 0;
  std::string_view text = {};
  /// These can be shared between values, and can form cycles.
  std::vector<PickleValue*> items = {};
};

/// The values in a pickle of protocol 2 to 5. They point into the bytes, which must outlive them.
class Pickle {
 public:
  /// `check_name` sees each name as it appears, and throws to refuse it.
  Pickle(std::string_view bytes, FunctionRef<void(std::string_view)> check_name);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const PickleValue& root() const { return *root_; }

 private:
  class Machine;

  std::deque<PickleValue> values_;
  std::deque<std::string> names_;
  const PickleValue* root_;
};

/// Calling this name gives an empty Dict, not a Call.
inline constexpr std::string_view kOrderedDict = "collections.OrderedDict";

}  // namespace tensel::io
