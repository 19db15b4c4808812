#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace tensel::fuzz {

/// Seeded choices that are the same with every standard library.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int64_t below(int64_t bound) { return static_cast<int64_t>(engine_() % bound); }
  bool percent(int chance) { return below(100) < chance; }

  template <class List>
  auto& one_of(List& choices) {
    return std::data(choices)[below(std::ssize(choices))];
  }
  template <class T = int64_t>
  T pick(std::initializer_list<std::type_identity_t<T>> choices) {
    return one_of(choices);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace tensel::fuzz
