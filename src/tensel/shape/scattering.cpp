#include "tensel/ops/kernels/scattering.h"

#include "tensel/shape/broadcast.h"
#include "tensel/shape/indexing.h"

namespace tensel::shape {
namespace {

void check_source(const TensorBase& self, const char* name, const TensorBase& source) {
  TENSEL_CHECK(source.dtype() == self.dtype(), name, " must have the dtype of self, ", self.dtype(),
               ", not ", source.dtype());
  TENSEL_CHECK(source.device() == self.device(), name, " must be on the device of self, ",
               self.device(), ", not ", source.device());
}

}  // namespace

void scatter_slices_shape(const TensorBase& self, IntList dims, ArrayRef<TensorBase> indices,
                          const TensorBase& values, int64_t /*combine*/, bool /*wraps*/) {
  check_source(self, "values", values);
  const IndexedShape shape(self.sizes(), dims, indices);
  checked_numel(shape.sizes);
  TENSEL_CHECK(broadcasts_to(values.sizes(), shape.sizes), "values of size ", values.sizes(),
               " cannot be broadcast to the indexed size ", IntList(shape.sizes));
}

void scatter_elements_shape(const TensorBase& self, int64_t dim, const TensorBase& index,
                            const TensorBase& src, int64_t /*combine*/, bool /*is_new*/) {
  check_source(self, "src", src);
  if (index.numel() == 0) return;
  check_index_fits(index.sizes(), "self", self.sizes(), dim);
  if (src.dim() > 0) check_index_fits(index.sizes(), "src", src.sizes(), -1);
}

}  // namespace tensel::shape
