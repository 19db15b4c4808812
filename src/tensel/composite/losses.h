#pragma once

namespace tensel::Reduction {

/// What a loss does with the losses of its elements.
enum Reduction { None, Mean, Sum, END };

}  // namespace tensel::Reduction
