// Letting other Python threads run during large calls.
#pragma once

#include <vector>

#include "python/interpreter.h"
#include "tensel/ops/tensor.h"

namespace tensel::python {

/// Calls on at least this many elements release the GIL.
inline constexpr int64_t kLargeCall = 32768;

/// Keeps the memory of tensors where it is, whatever another thread then does to them.
class Snapshots {
 public:
  Snapshots() = default;
  Snapshots(const Snapshots&) = delete;
  Snapshots& operator=(const Snapshots&) = delete;
  ~Snapshots() {
    for (const Storage& storage : pinned_) storage.impl().unpin();
  }

  /// A private handle on the tensor's present elements.
  Tensor take(const Tensor& tensor) {
    pinned_.push_back(tensor.storage());
    pinned_.back().impl().pin();
    return alias_of(tensor);
  }

 private:
  std::vector<Storage> pinned_;
};

/// Runs `body`, which touches no Python object and no tensor but snapshots, without the GIL.
template <class Body>
decltype(auto) without_gil(const Body& body) {
  struct Released {
    PyThreadState* thread = PyEval_SaveThread();
    ~Released() {
      wait_for_gil([&] { PyEval_RestoreThread(thread); });
    }
  } const released;
  return body();
}

}  // namespace tensel::python
