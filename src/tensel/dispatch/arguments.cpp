#include "tensel/dispatch/arguments.h"

namespace tensel::dispatch {

void refuse_mixed_devices(Device a, Device b) {
  TENSEL_FAIL("the tensors must be on one device, but are on ", a, " and ", b);
}

void refuse_device(Device device) {
  TENSEL_FAIL_AS(NotImplementedError, "there is no kernel for ", device,
                 " tensors; move them with cpu() first");
}

}  // namespace tensel::dispatch
