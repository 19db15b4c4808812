// Tensor's hand-written questions about itself.
#include "tensel/ops/tensor.h"
#include "tensel/shape/memory_format.h"

namespace tensel {

MemoryFormat Tensor::suggest_memory_format() const {
  if (!prefers_channels_last(impl())) return MemoryFormat::Contiguous;
  return dim() == 4 ? MemoryFormat::ChannelsLast : MemoryFormat::ChannelsLast3d;
}

}  // namespace tensel
