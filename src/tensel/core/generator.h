// The state of a sequence of random numbers.
#pragma once

#include <cstdint>
#include <utility>

#include "tensel/core/device.h"

namespace tensel {

class Tensor;

inline constexpr uint64_t default_rng_seed_val = 67280421310721;

/// A seed and a count of the calls that have used it. Copies share them, any thread may use them,
/// and one generator serves every device.
class Generator {
 public:
  /// An undefined generator, which operators take to mean the default one.
  constexpr Generator() = default;
  explicit Generator(uint64_t seed);
  Generator(const Generator& other);
  Generator(Generator&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
  Generator& operator=(Generator other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~Generator();

  bool defined() const { return state_ != nullptr; }
  bool operator==(const Generator&) const = default;
  static Device device() { return kCPU; }

  uint64_t current_seed() const;
  /// Starts the seed's sequence from its beginning.
  void set_current_seed(uint64_t seed) const;
  /// Starts a sequence that the operating system picks, and returns its seed.
  uint64_t seed() const;

  /// How many calls have drawn numbers since the seed was set.
  uint64_t get_offset() const;
  void set_offset(uint64_t offset) const;
  /// Claims an offset for one call.
  uint64_t next_offset() const;

  /// The seed and the offset as 16 bytes.
  Tensor get_state() const;
  void set_state(const Tensor& state) const;
  /// An independent generator at the same point of the same sequence.
  Generator clone() const;

 private:
  struct State;
  State& state() const;

  State* state_ = nullptr;
};

/// Seeds the default generator.
void manual_seed(uint64_t seed);

// ATen's ways to get a generator.
class CPUGeneratorImpl;
template <class Impl>
Generator make_generator(uint64_t seed = default_rng_seed_val) {
  return Generator(seed);
}

namespace detail {
inline Generator createCPUGenerator(uint64_t seed = default_rng_seed_val) {
  return Generator(seed);
}
/// What operators use when they are given no generator. Its first seed differs in each process.
const Generator& getDefaultCPUGenerator();
}  // namespace detail

}  // namespace tensel
