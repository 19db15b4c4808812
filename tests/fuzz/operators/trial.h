// One call, and all that must be true of it.
#pragma once

#include "tests/fuzz/operators/dice.h"
#include "tests/fuzz/operators/forms.h"

namespace tensel::fuzz {

struct Outcome {
  std::vector<Tensor> results;
  std::optional<std::string> refusal;
  bool ran_out_of_memory = false;
};

struct Counts {
  int64_t calls = 0;
  int64_t accepted = 0;
  int64_t repeats = 0;
  int64_t failed_allocations = 0;
  int64_t in_children = 0;
};
inline Counts counts;

/// Makes the call, and then repeats it in ways that must not matter. Throws a Fault.
Outcome try_call(const Form& form, const Arguments& arguments, Dice& dice);

/// For a call that might rightly take years: a child makes it, for that long at most, and must not
/// crash. Returns whether the call finished.
bool try_in_child(const Form& form, const Arguments& arguments, int milliseconds);

}  // namespace tensel::fuzz
