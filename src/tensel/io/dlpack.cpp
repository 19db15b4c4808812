#include "tensel/io/dlpack.h"

#include "tensel/io/dlpack_abi.h"

namespace tensel {
namespace {

using dlpack::DeviceKind;
using dlpack::TypeCode;

TypeCode code_of(ScalarType dtype) {
  if (dtype == kBool) return TypeCode::Bool;
  if (dtype == kByte) return TypeCode::UInt;
  if (dtype == kBFloat16) return TypeCode::BFloat;
  return is_floating(dtype) ? TypeCode::Float : TypeCode::Int;
}

ScalarType dtype_in(const dlpack::Array& array) {
  TENSEL_CHECK_TYPE(array.lanes == 1, "elements of ", array.lanes, " lanes are not supported");
  for (int i = 0; i < kDtypeCount; ++i) {
    const auto dtype = static_cast<ScalarType>(i);
    if (array.code == code_of(dtype) && array.bits == 8 * element_size(dtype)) return dtype;
  }
  TENSEL_CHECK_TYPE(array.code != TypeCode::Complex, "complex", array.bits, " is not supported");
  TENSEL_CHECK_TYPE(array.code != TypeCode::UInt, "uint", array.bits, " is not supported");
  TENSEL_FAIL_AS(TypeError, "type code ", static_cast<int>(array.code), " with ", array.bits,
                 " bits is not supported");
}

Device device_in(const dlpack::Array& array) {
  switch (array.device_kind) {
    case DeviceKind::Cpu:
    case DeviceKind::CudaHost: return kCPU;
    case DeviceKind::Cuda:
    case DeviceKind::CudaManaged: return {kCUDA, array.device_index};
  }
  TENSEL_FAIL("device type ", static_cast<int>(array.device_kind), " is neither CPU nor CUDA");
}

/// The struct that the consumer gets, and what it points into.
template <class Managed>
struct Export {
  explicit Export(const Tensor& self) : snapshot(alias_of(self)) {
    snapshot.impl().storage().pin();
    managed.context = this;
    managed.deleter = [](typename Managed::Public* done) {
      delete static_cast<Export*>(reinterpret_cast<Managed*>(done)->context);
    };
    managed.array = {.data = snapshot.data_ptr(),
                     .device_kind = snapshot.is_cpu() ? DeviceKind::Cpu : DeviceKind::Cuda,
                     .device_index = snapshot.is_cpu() ? 0 : snapshot.device().index(),
                     .rank = static_cast<int32_t>(snapshot.dim()),
                     .code = code_of(snapshot.dtype()),
                     .bits = static_cast<uint8_t>(8 * snapshot.element_size()),
                     .lanes = 1,
                     .sizes = snapshot.sizes().data(),
                     .strides = snapshot.strides().data(),
                     .byte_offset = 0};
  }
  Export(const Export&) = delete;
  Export& operator=(const Export&) = delete;
  ~Export() { snapshot.impl().storage().unpin(); }

  /// A handle of its own, so that reshaping the original in place does not reach the consumer.
  TensorBase snapshot;
  Managed managed{};  // NOLINT(bugprone-invalid-enum-default-initialization): set next.
};

DimVector strides_in(const dlpack::Array& array, IntList sizes) {
  if (array.strides == nullptr) return packed_strides(sizes);
  const IntList given(array.strides, sizes.size());
  const bool empty = checked_numel(sizes) == 0;
  DimVector strides(given);
  for (int64_t d = 0; d < sizes.ssize(); ++d) {
    if (strides[d] >= 0) continue;
    TENSEL_CHECK_VALUE(empty || sizes[d] == 1, "strides ", given,
                       " are negative, which a tensor's cannot be: pass a copy of the array");
    strides[d] = 1;
  }
  return strides;
}

template <class Managed>
Tensor adopt(Managed* source) {
  const dlpack::Array& array = source->array;
  TENSEL_CHECK(array.rank >= 0, "ndim is negative: ", array.rank);
  check_rank(array.rank);
  TENSEL_CHECK(array.sizes != nullptr || array.rank == 0, "the shape is null");
  const IntList sizes(array.sizes, static_cast<size_t>(array.rank));

  // Whatever can fail comes before the storage takes the deleter.
  Tensor result =
      without_storage(sizes, strides_in(array, sizes), dtype_in(array), device_in(array));
  const bool has_data = array.data != nullptr && result.numel() > 0;
  char* data = has_data ? static_cast<char*>(array.data) + array.byte_offset : nullptr;
  const auto release = [](void* context) { dlpack::release(static_cast<Managed*>(context)); };
  const Storage storage(data, result.impl().extent(), result.dtype(), result.device(),
                        {release, source});
  result.impl().share_storage(storage.impl());
  return result;
}

}  // namespace

DLManagedTensorVersioned* toDLPackVersioned(const Tensor& self) try {
  dlpack::ManagedVersioned& managed = (new Export<dlpack::ManagedVersioned>(self))->managed;
  managed.major = dlpack::kMajorVersion;
  managed.flags = self.impl().storage().is_read_only() ? dlpack::kReadOnlyFlag : 0;
  return reinterpret_cast<DLManagedTensorVersioned*>(&managed);
} catch (...) {
  detail::rethrow_from("toDLPackVersioned");
}

DLManagedTensor* toDLPack(const Tensor& self) try {
  TENSEL_CHECK(!self.impl().storage().is_read_only(),
               "the tensor's memory is read-only, which only versioned DLPack can say");
  return reinterpret_cast<DLManagedTensor*>(&(new Export<dlpack::Managed>(self))->managed);
} catch (...) {
  detail::rethrow_from("toDLPack");
}

Tensor fromDLPackVersioned(DLManagedTensorVersioned* source) try {
  TENSEL_CHECK(source != nullptr, "source is null");
  auto* managed = reinterpret_cast<dlpack::ManagedVersioned*>(source);
  TENSEL_CHECK(managed->major == dlpack::kMajorVersion, "DLPack version ", managed->major, ".",
               managed->minor, " is not 1.x");
  Tensor result = adopt(managed);
  if ((managed->flags & dlpack::kReadOnlyFlag) != 0) result.impl().storage().mark_read_only();
  return result;
} catch (...) {
  detail::rethrow_from("fromDLPackVersioned");
}

Tensor fromDLPack(DLManagedTensor* source) try {
  TENSEL_CHECK(source != nullptr, "source is null");
  return adopt(reinterpret_cast<dlpack::Managed*>(source));
} catch (...) {
  detail::rethrow_from("fromDLPack");
}

}  // namespace tensel
