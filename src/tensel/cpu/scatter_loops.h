// The inner loops of scatters.
#pragma once

#include "tensel/cpu/indexed_tile.h"

namespace tensel::cpu {

/// Joins each dense element of a tile with its indexed one, in order.
using ScatterLoop = void (*)(const IndexedTile&);

ScatterLoop scatter_loop(Combine combine, ScalarType dtype);

}  // namespace tensel::cpu
