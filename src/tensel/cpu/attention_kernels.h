// The softmax of attention, which sees a row's scores a block at a time.
#pragma once

#include "tensel/cpu/gemm.h"

namespace tensel::cpu {

/// Some queries' scores for some keys. Every array is of the math dtype, with contiguous rows.
struct ScoreBlock {
  int64_t queries;
  int64_t keys;
  Matrix scores;      ///< Its rows have room for whole vectors.
  Matrix mask;        ///< Null if there is none.
  bool mask_is_bool;  ///< If so it holds 0 or 1, and is otherwise added.
  int64_t visible;    ///< The keys that the first query sees. Each next one sees one more.
  bool is_first;

  /// For each query, the largest score so far and the sum of the weights relative to it.
  void* peaks;
  void* totals;
  /// Each query's weighted sum of values so far.
  Matrix sums;
  int64_t value_size;
};

/// Replaces the scores with weights, and rescales the sums so far to match, so that weights @
/// values can be added to them.
void weigh_scores(ScalarType dtype, const ScoreBlock& block);
/// Turns the sums after the last block into the result.
void normalize_sums(ScalarType dtype, const ScoreBlock& block);

}  // namespace tensel::cpu
