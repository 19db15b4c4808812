// Sizes, strides and offset: how a tensor lays its elements over a storage.
#pragma once

#include <cstdint>
#include <cstring>

#include "tensel/core/dims.h"
#include "tensel/core/options.h"

namespace tensel {

/// Strides count elements and are never negative. After the editing methods, call refresh().
class Geometry {
 public:
  static constexpr int64_t kInlineRank = 4;

  /// A scalar's.
  Geometry() = default;
  TENSEL_ALWAYS_INLINE Geometry(const Geometry& other)
      : offset_(other.offset_),
        numel_(other.numel_),
        rank_(other.rank_),
        contiguous_(other.contiguous_) {
    std::memcpy(inline_, other.inline_, sizeof(inline_));
    if (on_heap()) copy_heap();
  }
  Geometry& operator=(const Geometry&) = delete;
  ~Geometry() {
    if (on_heap()) free_heap();
  }
  void swap(Geometry& other) noexcept;

  int64_t dim() const { return rank_; }
  int64_t numel() const { return numel_; }
  int64_t offset() const { return offset_; }
  bool is_contiguous() const { return contiguous_; }
  IntList sizes() const { return IntList(size_data(), rank_); }
  IntList strides() const { return IntList(stride_data(), rank_); }
  /// `dim` is in [0, dim()).
  int64_t size(int64_t dim) const { return size_data()[dim]; }
  int64_t stride(int64_t dim) const { return stride_data()[dim]; }

  bool is_contiguous(MemoryFormat format) const;
  /// Whether the elements fill a block of memory exactly once, in any order of dimensions.
  bool is_dense() const { return contiguous_ || is_permuted_dense(); }
  /// The number of elements from the first to just past the last. Throws on overflow.
  int64_t extent() const;

  void set_offset(int64_t offset) { offset_ = offset; }
  void set_dim(int64_t dim, int64_t size, int64_t stride) {
    const_cast<int64_t*>(size_data())[dim] = size;
    const_cast<int64_t*>(stride_data())[dim] = stride;
  }
  void insert_dim(int64_t dim, int64_t size, int64_t stride) {
    set_rank(rank_ + 1);
    for (int64_t d = rank_ - 1; d > dim; --d) set_dim(d, this->size(d - 1), this->stride(d - 1));
    set_dim(dim, size, stride);
  }
  void erase_dim(int64_t dim) {
    for (int64_t d = dim + 1; d < rank_; ++d) set_dim(d - 1, size(d), stride(d));
    set_rank(rank_ - 1);
  }
  /// Keeps the leading dimensions; any new ones must then be set.
  void set_rank(int64_t rank) {
    if (on_heap() != (rank > kInlineRank) || rank > kMaxRank) move_dims(rank);
    rank_ = static_cast<uint8_t>(rank);
  }
  /// The lists have one length and do not point into this geometry.
  void set_dims(IntList sizes, IntList strides) {
    set_rank(sizes.ssize());
    for (int64_t d = 0; d < rank_; ++d) set_dim(d, sizes[d], strides[d]);
  }

  /// Recomputes the element count and contiguity. Refuses negative sizes and overflow.
  TENSEL_ALWAYS_INLINE void refresh() {
    const int64_t* sizes = size_data();
    const int64_t* strides = stride_data();
    int64_t count = 1;
    bool contiguous = true;
    bool unusual = false;
    for (int64_t d = rank_ - 1; d >= 0; --d) {
      contiguous &= sizes[d] == 1 || strides[d] == count;
      unusual |= __builtin_mul_overflow(count, sizes[d], &count) || sizes[d] <= 0;
    }
    numel_ = unusual ? checked_numel(this->sizes()) : count;
    contiguous_ = contiguous || unusual;
  }

  /// Takes `sizes` with row-major strides. Needs no refresh().
  TENSEL_ALWAYS_INLINE void set_contiguous(IntList sizes) {
    set_rank(sizes.ssize());
    int64_t stride = 1;
    bool unusual = false;
    for (int64_t d = sizes.ssize() - 1; d >= 0; --d) {
      const int64_t size = sizes[d];
      set_dim(d, size, stride);
      unusual |= size <= 0 || __builtin_mul_overflow(stride, size, &stride);
    }
    numel_ = unusual ? checked_numel(sizes) : stride;
    contiguous_ = true;
  }

 private:
  bool on_heap() const { return rank_ > kInlineRank; }
  const int64_t* size_data() const { return on_heap() ? heap_ : inline_; }
  const int64_t* stride_data() const {
    return on_heap() ? heap_ + kMaxRank : inline_ + kInlineRank;
  }
  bool is_permuted_dense() const;
  void copy_heap();
  void free_heap() noexcept;
  void move_dims(int64_t rank);

  int64_t offset_ = 0;
  int64_t numel_ = 1;
  union {  // Sizes, then strides.
    int64_t inline_[2 * kInlineRank] = {};
    int64_t* heap_;
  };
  uint8_t rank_ = 0;
  bool contiguous_ = true;
};

/// The dimensions from the smallest stride to the largest; of equals, the last comes first.
DimVector dims_by_stride(IntList strides);
/// Strides that pack `sizes` with `order`'s dimensions going from innermost to outermost.
DimVector packed_strides(IntList sizes, IntList order);
/// Packed strides in a format other than Preserve.
DimVector packed_strides(IntList sizes, MemoryFormat format = MemoryFormat::Contiguous);

}  // namespace tensel
