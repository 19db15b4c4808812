// The frame of kernels that choose elements from whole lines by their order.
#pragma once

#include "tensel/cpu/keys.h"
#include "tensel/cpu/lines.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {

/// Contiguous lines, and where the positions and the elements chosen from each go.
struct LineBatch {
  Panel<const char> lines;
  Panel<int64_t> indices;
  int64_t count;
  int64_t length;
  ScalarType dtype;
  Panel<char> values = {};
};

/// Has `fill` write `picks` positions and elements for each line along `dim`.
void fill_from_lines(const TensorBase& values, const TensorBase& indices, const TensorBase& self,
                     int64_t dim, int64_t picks, FunctionRef<void(const LineBatch&)> fill);

/// Has `choose` write `picks` positions for each line along `dim`, then fetches their elements.
void pick_from_lines(const TensorBase& values, const TensorBase& indices, const TensorBase& self,
                     int64_t dim, int64_t picks, FunctionRef<void(const LineBatch&)> choose);

/// The keys of a batch's lines.
template <class Key>
class BatchKeys {
 public:
  BatchKeys(const LineBatch& batch, bool descending)
      : length_(batch.length), keys_(checked_add(batch.count * length_, kKeyPadding)) {
    const auto make = key_loops<Key>().make;
    const int64_t width = element_size(batch.dtype);
    if (batch.count > 1 && batch.lines.pitch != length_ * width) {
      for (int64_t l = 0; l < batch.count; ++l) {
        make((*this)[l], batch.lines[l], batch.dtype, length_, descending);
      }
      return;
    }
    parallel_for(0, batch.count * length_, kGrainSize, [&](int64_t first, int64_t last) {
      make(keys_.data() + first, batch.lines.data + first * width, batch.dtype, last - first,
           descending);
    });
  }

  Key* operator[](int64_t line) const { return keys_.data() + line * length_; }

 private:
  int64_t length_;
  Scratch<Key> keys_;
};

}  // namespace tensel::cpu
