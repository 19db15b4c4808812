#pragma once

namespace tensel {

/// If an exception ends its scope, hands back the offset that this thread claimed from a generator
/// within it, unless a later one has been claimed.
class DrawGuard {
 public:
  DrawGuard();
  DrawGuard(const DrawGuard&) = delete;
  DrawGuard& operator=(const DrawGuard&) = delete;
  ~DrawGuard();

 private:
  int earlier_exceptions_;
};

}  // namespace tensel
