#include "tensel/ops/composite/attention.h"

#include <cmath>
#include <limits>

#include "tensel/shape/broadcast.h"

namespace tensel::composite {
namespace {

constexpr double kHidden = -std::numeric_limits<double>::infinity();

/// The result's sizes. With `grouped`, key and value count as having as many heads as query.
DimVector attention_sizes(const Tensor& query, const Tensor& key, const Tensor& value,
                          bool grouped) {
  const int64_t least = grouped ? 3 : 2;
  TENSEL_CHECK(query.dim() >= least && key.dim() >= least && value.dim() >= least &&
                   query.size(-1) == key.size(-1) && key.size(-2) == value.size(-2),
               "query, key and value must have sizes [..., ", grouped ? "heads, " : "",
               "L, E], [..., S, E] and [..., S, V], not ", query.sizes(), ", ", key.sizes(),
               " and ", value.sizes());
  DimVector sizes = query.sizes().slice(0, query.dim() - 2);
  for (const Tensor* shared : {&key, &value}) {
    TENSEL_CHECK(shared->dtype() == query.dtype(), "query is ", query.dtype(),
                 " but key and value are ", key.dtype(), " and ", value.dtype());
    DimVector batch = shared->sizes().slice(0, shared->dim() - 2);
    if (grouped && batch.back() != query.size(-3)) {
      TENSEL_CHECK(batch.back() > 0 && query.size(-3) % batch.back() == 0, "query's ",
                   query.size(-3), " heads cannot share ", batch.back(), " of key or value");
      batch.back() = 1;
    }
    broadcast_with(sizes, batch);
  }
  sizes.append({query.size(-2), value.size(-1)});
  return sizes;
}

void check_mask(const Tensor& mask, const Tensor& key, DimVector scores) {
  const ScalarType dtype = mask.dtype();
  TENSEL_CHECK(dtype == kBool || dtype == kFloat || dtype == key.dtype(),
               "attn_mask must be bool, float32 or query's dtype, not ", dtype);
  scores.back() = key.size(-2);
  TENSEL_CHECK(broadcasts_to(mask.sizes(), scores), "attn_mask of size ", mask.sizes(),
               " does not broadcast to the scores' size ", IntList(scores));
}

/// `shared` in its math dtype, with each head repeated for the query heads that use it.
Tensor for_each_head(const Tensor& shared, const Tensor& query, bool grouped) {
  Tensor wide = shared.to(math_dtype(shared.dtype()));
  if (!grouped || shared.size(-3) == 1 || shared.size(-3) == query.size(-3)) return wide;
  DimVector sizes = shared.sizes();
  sizes.insert_at(shared.dim() - 2, query.size(-3) / shared.size(-3));
  return wide.unsqueeze(-3).expand(sizes).flatten(-4, -3);
}

/// The weights in full, for devices without a tiled kernel and for dropout.
Tensor attention_weights(const Tensor& query, const Tensor& key, const Tensor& mask, bool is_causal,
                         double scale) {
  Tensor scores = query.to(key.dtype()).mul(scale).matmul(key.mT());
  if (is_causal) {
    const TensorOptions indices = query.options().dtype(kLong);
    const Tensor rows = tensel::arange(query.size(-2), indices).unsqueeze(1);
    scores.masked_fill_(rows.lt(tensel::arange(key.size(-2), indices)), kHidden);
  }
  if (!mask.defined()) return scores.softmax(-1);
  scores = mask.dtype() == kBool ? tensel::where(mask, scores, kHidden) : scores.add(mask);
  return scores.softmax(-1).masked_fill_(scores.eq(kHidden).all(-1, true), 0);
}

}  // namespace

Tensor attention(const Tensor& query, const Tensor& key, const Tensor& value,
                 const Tensor& attn_mask, double dropout_p, bool is_causal,
                 std::optional<double> scale, bool enable_gqa) {
  const DimVector sizes = attention_sizes(query, key, value, enable_gqa);
  if (attn_mask.defined()) check_mask(attn_mask, key, sizes);
  TENSEL_CHECK(dropout_p >= 0 && dropout_p <= 1, "dropout_p must be in [0, 1], not ", dropout_p);
  const auto depth = static_cast<double>(std::max<int64_t>(query.size(-1), 1));
  const double factor = scale ? *scale : 1 / std::sqrt(depth);
  if (query.is_cpu() && dropout_p == 0) {
    return internal::tiled_attention(query, key, value, attn_mask, is_causal, factor, sizes);
  }
  Tensor weights =
      attention_weights(query, for_each_head(key, query, enable_gqa), attn_mask, is_causal, factor);
  if (dropout_p > 0) {
    weights.mul_(tensel::rand_like(weights).ge(dropout_p));
    if (dropout_p < 1) weights.div_(1 - dropout_p);
  }
  return weights.matmul(for_each_head(value, query, enable_gqa)).to(query.dtype());
}

}  // namespace tensel::composite
