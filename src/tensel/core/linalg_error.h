#pragma once

#include "tensel/core/error.h"

namespace tensel {

/// A matrix is singular, not positive definite, or otherwise has no such factorisation.
class LinAlgError : public Error {
  using Error::Error;
};

}  // namespace tensel
