// DLPack's capsules. tensel/_exchange.py speaks the protocol around them.
#include "tensel/io/dlpack.h"

#include "python/casters.h"
#include "python/classes.h"
#include "tensel/io/dlpack_abi.h"

namespace nb = nanobind;

namespace tensel::python {
namespace {

constexpr uint64_t kCopiedFlag = 2;

struct Unversioned {
  using Managed = dlpack::Managed;
  static constexpr const char* kFresh = "dltensor";
  static constexpr const char* kUsed = "used_dltensor";
  static Tensor adopt(Managed* managed) {
    return fromDLPack(reinterpret_cast<DLManagedTensor*>(managed));
  }
  static bool is_readable(const Managed& /*managed*/) { return true; }
};

struct Versioned {
  using Managed = dlpack::ManagedVersioned;
  static constexpr const char* kFresh = "dltensor_versioned";
  static constexpr const char* kUsed = "used_dltensor_versioned";
  static Tensor adopt(Managed* managed) {
    return fromDLPackVersioned(reinterpret_cast<DLManagedTensorVersioned*>(managed));
  }
  static bool is_readable(const Managed& managed) { return managed.major == dlpack::kMajorVersion; }
};

/// What the capsule holds, unless it is of another kind or was consumed.
template <class Abi>
typename Abi::Managed* contents(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, Abi::kFresh) == 0) return nullptr;
  return static_cast<typename Abi::Managed*>(PyCapsule_GetPointer(capsule, Abi::kFresh));
}

template <class Abi>
nb::object enclose(typename Abi::Managed* managed) {
  PyObject* capsule = PyCapsule_New(managed, Abi::kFresh, [](PyObject* self) {
    if (auto* unused = contents<Abi>(self)) dlpack::release(unused);
  });
  if (capsule == nullptr) dlpack::release(managed);
  return nb::steal(checked(capsule));
}

nb::object to_capsule(const Tensor& tensor, bool versioned, bool is_copy) {
  if (!versioned) return enclose<Unversioned>(reinterpret_cast<dlpack::Managed*>(toDLPack(tensor)));
  auto* managed = reinterpret_cast<dlpack::ManagedVersioned*>(toDLPackVersioned(tensor));
  if (is_copy) managed->flags |= kCopiedFlag;
  return enclose<Versioned>(managed);
}

/// A copy of an array that has negative strides; undefined for any other.
template <class Abi>
Tensor copy_if_reversed(typename Abi::Managed borrowed) {
  dlpack::Array& array = borrowed.array;
  if (array.strides == nullptr || array.sizes == nullptr || array.rank <= 0) return {};
  DimVector strides(IntList(array.strides, static_cast<size_t>(array.rank)));
  DimVector reversed;
  for (int64_t d = 0; d < array.rank; ++d) {
    if (strides[d] >= 0 || array.sizes[d] <= 1) continue;
    // Start from the far end, and walk forwards.
    const int64_t span = checked_mul(strides[d], array.sizes[d] - 1);
    array.data = static_cast<char*>(array.data) + checked_mul(span, array.bits / 8);
    strides[d] = checked_mul(strides[d], -1);
    reversed.push_back(d);
  }
  if (reversed.empty()) return {};
  array.strides = strides.data();
  borrowed.deleter = nullptr;
  return Abi::adopt(&borrowed).flip(reversed);
}

template <class Abi>
Tensor consume(PyObject* capsule, typename Abi::Managed* managed) {
  const Tensor copy = Abi::is_readable(*managed) ? copy_if_reversed<Abi>(*managed) : Tensor();
  Tensor result = copy.defined() ? copy : Abi::adopt(managed);
  PyCapsule_SetName(capsule, Abi::kUsed);
  if (copy.defined()) dlpack::release(managed);
  return result;
}

Tensor from_capsule(nb::handle source) {
  PyObject* capsule = source.ptr();
  if (auto* managed = contents<Versioned>(capsule)) return consume<Versioned>(capsule, managed);
  if (auto* managed = contents<Unversioned>(capsule)) return consume<Unversioned>(capsule, managed);
  TENSEL_CHECK_TYPE(PyCapsule_CheckExact(capsule),
                    "from_dlpack: expected a capsule or an object with __dlpack__, not ",
                    type_name(capsule));
  TENSEL_FAIL("from_dlpack: the capsule holds no tensor; each can be consumed only once");
}

}  // namespace

void define_dlpack(PyObject* module) {
  nb::borrow<nb::module_>(module)
      .def("to_capsule", to_capsule)
      .def("from_capsule", from_capsule, nb::arg().none());
}

}  // namespace tensel::python
