#include "tests/fuzz/operators/tensors.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "tests/fuzz/operators/draw.h"
#include "tests/fuzz/operators/memory.h"

namespace tensel::fuzz {
namespace {

using Sizes = std::vector<int64_t>;

Scalar element(const Sketch& sketch, int64_t position, Dice& dice) {
  const bool is_real = is_floating(sketch.dtype);
  const int64_t width = sketch.sizes.empty() ? 1 : sketch.sizes.back();
  switch (sketch.fill) {
    case Fill::Zeros: return 0;
    case Fill::Ones: return 1;
    case Fill::Small: return dice.below(2);
    case Fill::Fractions:
      return is_real ? Scalar(static_cast<double>(dice.below(997) + 1) / 999) : dice.below(width);
    case Fill::Rising: return position % width;
    case Fill::Diagonal: return position % width == position / width % width ? 2 : 0;
    case Fill::Extreme:
      if (dice.percent(70)) break;
      return is_real ? Scalar(extreme_real(dice)) : extreme_integer(dice);
    case Fill::Signed: break;
  }
  return is_real ? Scalar(static_cast<double>(dice.below(601) - 300) / 100) : dice.below(7) - 3;
}

/// Long ones repeat, after a prime number of elements, to be quick to make.
Tensor contiguous_values(const Sketch& sketch, IntList sizes, Dice& dice) {
  Tensor values = empty(sizes, sketch.dtype);
  auto* data = static_cast<char*>(values.data_ptr());
  const int64_t width = values.element_size();
  const int64_t period = std::min<int64_t>(values.numel(), 4099);
  for (int64_t i = 0; i < period; ++i) {
    element(sketch, i, dice).store(data + i * width, sketch.dtype);
  }
  // A view of other memory may hold any byte where a bool is expected.
  if (sketch.dtype == kBool && sketch.fill == Fill::Extreme) {
    for (int64_t i = 0; i < period; ++i) data[i] *= dice.pick<uint8_t>({1, 2, 128, 255});
  }
  for (int64_t i = period; i < values.numel(); i += period) {
    std::memcpy(data + i * width, data, std::min(period, values.numel() - i) * width);
  }
  return values;
}

struct Layout {
  Sizes stored_sizes;  ///< 1 where the stride is 0.
  Sizes strides;
  int64_t extent = 1;
};

Layout draw_layout(const Sizes& sizes, Dice& dice) {
  const int64_t rank = std::ssize(sizes);
  const bool is_plain = dice.percent(40);
  Sizes order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  if (!is_plain && rank > 2 && dice.percent(30)) {
    std::rotate(order.begin(), order.end() - 2, order.end() - 1);  // Channels last.
  } else if (!is_plain && rank > 1) {
    for (int64_t swaps = dice.below(3); swaps > 0; --swaps) {
      int64_t& first = dice.one_of(order);
      std::swap(first, dice.one_of(order));
    }
  }
  Layout layout = {sizes, Sizes(rank)};
  const int gaps = is_plain ? 0 : dice.pick<int>({0, 0, 30});
  int64_t stride = 1;
  for (const int64_t d : order) {
    const bool is_vast = sizes[d] > kMostStoredElements / stride * 4;
    if (sizes[d] <= 1) {
      layout.strides[d] = is_plain ? stride : dice.pick({stride, stride, 0, 1, INT64_MAX});
    } else if (is_vast || (!is_plain && dice.percent(6))) {
      layout.stored_sizes[d] = 1;
    } else {
      if (dice.percent(gaps)) stride += dice.pick({1, stride});
      layout.strides[d] = stride;
      layout.extent += (sizes[d] - 1) * stride;
      stride *= sizes[d];
    }
  }
  if (std::count(sizes.begin(), sizes.end(), 0) > 0) layout.extent = 0;
  return layout;
}

Storage draw_storage(int64_t bytes, Dice& dice) {
  const int64_t choice = dice.below(100);
  Storage storage = make_storage(bytes, choice < 70   ? Placement::Owned
                                        : choice < 94 ? Placement::BeforeGuardPage
                                                      : Placement::AfterGuardPage);
  // NaN, for a kernel that reads between the elements.
  if (bytes > 0) std::memset(storage.data(), 0xff, bytes);
  return storage;
}

Tensor view_in(const Storage& storage, ScalarType dtype, int64_t offset, IntList sizes,
               IntList strides) {
  return view_of(storage.impl(), dtype, offset, sizes, strides);
}

/// In `shared` if there is such a storage and it has room.
Tensor make_tensor(const Sketch& sketch, const std::optional<Storage>& shared, Dice& dice) {
  checked_numel(sketch.sizes);
  Layout layout = draw_layout(sketch.sizes, dice);
  int64_t offset = dice.pick({0, 0, 0, 1, 1, 3});
  const int64_t bytes = (offset + layout.extent) * element_size(sketch.dtype);
  const bool shares = shared && bytes <= shared->size();
  const Storage storage = shares ? *shared : draw_storage(bytes, dice);
  if (layout.extent == 0 && dice.percent(10)) offset = INT64_MAX;
  if (layout.extent > 0) {
    const Tensor values = contiguous_values(sketch, layout.stored_sizes, dice);
    const ScalarType bits = sketch.dtype == kBool ? kByte : sketch.dtype;
    view_in(storage, bits, offset, layout.stored_sizes, layout.strides).copy_(values.view(bits));
  }
  if (!layout.strides.empty() && dice.percent(3)) {  // Windows that overlap, as unfold makes them.
    int64_t& stride = dice.one_of(layout.strides);
    stride = std::min(stride, dice.pick({1, 2, 3}));
  }
  if (!shares && dice.percent(2)) storage.impl().mark_read_only();
  return view_in(storage, sketch.dtype, offset, sketch.sizes, layout.strides);
}

/// Four integers and a tensor stand for each item of a subscript or a list of indices.
void list_tensors(Value& value) {
  value.optional_tensors.clear();
  value.subscript.clear();
  if (value.integers.size() != 4 * value.tensors.size()) return;
  for (size_t i = 0; i < value.tensors.size(); ++i) {
    const int64_t* parts = &value.integers[4 * i];
    const indexing::TensorIndex items[] = {value.tensors[i],
                                           parts[1],
                                           indexing::Slice(parts[1], parts[2], parts[3]),
                                           indexing::Slice(parts[1]),
                                           indexing::None,
                                           indexing::Ellipsis,
                                           parts[1] > 0,
                                           value.tensors[i]};
    value.subscript.push_back(items[parts[0] & 7]);
    value.optional_tensors.push_back(parts[0] == 2 ? std::nullopt
                                                   : std::optional(value.tensors[i]));
  }
}

}  // namespace

void make_tensors(Arguments& arguments, const std::vector<Tensor>& earlier, int earlier_percent,
                  Dice& dice) {
  std::optional<Storage> shared;
  if (const double largest = largest_tensor(arguments);
      largest <= kMostStoredElements && dice.percent(25)) {
    shared = draw_storage(8 * (static_cast<int64_t>(std::abs(largest)) + 4), dice);
  }
  std::vector<Tensor> made;
  for (Value& value : arguments) {
    value.tensors.clear();
    for (const Sketch& sketch : value.sketches) {
      const auto same = std::find_if(made.begin(), made.end(), [&](const Tensor& tensor) {
        return tensor.dtype() == sketch.dtype && tensor.sizes() == IntList(sketch.sizes);
      });
      Tensor tensor;
      if (!earlier.empty() && dice.percent(earlier_percent)) {
        tensor = dice.one_of(earlier);
      } else if (same != made.end() && dice.percent(8)) {
        tensor = *same;
      } else if (dice.below(200) > 0) {
        try {
          tensor = make_tensor(sketch, dice.percent(80) ? shared : std::nullopt, dice);
        } catch (const Error&) {  // No tensor has such sizes, so this one stays undefined.
        }
      }
      if (tensor.defined()) made.push_back(tensor);
      value.tensors.push_back(tensor);
    }
    if (value.absent) value.tensors.resize(1);
    list_tensors(value);
  }
}

Tensor separate_twin(const Tensor& tensor) {
  const StorageImpl& original = tensor.impl().storage();
  const bool is_aligned = reinterpret_cast<uintptr_t>(original.data()) % sizeof(double) == 0;
  Placement placement = is_aligned ? Placement::AfterGuardPage : Placement::BeforeGuardPage;
  if (original.resizable()) placement = Placement::Owned;
  const Storage storage = make_storage(original.nbytes(), placement);
  std::copy_n(original.data(), original.nbytes(), static_cast<char*>(storage.data()));
  if (original.is_read_only()) storage.impl().mark_read_only();
  auto* twin = new TensorImpl(tensor.impl(), tensor.dtype(), kCPU);
  twin->share_storage(storage.impl());
  return TensorBase(twin);
}

Tensor contiguous_twin(const Tensor& tensor) {
  const Tensor values = tensor.dtype() == kBool ? tensor.view(kByte).ne(0) : tensor;
  return values.clone(MemoryFormat::Contiguous);
}

Arguments with_twins(Arguments arguments, Tensor (*twin)(const Tensor&)) {
  for (Value& value : arguments) {
    for (Tensor& tensor : value.tensors) {
      if (tensor.defined()) tensor = twin(tensor);
    }
    list_tensors(value);
  }
  return arguments;
}

}  // namespace tensel::fuzz
