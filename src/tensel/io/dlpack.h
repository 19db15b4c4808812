// Sharing memory with other libraries through DLPack. To look inside the structs, include your own
// dlpack.h, of any version, before or after this header.
#pragma once

#include "tensel/ops/tensor.h"

struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace tensel {

/// Shares `self`'s memory, which neither moves nor goes away until the result's deleter is called.
DLManagedTensorVersioned* toDLPackVersioned(const Tensor& self);
/// The same in the older struct, which cannot say that memory is read-only and so refuses it.
DLManagedTensor* toDLPack(const Tensor& self);

/// A tensor over `source`'s memory, which calls the deleter once it and its views are gone. If the
/// call throws, as it does for negative strides, `source` is still the caller's.
Tensor fromDLPackVersioned(DLManagedTensorVersioned* source);
Tensor fromDLPack(DLManagedTensor* source);

}  // namespace tensel
