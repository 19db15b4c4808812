#include "tensel/ops/kernels/sorting.h"

#include "tensel/cuda/key_sort.cuh"
#include "tensel/cuda/packets.cuh"
#include "tensel/cuda/staging.cuh"

namespace tensel::cuda {
namespace {

template <class T>
using KeyOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

/// Unsigned keys, as wide as T, that order as the elements do. Both zeros have one key, and every
/// NaN has the largest.
template <class T>
struct MakeKeys {
  using Key = KeyOf<T>;
  static constexpr Key kAll = ~Key{0} >> (8 * (sizeof(Key) - sizeof(T)));

  __device__ void operator()(int64_t i) const {
    [[maybe_unused]] constexpr Key kSign = kAll / 2 + 1;
    const T value = elements[i];
    Key key = 0;
    memcpy(&key, &value, sizeof(T));
    if constexpr (!std::is_integral_v<T>) {
      const auto number = device_cast<MathType<T>>(value);
      key = number != number ? kAll : number == 0 ? kSign : key ^ (number < 0 ? kAll : kSign);
    } else if constexpr (std::is_signed_v<T>) {
      key ^= kSign;
    }
    keys[i] = descending ? key ^ kAll : key;
  }

  Key* keys;
  const T* elements;
  bool descending;
};

/// A key gives back its element without a random read, unless it is a zero's or a NaN's.
template <class T>
struct TakeFirst {
  using Key = KeyOf<T>;
  static constexpr Key kAll = MakeKeys<T>::kAll;

  __device__ void operator()(int64_t i) const {
    constexpr Key kSign = kAll / 2 + 1;
    const int64_t row = i / kept;
    const int64_t slot = i + row * (ranked_length - kept);
    Key key = descending ? ranked.keys[slot] ^ kAll : ranked.keys[slot];
    indices[i] = ranked.positions[slot];
    if (!std::is_integral_v<T> && (key == kAll || key == kSign)) {
      values[i] = elements[row * length + ranked.positions[slot]];
      return;
    }
    if (!std::is_unsigned_v<T>) key ^= std::is_integral_v<T> || key > kSign ? kSign : kAll;
    T value;
    memcpy(&value, &key, sizeof(T));
    values[i] = value;
  }

  T* values;
  int64_t* indices;
  const T* elements;
  Ranked<Key> ranked;
  int64_t length, ranked_length, kept;
  bool descending;
};

TensorBase with_dim_last(const TensorBase& tensor, int64_t dim) {
  TensorBase view = alias_of(tensor);
  view.impl().erase_dim(dim);
  view.impl().insert_dim(view.dim(), tensor.size(dim), tensor.stride(dim));
  view.impl().refresh();
  return view;
}

}  // namespace

/// Also serves topk, as the results may be shorter along `dim` than `self`.
void sort(const TensorBase& values_out, const TensorBase& indices_out, const TensorBase& self,
          int64_t dim, bool descending) {
  const Device device = self.device();
  const TensorBase input = packed(with_dim_last(self, dim));
  const int64_t length = self.size(dim);
  const int64_t kept = values_out.size(dim);
  const DeviceScratch<uint32_t> positions(input.numel(), device);
  visit_dtypes<kAllDtypes.bits>(self.dtype(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    const DeviceScratch<KeyOf<T>> keys(input.numel(), device);
    const DeviceScratch<KeyOf<T>> sorted(input.numel(), device);
    const Ranked<KeyOf<T>> ranked = {sorted.data(), positions.data()};
    for_each_index(input.numel(), device,
                   MakeKeys<T>{keys.data(), input.data_ptr<T>(), descending});
    const int64_t ranked_length =
        rank_rows(ranked, keys.data(), input.numel() / length, length, kept, 8 * sizeof(T), device);
    write_packed(with_dim_last(values_out, dim), [&](const TensorBase& values) {
      write_packed(with_dim_last(indices_out, dim), [&](const TensorBase& indices) {
        for_each_index(
            values.numel(), device,
            TakeFirst<T>{values.data_ptr<T>(), indices.data_ptr<int64_t>(), input.data_ptr<T>(),
                         ranked, length, ranked_length, kept, descending});
      });
    });
  });
}

void topk(const TensorBase& values_out, const TensorBase& indices_out, const TensorBase& self,
          int64_t /*k*/, int64_t dim, bool largest, bool /*sorted*/) {
  cuda::sort(values_out, indices_out, self, dim, largest);
}

}  // namespace tensel::cuda
