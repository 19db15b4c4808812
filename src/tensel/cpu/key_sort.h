#pragma once

#include <cstdint>

namespace tensel::cpu {

/// Sets `order` to the positions of the keys from the smallest on, equal ones as they come.
/// It uses any threads that are free. The keys have kKeyPadding.
template <class Key>
void order_keys(const Key* keys, int64_t count, int64_t* order);

}  // namespace tensel::cpu
