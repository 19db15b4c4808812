#include "tensel/ops/composite/scattering.h"

#include "tensel/composite/advanced_index.h"

namespace tensel::composite {

void index_put_(const Tensor& self, OptionalTensorList indices, const Tensor& values,
                bool accumulate) {
  AdvancedIndex advanced;
  advanced.add_all(self, indices);
  advanced.write(self, values, accumulate);
}

}  // namespace tensel::composite
