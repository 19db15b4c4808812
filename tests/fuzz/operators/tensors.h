// Turns sketches into tensors: laid out at random, and sometimes over each other.
#pragma once

#include "tests/fuzz/operators/dice.h"
#include "tests/fuzz/operators/forms.h"

namespace tensel::fuzz {

/// A tensor with more elements than this repeats a few of them, with strides of 0.
inline constexpr int64_t kMostStoredElements = 1 << 19;

/// Gives each sketch a tensor. That percentage are `earlier` ones instead, whatever their shape.
void make_tensors(Arguments& arguments, const std::vector<Tensor>& earlier, int earlier_percent,
                  Dice& dice);

/// The same geometry over a copy of the storage, which is borrowed or read-only if that one is.
Tensor separate_twin(const Tensor& tensor);
/// The same values, in new contiguous memory.
Tensor contiguous_twin(const Tensor& tensor);

/// The arguments with each defined tensor replaced by its twin.
Arguments with_twins(Arguments arguments, Tensor (*twin)(const Tensor&));

}  // namespace tensel::fuzz
