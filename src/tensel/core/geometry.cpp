#include "tensel/core/geometry.h"

#include <algorithm>
#include <utility>

#include "tensel/core/allocator.h"

namespace tensel {
namespace {

constexpr size_t kHeapBytes = 2 * kMaxRank * sizeof(int64_t);

int64_t rank_of(MemoryFormat format) { return format == MemoryFormat::ChannelsLast ? 4 : 5; }

DimVector innermost_first(int64_t rank, MemoryFormat format) {
  TENSEL_CHECK(format != MemoryFormat::Preserve, "the preserve memory format needs an input");
  DimVector order;
  for (int64_t d = rank - 1; d >= 0; --d) order.push_back(d);
  if (format != MemoryFormat::Contiguous) {
    TENSEL_CHECK(rank == rank_of(format), "this channels-last format needs ", rank_of(format),
                 " dimensions, not ", rank);
    std::rotate(order.begin(), order.end() - 2, order.end() - 1);
  }
  return order;
}

bool is_packed(const Geometry& geometry, IntList order) {
  int64_t expected = 1;
  for (const int64_t d : order) {
    if (geometry.size(d) != 1 && geometry.stride(d) != expected) return false;
    expected *= geometry.size(d);
  }
  return true;
}

}  // namespace

void Geometry::swap(Geometry& other) noexcept {
  std::swap(offset_, other.offset_);
  std::swap(numel_, other.numel_);
  std::swap(inline_, other.inline_);
  std::swap(rank_, other.rank_);
  std::swap(contiguous_, other.contiguous_);
}

bool Geometry::is_contiguous(MemoryFormat format) const {
  if (format == MemoryFormat::Contiguous || format == MemoryFormat::Preserve) return contiguous_;
  return rank_ == rank_of(format) && is_packed(*this, innermost_first(rank_, format));
}

bool Geometry::is_permuted_dense() const { return is_packed(*this, dims_by_stride(strides())); }

int64_t Geometry::extent() const {
  if (contiguous_) return numel_;
  int64_t extent = 1;
  for (int64_t d = 0; d < rank_; ++d) {
    extent = checked_add(extent, checked_mul(size(d) - 1, stride(d)));
  }
  return extent;
}

void Geometry::copy_heap() {
  const int64_t* source = heap_;
  heap_ = static_cast<int64_t*>(allocate_block(kHeapBytes));
  for (int64_t d = 0; d < rank_; ++d) set_dim(d, source[d], source[kMaxRank + d]);
}

void Geometry::free_heap() noexcept { free_block(heap_, kHeapBytes); }

void Geometry::move_dims(int64_t rank) {
  check_rank(rank);
  constexpr size_t kBytes = kInlineRank * sizeof(int64_t);
  if (on_heap()) {
    int64_t* heap = heap_;
    std::memcpy(inline_, heap, kBytes);
    std::memcpy(inline_ + kInlineRank, heap + kMaxRank, kBytes);
    free_block(heap, kHeapBytes);
  } else {
    auto* heap = static_cast<int64_t*>(allocate_block(kHeapBytes));
    std::memcpy(heap, inline_, kBytes);
    std::memcpy(heap + kMaxRank, inline_ + kInlineRank, kBytes);
    heap_ = heap;
  }
}

DimVector dims_by_stride(IntList strides) {
  DimVector order;
  for (int64_t d = strides.ssize() - 1; d >= 0; --d) {
    int64_t position = order.ssize();
    while (position > 0 && strides[order[position - 1]] > strides[d]) --position;
    order.insert_at(position, d);
  }
  return order;
}

DimVector packed_strides(IntList sizes, IntList order) {
  checked_numel(sizes);
  DimVector strides(sizes.ssize(), 0);
  int64_t stride = 1;
  for (const int64_t d : order) {
    strides[d] = stride;
    stride *= std::max<int64_t>(sizes[d], 1);
  }
  return strides;
}

DimVector packed_strides(IntList sizes, MemoryFormat format) {
  return packed_strides(sizes, innermost_first(sizes.ssize(), format));
}

}  // namespace tensel
