#include "tensel/cpu/lines.h"

#include <algorithm>
#include <utility>

#include "tensel/cpu/convert.h"
#include "tensel/cpu/tile_copy.h"
#include "tensel/runtime/parallel.h"
#include "tensel/runtime/plan_layout.h"

namespace tensel::cpu {

LineWalk::LineWalk(int64_t dim, std::initializer_list<const TensorBase*> tensors)
    : length_((*tensors.begin())->impl().size(dim)),
      starts_((*tensors.begin())->sizes(), static_cast<int>(tensors.size())) {
  const bool contiguous = std::all_of(tensors.begin(), tensors.end(),
                                      [](const TensorBase* t) { return t->is_contiguous(); });
  contiguous ? plan_contiguous(dim, tensors) : plan_strided(dim, tensors);

  int64_t* sizes = starts_.sizes;
  const int64_t other =
      sizes[0] == 1 ? 1 : std::max_element(sizes + 1, sizes + starts_.rank) - sizes;
  if (sizes[0] == 1 || (sizes[0] < kFewLines && sizes[other] > 2 * sizes[0] && length_ < 64)) {
    std::swap(sizes[0], sizes[other]);
    if (other == 1) interleaved_ = sizes[1];
    for (int k = 0; k < starts_.operand_count; ++k) {
      std::swap(starts_.strides[k][0], starts_.strides[k][other]);
    }
  }
}

void LineWalk::plan_contiguous(int64_t dim, std::initializer_list<const TensorBase*> tensors) {
  const int64_t rank = starts_.rank;
  const int64_t inner = product(IntList(starts_.sizes + dim + 1, rank - dim - 1));
  const int64_t outer = product(IntList(starts_.sizes, dim));
  starts_.rank = 2;
  starts_.sizes[0] = inner;
  starts_.sizes[1] = outer;
  for (int k = 0; const TensorBase* tensor : tensors) {
    const TensorImpl& impl = tensor->impl();
    starts_.data[k] = impl.data();
    starts_.dtypes[k] = impl.dtype();
    has_lines_[k] = impl.numel() == outer * length_ * inner;
    steps_[k] = inner * impl.element_size();
    starts_.strides[k][0] = impl.element_size();
    starts_.strides[k][1] = steps_[k] * (impl.dim() == rank ? impl.size(dim) : 1);
    ++k;
  }
}

void LineWalk::plan_strided(int64_t dim, std::initializer_list<const TensorBase*> tensors) {
  starts_.sizes[dim] = 1;
  for (int k = 0; const TensorBase* tensor : tensors) {
    const TensorImpl& impl = tensor->impl();
    const bool has_dim = impl.dim() == starts_.rank;
    has_dim ? starts_.set_tensor(k, impl) : starts_.set_reduced(k, impl, DimSet::only(dim));
    has_lines_[k] = has_dim && impl.size(dim) == length_;
    steps_[k++] = (has_dim && impl.size(dim) > 1 ? impl.stride(dim) : 1) * impl.element_size();
  }
  starts_.arrange(starts_.memory_order());
  constexpr int64_t kLongRun = 32;
  const bool has_long_rows = length_ >= kLongRun && steps_[0] == element_size(starts_.dtypes[0]);
  const bool is_scattered = !has_long_rows && transposed_dim(starts_) != 0;
  is_fragmented_ =
      starts_.sizes[1] > 1 && starts_.numel() > 64 && (starts_.sizes[0] < kLongRun || is_scattered);
}

int64_t LineWalk::bytes_side_by_side() const {
  int64_t balance = 0;
  for (int k = 0; k < starts_.operand_count; ++k) {
    const int64_t width = element_size(starts_.dtypes[k]);
    const int64_t pitch = starts_.strides[k][0];
    const bool is_beside = pitch == width || (pitch <= 4 * width && pitch < steps_[k]);
    if (has_lines_[k]) balance += is_beside ? width : -width;
  }
  return balance;
}

Layout LineWalk::best_layout(int64_t shortest_row, int64_t fewest_columns) const {
  const bool is_short = length_ < shortest_row;
  const bool is_wide = starts_.sizes[0] >= kFewLines;
  const bool side_by_side = starts_.sizes[0] > 1 && bytes_side_by_side() >= 0;
  const bool columns =
      side_by_side ? is_short || starts_.sizes[0] >= fewest_columns : is_short && is_wide;
  return columns ? Layout::Columns : Layout::Rows;
}

int64_t LineWalk::group_size(Layout layout, int64_t line_cost) const {
  const bool rows = layout == Layout::Rows;
  bool share_cache_lines = false;
  for (int k = 0; k < starts_.operand_count; ++k)
    share_cache_lines |= starts_.strides[k][0] < steps_[k];
  int64_t size = std::max<int64_t>(Stage::kElements / length_, length_ <= Stage::kElements ? 3 : 1);
  if (!rows) {
    const bool is_packed = starts_.strides[0][0] == element_size(starts_.dtypes[0]);
    size = is_packed ? kMaxGroupLines
                     : std::max<int64_t>((size + 15) & ~int64_t{15}, kMaxGroupLines / 4);
  } else if (share_cache_lines) {
    // Such lines are gathered together, as far as the cache can hold them.
    size = std::max(size, std::clamp<int64_t>((int64_t{1} << 22) / length_, 1, 16));
  }
  const int64_t lines = starts_.numel();
  if (lines >= 2 * grain_for(line_cost)) {
    const int64_t share = ceil_div(lines, available_threads());
    size = std::min(size, rows ? share : (share + 63) & ~int64_t{63});
  }
  return std::min(size, kMaxGroupLines);
}

void LineWalk::run(Layout layout, int64_t cost, FunctionRef<void(const LineGroup&)> body) const {
  const int64_t across = starts_.sizes[0];
  if (starts_.rank == 2 && starts_.sizes[1] == 1 && across * length_ <= kMaxGroupLines) {
    LineGroup group;
    for (int k = 0; k < starts_.operand_count; ++k) {
      group[k] = {starts_.data[k], steps_[k], starts_.strides[k][0], across, starts_.dtypes[k]};
    }
    return body(group);
  }
  const int64_t line_cost = std::min(length_, kGrainSize) * cost;
  const int64_t size = std::min(group_size(layout, line_cost), across);
  const int64_t groups = starts_.numel() / across * ceil_div(across, size);
  parallel_for(0, groups, grain_for(size * line_cost),
               [&](int64_t first, int64_t last) { run_groups(first, last, size, body); });
}

void LineWalk::run_groups(int64_t first, int64_t last, int64_t size,
                          FunctionRef<void(const LineGroup&)> body) const {
  const int64_t across = starts_.sizes[0];
  const int64_t groups_across = ceil_div(across, size);
  for (int64_t number = first; number < last; ++number) {
    const int64_t turn = number / interleaved_;
    const int64_t line = turn % groups_across * size;
    LineGroup group;
    for (int k = 0; k < starts_.operand_count; ++k) {
      const int64_t pitch = starts_.strides[k][0];
      group[k] = {starts_.data[k] + line * pitch, steps_[k], pitch, std::min(size, across - line),
                  starts_.dtypes[k]};
    }
    int64_t rest = turn / groups_across * interleaved_ + (number - turn * interleaved_);
    for (int64_t d = 1; rest > 0; rest /= starts_.sizes[d++]) {
      const int64_t position = rest % starts_.sizes[d];
      for (int k = 0; k < starts_.operand_count; ++k) {
        group[k].data += position * starts_.strides[k][d];
      }
    }
    body(group);
  }
}

void Stage::reserve(int64_t longest) {
  // Elements that change both layout and dtype stop over in the second part of the buffer.
  const int64_t width =
      element_size(dtype_) + (dtype_ == lines_.dtype ? 0 : element_size(lines_.dtype));
  bytes_ = static_cast<size_t>(checked_add(checked_mul(lines_.count * longest, width), 8));
  buffer_ = static_cast<char*>(allocate_block(bytes_));
}

void Stage::transfer(int64_t first, int64_t length, bool reading) const {
  const bool rows = layout_ == Layout::Rows;
  const int64_t run = rows ? length : lines_.count;
  const int64_t runs = rows ? lines_.count : length;
  const int64_t width = element_size(lines_.dtype);
  const Tile home{lines_.data + first * lines_.step, rows ? lines_.step : lines_.pitch,
                  rows ? lines_.pitch : lines_.step};
  const auto move = [&](char* packed) {
    const Tile tile{packed, width, run * width};
    copy_tile(reading ? tile : home, reading ? home : tile, run, runs, width);
  };
  if (dtype_ == lines_.dtype) return move(buffer_);

  const ConvertLoop loop =
      reading ? convert_loop(dtype_, lines_.dtype) : convert_loop(lines_.dtype, dtype_);
  const auto convert = [&](char* staged, char* stored, int64_t count) {
    loop(reading ? staged : stored, reading ? stored : staged, count);
  };
  const int64_t run_bytes = run * element_size(dtype_);
  if (home.column_stride == width && home.row_stride == run * width) {
    convert(buffer_, home.data, run * runs);
  } else if (home.column_stride == width && (run >= 32 || runs == 1)) {
    for (int64_t r = 0; r < runs; ++r) {
      convert(buffer_ + r * run_bytes, home.data + r * home.row_stride, run);
    }
  } else {
    char* stopover = buffer_ + ((runs * run_bytes + 7) & ~int64_t{7});
    if (reading) move(stopover);
    convert(buffer_, stopover, run * runs);
    if (!reading) move(stopover);
  }
}

}  // namespace tensel::cpu
