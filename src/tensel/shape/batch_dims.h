// The leading dimensions over which a kernel repeats its work on several tensors.
#pragma once

#include <array>

#include "tensel/core/geometry.h"

namespace tensel {

/// The stride of the dimension that is `from_end` before the last; zero where it broadcasts.
inline int64_t broadcast_stride(const Geometry& geometry, int64_t from_end) {
  const int64_t dim = geometry.dim() - 1 - from_end;
  return dim < 0 || geometry.size(dim) == 1 ? 0 : geometry.stride(dim);
}

/// Dimensions with a stride for each of N tensors, merged wherever one stride serves.
template <size_t N>
class BatchDims {
 public:
  using Offsets = std::array<int64_t, N>;
  struct Dim {
    int64_t size;
    Offsets strides;
  };

  // Provided by hand, so that the dimensions are not cleared.
  BatchDims() {}  // NOLINT(modernize-use-equals-default)

  /// Adds a dimension outside those added so far.
  void add_outer(int64_t size, const Offsets& strides) {
    if (size == 1) return;
    bool merges = rank_ > 0;
    for (size_t i = 0; merges && i < N; ++i) {
      merges = strides[i] == dims_[rank_ - 1].strides[i] * dims_[rank_ - 1].size;
    }
    if (merges) {
      dims_[rank_ - 1].size *= size;
    } else {
      dims_[rank_++] = {size, strides};
    }
  }

  /// Removes the longest dimension, or gives one of size 1 if there is none.
  Dim take_longest() {
    if (rank_ == 0) return {1, {}};
    int64_t longest = 0;
    for (int64_t d = 1; d < rank_; ++d) {
      if (dims_[d].size > dims_[longest].size) longest = d;
    }
    const Dim taken = dims_[longest];
    for (int64_t d = longest + 1; d < rank_; ++d) dims_[d - 1] = dims_[d];
    --rank_;
    return taken;
  }

  int64_t count() const {
    int64_t count = 1;
    for (int64_t d = 0; d < rank_; ++d) count *= dims_[d].size;
    return count;
  }

  /// Where position `index` of count() lies in each tensor, in elements.
  Offsets offsets(int64_t index) const {
    Offsets offsets{};
    for (int64_t d = 0; d < rank_; index /= dims_[d++].size) {
      for (size_t i = 0; i < N; ++i) offsets[i] += index % dims_[d].size * dims_[d].strides[i];
    }
    return offsets;
  }

 private:
  int64_t rank_ = 0;
  Dim dims_[kMaxRank];
};

}  // namespace tensel
