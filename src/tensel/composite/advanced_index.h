// Indexing by tensors, as index, index_put_ and subscripts share it.
#pragma once

#include "tensel/ops/tensor.h"

namespace tensel::composite {

/// Whether a tensor indexes as a mask. uint8 is the older spelling of one.
inline bool is_mask(const Tensor& index) {
  return index.dtype() == kBool || index.dtype() == kByte;
}

/// The index tensors and masks that apply to some dimensions of a tensor.
class AdvancedIndex {
 public:
  // Provided by hand, so that the unused entries are not cleared.
  AdvancedIndex() {}  // NOLINT(modernize-use-equals-default)
  AdvancedIndex(const AdvancedIndex&) = delete;
  AdvancedIndex& operator=(const AdvancedIndex&) = delete;
  ~AdvancedIndex() {
    for (const Tensor& index : indices()) index.~Tensor();
  }

  /// Indexes from `dim`, which lies after those given before. Returns how many dimensions that
  /// takes.
  int64_t add(int64_t dim, const Tensor& index);
  /// Takes one entry for each leading dimension of `self`.
  void add_all(const Tensor& self, OptionalTensorList indices);
  /// Takes int64 positions that count through `self` in row-major order, as its only entry. Returns
  /// the view of `self` to read or write.
  Tensor add_flat(const Tensor& self, const Tensor& positions);
  bool empty() const { return dims_.empty(); }

  Tensor read(const Tensor& self) const;
  void write(const Tensor& self, const Tensor& values, bool accumulate) const;

 private:
  TensorList indices() const { return TensorList(+indices_, dims_.size()); }
  void check(const Tensor& self) const;
  /// Whether the one entry is a mask.
  bool is_one_mask() const { return dims_.size() == 1 && is_mask(indices_[0]); }
  /// Whether the kernels can take the entries as they are.
  bool is_plain(const Tensor& self) const;
  /// Gives `plain` an int64 tensor on the device of `self` for each indexed dimension of the
  /// view of `self` that it returns.
  Tensor make_plain(const Tensor& self, AdvancedIndex& plain) const;

  DimVector dims_;
  union {
    Tensor indices_[kMaxRank];
  };
};

}  // namespace tensel::composite
