#include "tensel/core/generator.h"

#include <unistd.h>

#include <atomic>
#include <exception>

#include "tensel/core/draw_guard.h"
#include "tensel/core/ref_count.h"

namespace tensel {
namespace {

struct Claim {
  std::atomic<uint64_t>* counter;
  uint64_t offset;
};
constinit thread_local Claim last_claim = {};

}  // namespace

DrawGuard::DrawGuard() : earlier_exceptions_(std::uncaught_exceptions()) { last_claim = {}; }

DrawGuard::~DrawGuard() {
  if (last_claim.counter == nullptr || std::uncaught_exceptions() == earlier_exceptions_) return;
  uint64_t next = last_claim.offset + 1;
  last_claim.counter->compare_exchange_strong(next, last_claim.offset);
}

struct Generator::State {
  std::atomic<uint64_t> seed;
  std::atomic<uint64_t> offset = 0;
  RefCount references = {};
};

Generator::Generator(uint64_t seed) try : state_(new State{seed}) {
} catch (...) {
  detail::rethrow_from("Generator");
}

Generator::Generator(const Generator& other) : state_(other.state_) {
  if (defined()) state_->references.retain();
}

Generator::~Generator() {
  if (defined() && state_->references.release()) delete state_;
}

Generator::State& Generator::state() const {
  TENSEL_CHECK(defined(), "the generator is undefined");
  return *state_;
}

uint64_t Generator::current_seed() const { return state().seed; }

void Generator::set_current_seed(uint64_t seed) const {
  state().seed = seed;
  set_offset(0);
}

uint64_t Generator::seed() const {
  uint64_t seed = 0;
  TENSEL_CHECK(getentropy(&seed, sizeof(seed)) == 0, "the operating system gave no random seed");
  set_current_seed(seed);
  return seed;
}

uint64_t Generator::get_offset() const { return state().offset; }
void Generator::set_offset(uint64_t offset) const { state().offset = offset; }

uint64_t Generator::next_offset() const {
  last_claim = {&state().offset, state().offset++};
  return last_claim.offset;
}

Generator Generator::clone() const {
  Generator copy(current_seed());
  copy.set_offset(get_offset());
  return copy;
}

const Generator& detail::getDefaultCPUGenerator() {
  // Never destroyed, so that other static objects' destructors may use it.
  static const Generator* const generator = [] {
    Generator seeded(0);
    seeded.seed();
    return new Generator(std::move(seeded));
  }();
  return *generator;
}

void manual_seed(uint64_t seed) { detail::getDefaultCPUGenerator().set_current_seed(seed); }

}  // namespace tensel
