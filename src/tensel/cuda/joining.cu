#include "tensel/ops/kernels/joining.h"

#include "tensel/cuda/staging.cuh"
#include "tensel/cuda/words.cuh"

namespace tensel::cuda {
namespace {

/// Tensors that one launch copies. Lengths are in bytes.
struct Parts {
  static constexpr int kMost = 16;
  struct Part {
    char* target;
    const char* source;
    int64_t row_length, row_stride;
  };

  Part parts[kMost];
  int64_t rows, joined_length;
};

template <class Word>
__global__ void __launch_bounds__(kBlockThreads) join_kernel(const __grid_constant__ Parts all) {
  const Parts::Part& part = all.parts[blockIdx.y];
  const int64_t columns = part.row_length / int64_t{sizeof(Word)};
  for (int64_t i = thread_index(); i < all.rows * columns;
       i += int64_t{gridDim.x} * kBlockThreads) {
    const int64_t row = i / columns;
    const int64_t column = i - row * columns;
    reinterpret_cast<Word*>(part.target + row * all.joined_length)[column] =
        reinterpret_cast<const Word*>(part.source + row * part.row_stride)[column];
  }
}

}  // namespace

void join_rows_(const TensorBase& self, ArrayRef<TensorBase> tensors, int64_t rows,
                IntList row_strides) {
  if (self.numel() == 0) return;
  Parts all = {{}, rows, static_cast<int64_t>(self.nbytes()) / rows};
  char* target = self.impl().data();
  for (const TensorBase* next = tensors.begin(); next != tensors.end();) {
    auto bits = static_cast<uint64_t>(all.joined_length);
    int64_t longest = 0;
    uint32_t count = 0;
    for (; next != tensors.end() && count < Parts::kMost; ++next) {
      const int64_t length = static_cast<int64_t>(next->nbytes()) / rows;
      if (length == 0) continue;
      const int64_t stride =
          row_strides.empty() ? length : row_strides[next - tensors.begin()] * self.element_size();
      all.parts[count++] = {target, next->impl().data(), length, stride};
      bits |= reinterpret_cast<uintptr_t>(target) | reinterpret_cast<uintptr_t>(next->data_ptr()) |
              length | stride;
      longest = std::max(longest, length);
      target += length;
    }
    if (count == 0) break;
    visit_word(bits, [&]<class Word>() {
      const dim3 blocks(blocks_for(rows * longest / int64_t{sizeof(Word)}, 2 * kBlockThreads),
                        count);
      launch(join_kernel<Word>, blocks, self.device(), all);
    });
  }
}

}  // namespace tensel::cuda
