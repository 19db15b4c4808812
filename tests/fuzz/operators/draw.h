// Arguments for a form, with sketches in the place of tensors.
#pragma once

#include "tests/fuzz/operators/dice.h"
#include "tests/fuzz/operators/forms.h"

namespace tensel::fuzz {

int64_t extreme_integer(Dice& dice);
double extreme_real(Dice& dice);

/// From nothing but the parameters' types, and alike enough that the call may pass its checks.
Arguments draw_arguments(const Form& form, Dice& dice);
/// Changes arguments a little, which is how calls reach what lies behind strict checks.
void mutate(const Form& form, Arguments& arguments, Dice& dice);
/// Raises sizes that match together, until the largest tensor has about that many elements.
void enlarge(Arguments& arguments, double elements, Dice& dice);

/// The elements of the largest sketch.
double largest_tensor(const Arguments& arguments);

}  // namespace tensel::fuzz
