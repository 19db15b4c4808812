#include "tensel/ops/kernels/random.h"

#include "tensel/cuda/generate.cuh"
#include "tensel/cuda/key_sort.cuh"
#include "tensel/math/random.h"

namespace tensel::cuda {
namespace {

/// Fixing the distribution lets the compiler share one block of random bits among a packet.
template <class T, math::Distribution Kind>
struct Reals {
  __device__ T operator()(int64_t i) const {
    math::Sampler<T> fixed = sampler;
    fixed.distribution = Kind;
    return fixed(static_cast<uint64_t>(i));
  }
  math::Sampler<T> sampler;
};

template <class T>
void draw(const TensorBase& self, const math::Sampler<T>& sampler) {
  using enum math::Distribution;
  switch (sampler.distribution) {
    case Uniform: return generate(self, Reals<T, Uniform>{sampler});
    case Normal: return generate(self, Reals<T, Normal>{sampler});
    case Exponential: return generate(self, Reals<T, Exponential>{sampler});
    case Bernoulli: return generate(self, Reals<T, Bernoulli>{sampler});
  }
}

struct Integers {
  __device__ int64_t operator()(int64_t i) const {
    return static_cast<int64_t>(
        low + math::random_below(count, stream.word<uint64_t>(static_cast<uint64_t>(i))));
  }
  math::RandomStream stream;
  uint64_t low, count;
};

struct Widen {
  __device__ void operator()(int64_t i) const { to[i] = from[i]; }
  int64_t* to;
  const uint32_t* from;
};

}  // namespace

void draw_reals_(const TensorBase& self, int64_t distribution, double shift, double scale,
                 double limit, int64_t seed, int64_t offset) {
  const auto run = [&](auto type) {
    using T = decltype(type);
    draw<T>(self,
            {math::RandomStream::of(seed, offset), static_cast<math::Distribution>(distribution),
             math::uniform_digits(self.dtype()), static_cast<T>(shift), static_cast<T>(scale),
             static_cast<T>(limit)});
  };
  self.dtype() == kDouble ? run(double{}) : run(float{});
}

void draw_integers_(const TensorBase& self, int64_t low, int64_t count, int64_t seed,
                    int64_t offset) {
  generate(self, Integers{math::RandomStream::of(seed, offset), static_cast<uint64_t>(low),
                          static_cast<uint64_t>(count)});
}

/// The order of random 64-bit keys.
void draw_permutation_(const TensorBase& self, int64_t seed, int64_t offset) {
  cuda::draw_integers_(self, 0, 0, seed, offset);
  const DeviceScratch<uint32_t> order(self.numel(), self.device());
  const DeviceScratch<uint64_t> sorted(self.numel(), self.device());
  rank_rows<uint64_t>({sorted.data(), order.data()}, static_cast<uint64_t*>(self.data_ptr()), 1,
                      self.numel(), self.numel(), 64, self.device());
  for_each_index(self.numel(), self.device(), Widen{self.data_ptr<int64_t>(), order.data()});
}

}  // namespace tensel::cuda
