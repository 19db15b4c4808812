// What the pickle inside a torch.save file says about its tensors.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tensel/core/dtype.h"

namespace tensel::io {

struct PickledStorage {
  ScalarType dtype;
  int64_t nbytes;
};

/// A view that lies within its storage.
struct PickledTensor {
  std::string storage_key;
  ScalarType dtype;
  int64_t offset;
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
};

struct Checkpoint {
  /// By the name of their zip entry.
  std::map<std::string, PickledStorage> storages;
  /// By the keys and positions that lead to them, joined with ".".
  std::map<std::string, PickledTensor> tensors;
  /// Whether what was saved is one tensor, whose name is then empty.
  bool is_bare_tensor = false;
};

Checkpoint parse_torch_pickle(std::string_view bytes);

}  // namespace tensel::io
