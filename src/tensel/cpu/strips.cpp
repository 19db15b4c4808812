#include "tensel/cpu/strips.h"

#include "tensel/runtime/plan_layout.h"

namespace tensel::cpu {

bool StripEvaluator::suits(const IterationPlan& plan) {
  bool has_gaps = false;
  for (int k = 0; k < plan.operand_count; ++k) {
    has_gaps |= plan.strides[k][0] > element_size(plan.dtypes[k]);
  }
  return has_gaps && plan.sizes[0] >= 4 * kLongRow && transposed_dim(plan) == 0;
}

StripEvaluator::StripEvaluator(const BoundLoop& loop, const IterationPlan& plan)
    : loop_(loop),
      strip_(block_capacity(plan, loop.dtype) * kStripBytes / kBlockBytes),
      buffers_((loop.operand_count + 1) * kStripBytes) {
  for (int k = 0; k < loop.operand_count; ++k) {
    const ScalarType own = plan.dtypes[k];
    const int64_t stride = plan.strides[k][0];
    const int64_t width = element_size(own);
    const bool is_result = k < loop.formula.result_count;
    const ScalarType wanted = stride == 0 ? loop.repeated_dtype_of(k) : loop.dtype_of(k);
    routes_[k] = {stride, width, nullptr, nullptr};
    if (stride > width)
      routes_[k].copy = line_copy(width, is_result ? stride : width, is_result ? width : stride);
    if (own != wanted)
      routes_[k].convert = is_result ? convert_loop(own, wanted) : convert_loop(wanted, own);
  }
}

void StripEvaluator::operator()(const TypedTile* operands, int64_t columns, int64_t rows) {
  char* data[kMaxOperands];
  for (int64_t r = 0; r < rows; ++r) {
    for (int64_t c = 0; c < columns; c += strip_) {
      for (int k = 0; k < loop_.operand_count; ++k) {
        data[k] = operands[k].tile.data + r * operands[k].tile.row_stride + c * routes_[k].stride;
      }
      run_strip(data, std::min(strip_, columns - c));
    }
  }
}

void StripEvaluator::run_strip(char* const* data, int64_t count) {
  const int result_count = loop_.formula.result_count;
  char* const packed = buffers_.data();
  Stream streams[kMaxOperands];
  for (int k = 0; k < loop_.operand_count; ++k) {
    const auto [stride, width, copy, convert] = routes_[k];
    streams[k] = {copy != nullptr || convert != nullptr ? buffer(k) : data[k], stride == 0};
    if (k < result_count) continue;
    if (copy != nullptr)
      copy(convert != nullptr ? packed : buffer(k), width, data[k], stride, count);
    if (convert != nullptr)
      convert(buffer(k), copy != nullptr ? packed : data[k], stride == 0 ? 1 : count);
  }
  loop_.run(streams, count);
  for (int k = 0; k < result_count; ++k) {
    const auto [stride, width, copy, convert] = routes_[k];
    if (convert != nullptr) convert(copy != nullptr ? packed : data[k], buffer(k), count);
    if (copy != nullptr)
      copy(data[k], stride, convert != nullptr ? packed : buffer(k), width, count);
  }
}

}  // namespace tensel::cpu
