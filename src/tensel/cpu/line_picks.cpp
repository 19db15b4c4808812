#include "tensel/cpu/line_picks.h"

#include <cstring>

#include "tensel/core/visit_dtype.h"

namespace tensel::cpu {
namespace {

template <class T>
void fetch_range(char* to, const char* from, const int64_t* order, int64_t first, int64_t last) {
#pragma GCC unroll 4
  for (int64_t i = first; i < last; ++i) {
    std::memcpy(to + i * sizeof(T), from + order[i] * sizeof(T), sizeof(T));
  }
}

template <class T>
void fetch(const LineBatch batch, int64_t picks) {
  for (int64_t l = 0; l < batch.count; ++l) {
    if (picks < kGrainSize) {
      fetch_range<T>(batch.values[l], batch.lines[l], batch.indices[l], 0, picks);
      continue;
    }
    parallel_for(0, picks, kGrainSize / 2, [=](int64_t first, int64_t last) {
      fetch_range<T>(batch.values[l], batch.lines[l], batch.indices[l], first, last);
    });
  }
}

}  // namespace

void fill_from_lines(const TensorBase& values, const TensorBase& indices, const TensorBase& self,
                     int64_t dim, int64_t picks, FunctionRef<void(const LineBatch&)> fill) {
  const LineWalk walk(dim, {&self, &values, &indices});
  const int64_t length = walk.length();
  const ScalarType dtype = self.dtype();
  const int64_t cost = length > 1024 && picks < length / 16 ? 2 : 16;
  walk.run(Layout::Rows, cost, [&](const LineGroup& group) {
    const Stage input(group[0], Layout::Rows, dtype, length);
    const Stage chosen(group[1], Layout::Rows, dtype, picks);
    const Stage positions(group[2], Layout::Rows, kLong, picks);
    fill({input.read<char>(0, length), positions.target<int64_t>(0, picks), group[0].count, length,
          dtype, chosen.target<char>(0, picks)});
    chosen.write(0, picks);
    positions.write(0, picks);
  });
}

void pick_from_lines(const TensorBase& values, const TensorBase& indices, const TensorBase& self,
                     int64_t dim, int64_t picks, FunctionRef<void(const LineBatch&)> choose) {
  fill_from_lines(values, indices, self, dim, picks, [&](const LineBatch& batch) {
    choose(batch);
    visit_width(element_size(batch.dtype), [&]<class T>() { fetch<T>(batch, picks); });
  });
}

}  // namespace tensel::cpu
