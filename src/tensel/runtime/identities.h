// The identities of maximum and minimum, which declarations call `lowest` and `highest`.
#pragma once

#include <limits>

namespace tensel {

template <class T>
inline constexpr T kHighest =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                         : std::numeric_limits<T>::max();

template <class T>
inline constexpr T kLowest =
    std::numeric_limits<T>::has_infinity ? static_cast<T>(-std::numeric_limits<T>::infinity())
                                         : std::numeric_limits<T>::lowest();

}  // namespace tensel
