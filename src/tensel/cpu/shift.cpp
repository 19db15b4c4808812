// Padding and rolling. Each dimension of the result falls into a front border, a middle and a back
// border, so the whole falls into boxes that are each one strided copy. They are written for one
// cache-sized block of the result at a time.
#include <algorithm>
#include <cstring>

#include "tensel/core/visit_dtype.h"
#include "tensel/cpu/tile_copy.h"
#include "tensel/ops/kernels/rearranging.h"
#include "tensel/runtime/parallel.h"
#include "tensel/shape/border.h"

namespace tensel::cpu {
namespace {

/// Strides count bytes, and the source's is negative in a reflection.
struct Extent {
  int64_t size, out_stride, in_stride;
};

/// One dimension of the result, and the part of it that the current block covers.
struct Axis {
  Extent whole;
  int64_t source_size, before;
  int64_t first, last;
};

void copy_one_by_one(char* out, const char* in, Extent columns, Extent rows, int64_t width) {
  if (columns.size < rows.size) std::swap(columns, rows);
  visit_width(width, [=]<class T>() {
    for (int64_t r = 0; r < rows.size; ++r) {
      for (int64_t c = 0; c < columns.size; ++c) {
        std::memcpy(out + r * rows.out_stride + c * columns.out_stride,
                    in + r * rows.in_stride + c * columns.in_stride, sizeof(T));
      }
    }
  });
}

/// Copies a box whose innermost extent is last.
void copy_box(char* out, char* in, const Extent* box, int64_t rank, int64_t width) {
  if (rank > 2) {
    for (int64_t i = 0; i < box->size; ++i) {
      copy_box(out + i * box->out_stride, in + i * box->in_stride, box + 1, rank - 1, width);
    }
    return;
  }
  const Extent columns = rank > 0 ? box[rank - 1] : Extent{1, 0, 0};
  const Extent rows = rank > 1 ? box[0] : Extent{1, 0, 0};
  constexpr int64_t kTooFewForVectors = 16;
  if (columns.in_stride < 0 || columns.size * rows.size <= kTooFewForVectors) {
    return copy_one_by_one(out, in, columns, rows, width);
  }
  const int64_t at_once = rows.in_stride < 0 ? 1 : rows.size;
  for (int64_t r = 0; r < rows.size; r += at_once) {
    copy_tile({out + r * rows.out_stride, columns.out_stride, rows.out_stride},
              {in + r * rows.in_stride, columns.in_stride, std::abs(rows.in_stride)}, columns.size,
              at_once, width);
  }
}

class Shift {
 public:
  Shift(const TensorImpl& result, const TensorImpl& source, IntList before, Border border,
        const Scalar& value)
      : out_(result.data()), in_(source.data()), width_(result.element_size()), border_(border) {
    value.store(&constant_, result.dtype());
    const DimVector order = dims_by_stride(result.strides());
    for (int64_t i = order.ssize() - 1; i >= 0; --i) {
      const int64_t d = order[i];
      const bool steps = source.size(d) > 1 && source.numel() > 0;
      const Extent whole = {result.size(d), result.stride(d) * width_,
                            steps ? source.stride(d) * width_ : 0};
      axes_[rank_++] = {whole, source.size(d), before[d], 0, whole.size};
    }
  }

  void write_all() { write_boxes(0, out_, in_, 0); }

  /// Blocks span every axis inside `split`, `step` positions of that one, and one of the rest.
  struct Blocks {
    int64_t split, step, count;
  };
  Blocks blocks(int64_t block_bytes) const {
    Blocks blocks = {0, 0, 1};
    while (axes_[blocks.split].whole.out_stride > block_bytes) {
      blocks.count *= axes_[blocks.split++].whole.size;
    }
    const Extent& split = axes_[blocks.split].whole;
    blocks.step = block_bytes / split.out_stride;
    blocks.count *= ceil_div(split.size, blocks.step);
    return blocks;
  }

  void write_block(const Blocks& blocks, int64_t number) {
    for (int64_t i = blocks.split; i >= 0; --i) {
      Axis& axis = axes_[i];
      const int64_t step = i == blocks.split ? blocks.step : 1;
      const int64_t steps = ceil_div(axis.whole.size, step);
      axis.first = number % steps * step;
      axis.last = std::min(axis.first + step, axis.whole.size);
      number /= steps;
    }
    write_all();
  }

 private:
  /// Chooses a part of each axis from `i` on. The box has `extents` so far.
  void write_boxes(int64_t i, char* out, char* in, int64_t extents) {
    if (i == rank_) return write_box(out, in, extents);
    const Axis axis = axes_[i];
    const bool is_constant = in == constant();
    const int64_t middle_end = axis.before + axis.source_size;
    const int64_t bounds[] = {
        axis.first, is_constant ? axis.first : std::clamp(axis.before, axis.first, axis.last),
        is_constant ? axis.last : std::clamp(middle_end, axis.first, axis.last), axis.last};
    // The middle goes first: it brings the block into the cache in order.
    for (const int part : {1, 0, 2}) {
      const int64_t start = bounds[part];
      const int64_t end = bounds[part + 1];
      if (end == start) continue;
      const int64_t position =
          is_constant ? -1 : position_inside(start - axis.before, axis.source_size, border_);
      const int64_t step = part == 1 || border_ == kCircular ? 1 : border_ == kReflect ? -1 : 0;
      box_[extents] = {end - start, axis.whole.out_stride, step * axis.whole.in_stride};
      write_boxes(i + 1, out + start * axis.whole.out_stride,
                  position < 0 ? constant() : in + position * axis.whole.in_stride,
                  end - start > 1 ? extents + 1 : extents);
    }
  }

  /// Merges the box's extents where it can, and puts a long one beside a short innermost.
  void write_box(char* out, char* in, int64_t extents) {
    Extent box[kMaxRank];
    int64_t rank = 0;
    for (int64_t i = 0; i < extents; ++i) {
      Extent extent = box_[i];
      if (in == constant()) extent.in_stride = 0;
      if (rank > 0 && box[rank - 1].out_stride == extent.size * extent.out_stride &&
          box[rank - 1].in_stride == extent.size * extent.in_stride) {
        extent.size *= box[--rank].size;
      }
      box[rank++] = extent;
    }
    constexpr int64_t kWorthACall = 128;
    for (int64_t i = rank - 3; i >= 0 && box[rank - 2].size * box[rank - 1].size < kWorthACall;
         --i) {
      if (box[i].size > box[rank - 2].size) std::swap(box[i], box[rank - 2]);
    }
    copy_box(out, in, box, rank, width_);
  }

  char* constant() { return reinterpret_cast<char*>(&constant_); }

  char* out_;
  char* in_;
  int64_t width_;
  Border border_;
  int64_t constant_ = 0;
  int64_t rank_ = 0;
  Axis axes_[kMaxRank];
  Extent box_[kMaxRank];
};

}  // namespace

void shift_into_(const TensorBase& self, const TensorBase& source, IntList before, int64_t border,
                 const Scalar& value) {
  constexpr int64_t kBlockBytes = 65536;
  Shift shift(self.impl(), source.impl(), before, static_cast<Border>(border), value);
  const int64_t bytes = self.numel() * self.element_size();
  if (bytes <= kBlockBytes) return shift.write_all();
  const Shift::Blocks blocks = shift.blocks(kBlockBytes);
  parallel_for(0, blocks.count, grain_for(bytes / blocks.count / 4),
               [&](int64_t first, int64_t last) {
                 Shift own = shift;
                 for (; first < last; ++first) own.write_block(blocks, first);
               });
}

}  // namespace tensel::cpu
