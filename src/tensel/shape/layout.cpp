#include "tensel/ops/kernels/layout.h"

namespace tensel::shape {

void same_geometry(TensorImpl& /*view*/) {}

void moved_geometry(TensorImpl& view, IntList source, IntList destination) {
  const Geometry before(view);
  const int64_t rank = before.dim();
  const DimSet moved = wrap_dims(source, rank);
  const DimSet taken = wrap_dims(destination, rank);
  if (rank == 0) return;
  const auto place = [&](int64_t from, int64_t to) {
    view.set_dim(to, before.size(from), before.stride(from));
  };
  for (size_t i = 0; i < source.size(); ++i) {
    place(wrap_dim(source[i], rank), wrap_dim(destination[i], rank));
  }
  for (int64_t from = 0, to = 0; from < rank; ++from) {
    if (moved.contains(from)) continue;
    while (taken.contains(to)) ++to;
    place(from, to++);
  }
}

}  // namespace tensel::shape
