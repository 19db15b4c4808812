#pragma once

#include "tensel/core/geometry.h"

namespace tensel {

/// Gives `geometry` the new sizes, of the same element count, if strides can express that. Call
/// refresh() afterwards.
bool try_reshape(Geometry& geometry, IntList sizes);

}  // namespace tensel
