// Bare loops that do the memory traffic or the multiplications of the cases of the same names, and
// nothing else. Built for this processor, they show how fast one core can possibly be.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "cases.h"

namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<float> kTag;
constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(kTag));

/// Reads four distant streams at once.
double read(const at::Tensor& tensor) {
  const float* data = tensor.data_ptr<float>();
  const int64_t quarter = tensor.numel() / 4;
  auto total = hn::Zero(kTag);
  for (int64_t i = 0; i < quarter; i += kLanes) {
    total += (hn::Load(kTag, data + i) + hn::Load(kTag, data + i + quarter)) +
             (hn::Load(kTag, data + i + 2 * quarter) + hn::Load(kTag, data + i + 3 * quarter));
  }
  return hn::GetLane(total);
}

double stream_sum(const at::Tensor& out, const at::Tensor& a, const at::Tensor& b) {
  auto* to = out.data_ptr<float>();
  const float* left = a.data_ptr<float>();
  const float* right = b.data_ptr<float>();
  for (int64_t i = 0, count = out.numel(); i < count; i += kLanes) {
    hn::Stream(hn::Load(kTag, left + i) + hn::Load(kTag, right + i), kTag, to + i);
  }
  hwy::FlushStream();
  return to[0];
}

double multiply_and_add(const at::Tensor& seed, int64_t count) {
  constexpr int kChains = 12;  // Enough to hide the latency.
  const auto factor = hn::Set(kTag, seed.item<float>());
  hn::Vec<decltype(kTag)> chains[kChains];
  for (int c = 0; c < kChains; ++c) chains[c] = hn::Set(kTag, static_cast<float>(c));
  for (int64_t done = 0; done < count; done += kChains * kLanes) {
#pragma GCC unroll 12
    for (auto& chain : chains) chain = hn::MulAdd(factor, factor, chain);
  }
  for (int c = 1; c < kChains; ++c) chains[0] += chains[c];
  return hn::GetLane(chains[0]);
}

}  // namespace

CASE(sum_16m, read(a), a = positive({1 << 24}))
CASE(add_out_16m, stream_sum(o, a, b), a = normal({1 << 24}), b = normal({1 << 24}, 2),
     o = at::zeros({1 << 24}))
CASE(mm_1024, multiply_and_add(a, int64_t{1} << 30), a = positive({1}))
CASE(conv_3x3, multiply_and_add(a, int64_t{64} * 64 * 9 * 56 * 56), a = positive({1}))
