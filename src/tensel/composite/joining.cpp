#include "tensel/ops/composite/joining.h"

#include <algorithm>

#include "tensel/composite/windows.h"
#include "tensel/dispatch/results.h"

namespace tensel::composite {
namespace {

/// What the inputs of a join decide together.
struct Inputs {
  explicit Inputs(TensorList tensors)
      : tensors(tensors),
        device(dispatch::list_device(dispatch::as_bases(tensors))),
        dtype(tensors[0].dtype()) {
    for (const Tensor& tensor : tensors) {
      same_dtype &= tensor.dtype() == dtype;
      contiguous &= tensor.is_contiguous();
      dtype = promote_types(dtype, tensor.dtype());
    }
  }

  /// `*hint` if the result can be written straight there, or else a new tensor.
  Tensor make_result(IntList sizes, MemoryFormat format, const TensorBase* hint) const {
    const auto overlaps = [=](const Tensor& tensor) {
      return may_overlap(tensor.impl(), hint->impl());
    };
    if (hint == nullptr || std::ranges::any_of(tensors, overlaps)) {
      return allocate_in(format, sizes, dtype, device);
    }
    return dispatch::make_result({sizes, dtype, packed_strides(sizes, format)}, device, hint);
  }

  TensorList tensors;
  Device device;
  ScalarType dtype;
  bool same_dtype = true;
  bool contiguous = true;
};

/// A tensor of size [0] joins with anything.
bool is_skipped(const Tensor& tensor) { return tensor.dim() == 1 && tensor.numel() == 0; }

MemoryFormat common_format(TensorList tensors) {
  const MemoryFormat format = suggested_format(tensors[0]);
  if (format == MemoryFormat::Contiguous) return format;
  for (const Tensor& tensor : tensors) {
    if (suggested_format(tensor) != format) return MemoryFormat::Contiguous;
  }
  return format;
}

/// The elements that lie outside `dim` in the memory of a packed tensor.
int64_t rows_outside(IntList sizes, int64_t dim, MemoryFormat format) {
  const int64_t before = product(sizes.slice(0, dim));
  if (format == MemoryFormat::Contiguous || dim == 0) return before;
  return dim == 1 ? before * product(sizes.slice(2)) : before / sizes[1];
}

/// The distance between a tensor's rows, which span the dimensions from `dim` on. -1 unless each is
/// contiguous and they are evenly spaced.
int64_t row_stride(const Tensor& tensor, int64_t dim) {
  if (tensor.numel() == 0) return 0;
  const TensorImpl& impl = tensor.impl();
  int64_t stride = -1;
  int64_t expected = 1;
  for (int64_t d = impl.dim() - 1; d >= 0; --d) {
    if (impl.size(d) == 1) continue;
    if (d < dim && stride < 0) expected = stride = impl.stride(d);
    if (impl.stride(d) != expected) return -1;
    expected *= impl.size(d);
  }
  return std::max<int64_t>(stride, 0);
}

/// Fills a contiguous `result` in one pass, if the tensors' layouts allow it.
bool try_join_spaced_rows(const Tensor& result, TensorList tensors, int64_t dim) {
  const Scratch<int64_t> strides(tensors.ssize());
  for (int64_t k = 0; k < tensors.ssize(); ++k) {
    strides[k] = row_stride(tensors[k], dim);
    if (strides[k] < 0) return false;
  }
  internal::join_rows_(result, tensors, product(result.sizes().slice(0, dim)),
                       IntList(strides.data(), tensors.size()));
  return true;
}

DimVector cat_sizes(TensorList tensors, const Tensor& model, int64_t dim) {
  DimVector sizes(model.sizes());
  sizes[dim] = 0;
  for (const Tensor& tensor : tensors) {
    if (is_skipped(tensor)) continue;
    const IntList own = tensor.sizes();
    bool matches = own.size() == sizes.size();
    for (int64_t d = 0; matches && d < sizes.ssize(); ++d) matches = d == dim || own[d] == sizes[d];
    TENSEL_CHECK(matches, "sizes must match except at dimension ", dim, ", but tensor ",
                 &model - tensors.begin(), " has ", model.sizes(), " and tensor ",
                 &tensor - tensors.begin(), " has ", own);
    sizes[dim] = checked_add(sizes[dim], own[dim]);
  }
  return sizes;
}

/// Joins the tensors as `reshaped` gives them, unless all have at least `rank` dimensions.
Tensor cat_at_least(TensorList tensors, int64_t dim, int64_t rank,
                    Tensor (*reshaped)(const Tensor&)) {
  if (std::ranges::all_of(tensors, [=](const Tensor& tensor) { return tensor.dim() >= rank; })) {
    return composite::cat(tensors, dim);
  }
  std::vector<Tensor> views(tensors.size());
  std::ranges::transform(tensors, views.begin(), reshaped);
  return composite::cat(views, dim);
}

}  // namespace

Tensor cat(TensorList tensors, int64_t dim, const TensorBase* hint) {
  const Inputs inputs(tensors);
  const Tensor* model = nullptr;
  for (const Tensor& tensor : tensors) {
    TENSEL_CHECK(tensor.dim() > 0, "tensor ", &tensor - tensors.begin(),
                 " is 0-dim, and has no dimension to join along");
    if (model == nullptr && !is_skipped(tensor)) model = &tensor;
  }
  if (model == nullptr) return allocate({0}, inputs.dtype, inputs.device);
  dim = wrap_dim(dim, model->dim());

  const MemoryFormat format = common_format(tensors);
  Tensor result = inputs.make_result(cat_sizes(tensors, *model, dim), format, hint);
  bool packed = inputs.contiguous;
  if (format != MemoryFormat::Contiguous) {
    packed = true;
    for (const Tensor& tensor : tensors) packed &= tensor.is_contiguous(format);
  }
  if (packed && inputs.same_dtype) {
    internal::join_rows_(result, tensors, rows_outside(result.sizes(), dim, format));
    return result;
  }
  if (format == MemoryFormat::Contiguous && inputs.same_dtype &&
      try_join_spaced_rows(result, tensors, dim)) {
    return result;
  }
  int64_t start = 0;
  for (const Tensor& tensor : tensors) {
    if (is_skipped(tensor)) continue;
    dispatch::copy(window(result, dim, start, tensor.size(dim)), tensor);
    start += tensor.size(dim);
  }
  return result;
}

Tensor stack(TensorList tensors, int64_t dim, const TensorBase* hint) {
  TENSEL_CHECK(!tensors.empty(), "expected at least one tensor");
  const Inputs inputs(tensors);
  DimVector sizes(tensors[0].sizes());
  for (const Tensor& tensor : tensors) {
    TENSEL_CHECK(tensor.sizes() == sizes, "sizes must be equal, but tensor 0 has ", IntList(sizes),
                 " and tensor ", &tensor - tensors.begin(), " has ", tensor.sizes());
  }
  sizes.insert_at(dim, tensors.ssize());
  if (!inputs.contiguous || !inputs.same_dtype) {
    // As in PyTorch, the result is then laid out as that cat's is.
    if (dim < tensors[0].dim() && hint == nullptr) return composite::cat(tensors, dim).view(sizes);
    std::vector<Tensor> slices;
    slices.reserve(tensors.size());
    for (const Tensor& tensor : tensors) slices.push_back(tensor.unsqueeze(dim));
    return composite::cat(slices, dim, hint);
  }
  Tensor result = inputs.make_result(sizes, MemoryFormat::Contiguous, hint);
  internal::join_rows_(result, tensors, rows_outside(sizes, dim, MemoryFormat::Contiguous));
  return result;
}

Tensor hstack(TensorList tensors) {
  const Tensor* model = std::ranges::find_if_not(tensors, is_skipped);
  const bool has_columns = model != tensors.end() && model->dim() > 1;
  return cat_at_least(tensors, has_columns ? 1 : 0, 1, tensel::atleast_1d);
}

Tensor vstack(TensorList tensors) { return cat_at_least(tensors, 0, 2, tensel::atleast_2d); }

Tensor dstack(TensorList tensors) { return cat_at_least(tensors, 2, 3, tensel::atleast_3d); }

Tensor column_stack(TensorList tensors) {
  return cat_at_least(tensors, 1, 2, [](const Tensor& tensor) {
    return tensor.dim() < 2 ? tensor.view({tensor.numel(), 1}) : tensor;
  });
}

Tensor cartesian_prod(TensorList tensors) {
  for (const Tensor& tensor : tensors) {
    TENSEL_CHECK(tensor.dim() == 1, "expected vectors, not size ", tensor.sizes());
  }
  if (tensors.size() == 1) return tensors[0];
  return tensel::stack(tensel::meshgrid(tensors), -1).flatten(0, -2);
}

Tensor block_diag(TensorList tensors) {
  if (tensors.empty()) return tensel::empty({1, 0});
  const Inputs inputs(tensors);
  const auto rows_of = [](const Tensor& block) { return block.dim() == 2 ? block.size(0) : 1; };
  const auto columns_of = [](const Tensor& block) { return block.dim() > 0 ? block.size(-1) : 1; };
  int64_t rows = 0;
  int64_t columns = 0;
  for (const Tensor& block : tensors) {
    TENSEL_CHECK(block.dim() <= 2, "expected at most 2 dimensions, not size ", block.sizes());
    rows = checked_add(rows, rows_of(block));
    columns = checked_add(columns, columns_of(block));
  }
  Tensor result = tensel::zeros({rows, columns}, TensorOptions(inputs.dtype).device(inputs.device));
  int64_t row = 0;
  int64_t column = 0;
  for (const Tensor& block : tensors) {
    const Tensor band = window(result, 0, row, rows_of(block));
    dispatch::copy(window(band, 1, column, columns_of(block)), block);
    row += rows_of(block);
    column += columns_of(block);
  }
  return result;
}

}  // namespace tensel::composite
