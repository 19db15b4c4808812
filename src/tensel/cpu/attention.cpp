// Attention in tiles of queries and keys, so that the scores never leave the cache.
#include "tensel/ops/kernels/attention.h"

#include <algorithm>

#include "tensel/cpu/attention_kernels.h"
#include "tensel/cpu/buffer.h"
#include "tensel/cpu/copy.h"
#include "tensel/cpu/gemm_plan.h"
#include "tensel/cpu/staging.h"
#include "tensel/runtime/parallel.h"
#include "tensel/shape/batch_dims.h"

namespace tensel::cpu {
namespace {

enum Role : uint8_t { kQuery, kKey, kValue, kMask, kResult, kRoles };
using Matrices = std::array<Matrix, kRoles>;

struct Attention {
  Attention(const std::array<const TensorBase*, kRoles>& tensors, bool causal, double factor)
      : dtype(tensors[kQuery]->dtype()),
        queries(tensors[kQuery]->size(-2)),
        keys(tensors[kKey]->size(-2)),
        depth(tensors[kKey]->size(-1)),
        value_size(tensors[kValue]->size(-1)),
        is_causal(causal),
        scale(factor) {
    const Geometry& result = tensors[kResult]->impl();
    heads = result.dim() > 2 ? result.size(result.dim() - 3) : 1;
    const auto stride = [&](int role, int64_t from_end) {
      return tensors[role]->defined() ? broadcast_stride(tensors[role]->impl(), from_end) : 0;
    };
    for (int role = 0; role < kRoles; ++role) {
      if (!tensors[role]->defined()) continue;
      matrices[role] = {tensors[role]->data_ptr(), stride(role, 1), stride(role, 0),
                        stride(role, 2)};
      dtypes[role] = tensors[role]->dtype();
      if (tensors[role]->dim() > 2 && tensors[role]->size(-3) != heads)
        sharing[role] = heads / tensors[role]->size(-3);
    }
    for (int64_t d = 3; d < result.dim(); ++d) {
      batches.add_outer(result.size(result.dim() - 1 - d),
                        {stride(0, d), stride(1, d), stride(2, d), stride(3, d), stride(4, d)});
    }
    if (queries == 1 && !is_causal && sharing[kKey] > 1 && sharing[kKey] == sharing[kValue])
      stack_heads();
    query_step = even_step(queries, is_causal && queries < 1024 ? 48 : 132, 6);
    key_step = even_step(keys, queries <= 8 && !is_float16(dtype) ? 2048 : 256, 64);
  }

  /// Makes the single queries of heads that share keys the rows of one head, to read the keys once.
  void stack_heads() {
    queries = std::exchange(sharing[kKey], 1);
    sharing[kValue] = 1;
    heads /= queries;
    for (const Role role : {kQuery, kMask, kResult}) {
      matrices[role].row_stride = matrices[role].batch_stride;
      matrices[role].batch_stride *= queries;
    }
  }

  static int64_t even_step(int64_t size, int64_t most, int64_t unit) {
    return size <= most ? size : ceil_div(ceil_div(size, ceil_div(size, most)), unit) * unit;
  }

  /// The matrices of one head, counting through every batch.
  Matrices head(int64_t index) const {
    const auto offsets = batches.offsets(index / heads);
    const int64_t position = index % heads;
    Matrices head = matrices;
    for (int role = 0; role < kRoles; ++role) {
      if (head[role].data == nullptr) continue;
      const int64_t own = sharing[role] == 1 ? position : position / sharing[role];
      const int64_t offset = offsets[role] + own * head[role].batch_stride;
      head[role].data = static_cast<char*>(head[role].data) + offset * element_size(dtypes[role]);
    }
    return head;
  }

  ScalarType dtype;
  int64_t queries;
  int64_t keys;
  int64_t depth;
  int64_t value_size;
  bool is_causal;
  Scalar scale;
  int64_t heads;
  int64_t query_step;
  int64_t key_step;
  Matrices matrices{};  ///< Their batch strides are those of the heads.
  std::array<ScalarType, kRoles> dtypes{};
  std::array<int64_t, kRoles> sharing{1, 1, 1, 1, 1};  ///< Result heads per head of its own.
  BatchDims<kRoles> batches;
};

/// One thread's buffers.
class Worker {
 public:
  explicit Worker(const Attention& attention)
      : attention_(attention),
        wide_(math_dtype(attention.dtype)),
        width_(element_size(wide_)),
        score_stride_(pad_to(attention.key_step, 16) | 16),
        scores_(attention.query_step * (score_stride_ + 2) * width_) {}

  void attend(const Matrices& head, int64_t first_query) {
    const Attention& all = attention_;
    const int64_t queries = std::min(all.query_step, all.queries - first_query);
    const int64_t end = all.is_causal ? std::min(all.keys, first_query + queries) : all.keys;
    const Matrix query = fetch(head, kQuery, first_query, 0, queries, all.depth);
    const Matrix result = part_of(head[kResult], element_size(all.dtype), 0, first_query, 0);
    char* peaks = scores_.data() + all.query_step * score_stride_ * width_;
    ScoreBlock block{};
    block.queries = queries;
    block.scores = {scores_.data(), score_stride_, 1};
    block.mask_is_bool = all.dtypes[kMask] == kBool;
    block.peaks = peaks;
    block.totals = peaks + all.query_step * width_;
    const bool is_direct = all.dtype == wide_ && result.column_stride == 1;
    block.sums = is_direct ? result : buffer(kResult, queries, all.value_size);
    block.value_size = all.value_size;
    for (int64_t first = 0; first < end; first += all.key_step) {
      const int64_t keys = block.keys = std::min(all.key_step, end - first);
      block.is_first = first == 0;

      block.visible = all.is_causal ? first_query + 1 - first : keys;
      if (head[kMask].data != nullptr)
        block.mask = fetch(head, kMask, first_query, first, queries, keys);
      const Matrix key = fetch(head, kKey, first, 0, keys, all.depth);
      gemm(wide_, {1, queries, keys, all.depth}, all.scale, query, key.transposed(), 0,
           block.scores);
      weigh_scores(wide_, block);
      gemm(wide_, {1, queries, all.value_size, keys}, 1, block.scores,
           fetch(head, kValue, first, 0, keys, all.value_size), block.is_first ? 0 : 1, block.sums);
    }
    normalize_sums(wide_, block);
    if (!is_direct) convert_matrix(result, all.dtype, block.sums, wide_, queries, all.value_size);
  }

 private:
  Matrix buffer(Role role, int64_t rows, int64_t columns) {
    return {buffers_[role].reserve(rows * columns * width_), columns, 1};
  }

  /// Part of a matrix in the math dtype.
  Matrix fetch(const Matrices& head, Role role, int64_t row, int64_t column, int64_t rows,
               int64_t columns) {
    const ScalarType dtype = attention_.dtypes[role];
    const Matrix part = part_of(head[role], element_size(dtype), 0, row, column);
    if (dtype == wide_ && (role != kMask || part.column_stride == 1)) return part;
    const bool repeats = part.row_stride == 0;
    Matrix copy = buffer(role, repeats ? 1 : rows, columns);
    convert_matrix(copy, wide_, part, dtype, repeats ? 1 : rows, columns);
    if (repeats) copy.row_stride = 0;
    return copy;
  }

  const Attention& attention_;
  ScalarType wide_;
  int64_t width_;
  int64_t score_stride_;
  Scratch<char> scores_;
  Buffer buffers_[kRoles];
};

}  // namespace

void tiled_attention(const TensorBase& result, const TensorBase& query, const TensorBase& key,
                     const TensorBase& value, const TensorBase& mask, bool is_causal, double scale,
                     IntList /*size*/) {
  if (key.size(-2) == 0) return fill(result, 0);
  const Attention attention({&query, &key, &value, &mask, &result}, is_causal, scale);
  const int64_t tiles = ceil_div(attention.queries, attention.query_step);
  const int64_t per_key =
      (attention.query_step + 8) * (attention.depth + attention.value_size + 16) / 16;
  const int64_t grain =
      grain_for(std::min(attention.keys, kGrainSize) * std::min(per_key, kGrainSize) + 512);
  const int64_t tasks = attention.batches.count() * attention.heads * tiles;
  parallel_for(0, tasks, grain, [&](int64_t first, int64_t last) {
    Worker worker(attention);
    for (int64_t task = first; task < last; ++task) {
      // Early and late tiles alternate, as a causal mask makes the late ones longer.
      const int64_t turn = task % tiles;
      const int64_t tile = turn % 2 == 0 ? turn / 2 : tiles - 1 - turn / 2;
      worker.attend(attention.head(task / tiles), tile * attention.query_step);
    }
  });
}

}  // namespace tensel::cpu
