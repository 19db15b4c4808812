// Memory for the lists and objects of one call.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace tensel::python {

/// Hands out arrays that last as long as it does, from the stack while they fit.
class Scratch {
 public:
  Scratch() {}  // NOLINT(modernize-use-equals-default): leaves the buffer uninitialised.
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    while (last_ != nullptr) {
      Block* block = std::exchange(last_, last_->previous);
      block->destroy(block + 1, block->count);
      if (block->on_heap) ::operator delete(block);
    }
  }

  /// `count` values, each made from `initial`, or default-initialised if there is none.
  template <class T, class... Initial>
  T* make(size_t count = 1, const Initial&... initial) {
    static_assert(alignof(T) <= alignof(Block) && sizeof(T) % alignof(Block) == 0);
    const size_t bytes = sizeof(Block) + count * sizeof(T);
    const bool on_heap = bytes > sizeof(buffer_) - used_;
    void* place = on_heap ? ::operator new(bytes) : buffer_ + std::exchange(used_, used_ + bytes);
    const auto destroy = [](void* values, size_t n) { std::destroy_n(static_cast<T*>(values), n); };
    last_ = new (place) Block{last_, destroy, count, on_heap};
    T* values = reinterpret_cast<T*>(last_ + 1);
    if constexpr (sizeof...(initial) == 0) {
      std::uninitialized_default_construct_n(values, count);
    } else {
      std::uninitialized_fill_n(values, count, initial...);
    }
    return values;
  }

 private:
  struct Block {
    Block* previous;
    void (*destroy)(void* values, size_t count);
    size_t count;
    bool on_heap;
  };

  Block* last_ = nullptr;
  size_t used_ = 0;
  alignas(Block) char buffer_[1024];
};

}  // namespace tensel::python
