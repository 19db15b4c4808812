// The random factories: each allocates a tensor and fills it.
#include "tensel/ops/composite/random.h"

namespace tensel::composite {

using OptionalGenerator = std::optional<Generator>;

Tensor rand(IntList size, TensorOptions options) {
  return composite::rand(size, std::nullopt, options);
}

Tensor rand(IntList size, const OptionalGenerator& generator, TensorOptions options) {
  return tensel::empty(size, options).uniform_(0, 1, generator);
}

Tensor randn(IntList size, TensorOptions options) {
  return composite::randn(size, std::nullopt, options);
}

Tensor randn(IntList size, const OptionalGenerator& generator, TensorOptions options) {
  return tensel::empty(size, options).normal_(0, 1, generator);
}

Tensor randint(int64_t high, IntList size, TensorOptions options) {
  return composite::randint(high, size, std::nullopt, options);
}

Tensor randint(int64_t high, IntList size, const OptionalGenerator& generator,
               TensorOptions options) {
  return composite::randint(0, high, size, generator, options);
}

Tensor randint(int64_t low, int64_t high, IntList size, TensorOptions options) {
  return composite::randint(low, high, size, std::nullopt, options);
}

Tensor randint(int64_t low, int64_t high, IntList size, const OptionalGenerator& generator,
               TensorOptions options) {
  return tensel::empty(size, options.or_else(kLong)).random_(low, high, generator);
}

Tensor randperm(int64_t n, TensorOptions options) {
  return composite::randperm(n, std::nullopt, options);
}

Tensor rand_like(const Tensor& self, TensorOptions options,
                 std::optional<MemoryFormat> memory_format) {
  return composite::rand_like(self, std::nullopt, options, memory_format);
}

Tensor rand_like(const Tensor& self, const OptionalGenerator& generator, TensorOptions options,
                 std::optional<MemoryFormat> memory_format) {
  return tensel::empty_like(self, options, memory_format).uniform_(0, 1, generator);
}

Tensor randn_like(const Tensor& self, TensorOptions options,
                  std::optional<MemoryFormat> memory_format) {
  return composite::randn_like(self, std::nullopt, options, memory_format);
}

Tensor randn_like(const Tensor& self, const OptionalGenerator& generator, TensorOptions options,
                  std::optional<MemoryFormat> memory_format) {
  return tensel::empty_like(self, options, memory_format).normal_(0, 1, generator);
}

Tensor randint_like(const Tensor& self, int64_t high, TensorOptions options,
                    std::optional<MemoryFormat> memory_format) {
  return composite::randint_like(self, high, std::nullopt, options, memory_format);
}

Tensor randint_like(const Tensor& self, int64_t high, const OptionalGenerator& generator,
                    TensorOptions options, std::optional<MemoryFormat> memory_format) {
  return tensel::empty_like(self, options, memory_format).random_(0, high, generator);
}

Tensor randint_like(const Tensor& self, int64_t low, int64_t high, TensorOptions options,
                    std::optional<MemoryFormat> memory_format) {
  return composite::randint_like(self, low, high, std::nullopt, options, memory_format);
}

Tensor randint_like(const Tensor& self, int64_t low, int64_t high,
                    const OptionalGenerator& generator, TensorOptions options,
                    std::optional<MemoryFormat> memory_format) {
  return tensel::empty_like(self, options, memory_format).random_(low, high, generator);
}

Tensor normal(double mean, double std, IntList size, const OptionalGenerator& generator,
              TensorOptions options) {
  return tensel::empty(size, options).normal_(mean, std, generator);
}

Tensor bernoulli(const Tensor& self, const OptionalGenerator& generator) {
  return tensel::empty(self.sizes(), self.options()).bernoulli_(self, generator);
}

Tensor bernoulli(const Tensor& self, double p, const OptionalGenerator& generator) {
  return tensel::empty(self.sizes(), self.options()).bernoulli_(p, generator);
}

}  // namespace tensel::composite
