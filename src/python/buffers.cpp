#include "python/buffers.h"

#include <algorithm>
#include <bit>

#include "python/gil.h"
#include "python/objects.h"

namespace tensel::python {
namespace {

/// The struct module's code for each dtype. It has none for bfloat16.
const char* format_of(ScalarType dtype) {
  switch (dtype) {
    case kBool: return "?";
    case kByte: return "B";
    case kChar: return "b";
    case kShort: return "h";
    case kInt: return "i";
    case kLong: return sizeof(long) == sizeof(int64_t) ? "l" : "q";
    case kHalf: return "e";
    case kFloat: return "f";
    case kDouble: return "d";
    case kBFloat16: break;
  }
  return nullptr;
}

std::optional<ScalarType> dtype_of_buffer(const Py_buffer& view) {
  std::string_view code = view.format;
  code.remove_prefix(std::min(code.find_first_not_of("@=<>!"), code.size()));
  if (code == "l" || code == "q" || code == "n") return view.itemsize == 8 ? kLong : kInt;
  for (int i = 0; i < kDtypeCount; ++i) {
    const auto dtype = static_cast<ScalarType>(i);
    const char* format = format_of(dtype);
    if (format != nullptr && code == format && element_size(dtype) == view.itemsize) return dtype;
  }
  return std::nullopt;
}

bool has_foreign_order(const Py_buffer& view) {
  const char order = view.format[0];
  return std::endian::native == std::endian::little ? order == '>' || order == '!' : order == '<';
}

/// The strides in elements, if a tensor can have them.
std::optional<DimVector> element_strides(const Py_buffer& view) {
  if (reinterpret_cast<uintptr_t>(view.buf) % view.itemsize != 0) return std::nullopt;
  DimVector strides;
  for (int d = 0; d < view.ndim; ++d) {
    const bool fits = view.strides[d] >= 0 && view.strides[d] % view.itemsize == 0;
    if (view.suboffsets != nullptr || (!fits && view.shape[d] > 1)) return std::nullopt;
    strides.push_back(fits ? view.strides[d] / view.itemsize : 1);
  }
  return strides;
}

Tensor copy_of(const Py_buffer& view, IntList sizes, ScalarType dtype) {
  Tensor copy = allocate(sizes, dtype);
  if (copy.numel() == 0) return copy;
  char* data = copy.impl().data();
  check_status(PyBuffer_ToContiguous(data, const_cast<Py_buffer*>(&view), view.len, 'C'));
  if (has_foreign_order(view)) {
    for (char* item = data; item < data + view.len; item += view.itemsize) {
      std::reverse(item, item + view.itemsize);
    }
  }
  return copy;
}

/// What an exported buffer points to.
struct Export {
  Snapshots snapshots;
  std::vector<Py_ssize_t> sizes;
  std::vector<Py_ssize_t> strides;
};

void check_export(bool condition, const char* message) {
  if (condition) return;
  PyErr_SetString(PyExc_BufferError, message);
  throw PythonError();
}

bool has_requested_layout(const Py_buffer& view, int flags) {
  const auto wants = [&](int request) { return (flags & request) == request; };
  if (!wants(PyBUF_STRIDES) || wants(PyBUF_C_CONTIGUOUS)) return PyBuffer_IsContiguous(&view, 'C');
  if (wants(PyBUF_F_CONTIGUOUS)) return PyBuffer_IsContiguous(&view, 'F');
  return !wants(PyBUF_ANY_CONTIGUOUS) || PyBuffer_IsContiguous(&view, 'A');
}

}  // namespace

Tensor from_buffer(PyObject* exporter) {
  Reference owner = own(PyMemoryView_FromObject(exporter));
  const Py_buffer& view = *PyMemoryView_GET_BUFFER(owner.get());
  const auto dtype = dtype_of_buffer(view);
  TENSEL_CHECK_TYPE(dtype, "tensel has no dtype for the elements of this ", type_name(exporter),
                    " (format '", std::string_view(view.format), "')");
  DimVector sizes;
  for (int d = 0; d < view.ndim; ++d) sizes.push_back(view.shape[d]);
  const auto strides = element_strides(view);
  if (!strides || view.len == 0 || has_foreign_order(view)) return copy_of(view, sizes, *dtype);

  Tensor tensor = without_storage(sizes, *strides, *dtype, kCPU);
  const Storage storage(view.buf, tensor.impl().extent(), *dtype, kCPU,
                        {release_owner, owner.get()});
  [[maybe_unused]] const PyObject* now_the_storages = owner.release();
  if (view.readonly != 0) storage.impl().mark_read_only();
  tensor.impl().share_storage(storage.impl());
  return tensor;
}

std::optional<Scalar> read_scalar_buffer(PyObject* object) {
  if (PyObject_CheckBuffer(object) == 0) return std::nullopt;
  const Reference owner(PyMemoryView_FromObject(object));
  if (!owner) {
    PyErr_Clear();
    return std::nullopt;
  }
  const Py_buffer& view = *PyMemoryView_GET_BUFFER(owner.get());
  const auto dtype = dtype_of_buffer(view);
  if (view.ndim != 0 || !dtype) return std::nullopt;
  return copy_of(view, {}, *dtype).item();
}

int export_buffer(PyObject* self, Py_buffer* view, int flags) {
  *view = {};
  return guarded([&] {
    auto held = std::make_unique<Export>();
    const Tensor tensor = held->snapshots.take(unwrap(self));
    const char* format = format_of(tensor.dtype());
    view->readonly = tensor.impl().storage().is_read_only() ? 1 : 0;
    check_export(tensor.is_cpu(), "the tensor is on a GPU; call cpu() first");
    check_export(format != nullptr, "a buffer cannot hold bfloat16; call float() first");
    check_export(view->readonly == 0 || (flags & PyBUF_WRITABLE) == 0,
                 "the tensor's memory is read-only");
    for (int64_t d = 0; d < tensor.dim(); ++d) {
      held->sizes.push_back(tensor.size(d));
      held->strides.push_back(checked_mul(tensor.stride(d), tensor.element_size()));
    }
    view->buf = tensor.data_ptr();
    view->len = static_cast<Py_ssize_t>(tensor.nbytes());
    view->itemsize = tensor.element_size();
    view->ndim = static_cast<int>(tensor.dim());
    view->shape = held->sizes.data();
    view->strides = held->strides.data();
    check_export(has_requested_layout(*view, flags), "the tensor is not contiguous");
    if ((flags & PyBUF_FORMAT) != 0) view->format = const_cast<char*>(format);
    if ((flags & PyBUF_STRIDES) != PyBUF_STRIDES) view->strides = nullptr;
    if ((flags & PyBUF_ND) == 0) {
      view->ndim = 1;
      view->shape = nullptr;
    }
    // The collector cannot see through an array, so one kept as an attribute must not hold `self`.
    view->obj = Py_TYPE(self) == tensor_type ? Py_NewRef(self) : wrap(tensor);
    view->internal = held.release();
    return 0;
  });
}

void release_buffer(PyObject* /*self*/, Py_buffer* view) {
  delete static_cast<Export*>(view->internal);
}

}  // namespace tensel::python
