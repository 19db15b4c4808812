#include "tensel/cuda/key_sort.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>

namespace tensel::cuda {
namespace {

constexpr int kTileShift = 11;
constexpr int kTile = 1 << kTileShift;

/// A bitonic network over rows padded to 2^shift keys. A key's position breaks ties.
template <class Key>
__global__ void __launch_bounds__(kBlockThreads)
    order_short_rows(uint32_t* order, const Key* keys, int64_t rows, int length, int shift) {
  __shared__ Key held[kTile];
  __shared__ uint16_t from[kTile];
  const int64_t first_row = int64_t{blockIdx.x} << (kTileShift - shift);
  const int padded = 1 << shift;
  const int count = static_cast<int>(min(int64_t{kTile}, (rows - first_row) << shift));
  const auto element = [&](int i) {
    return (first_row + (i >> shift)) * length + (i & (padded - 1));
  };
  for (int i = threadIdx.x; i < count; i += kBlockThreads) {
    from[i] = static_cast<uint16_t>(i & (padded - 1));
    held[i] = from[i] < length ? keys[element(i)] : ~Key{0};
  }
  for (int run = 2; run <= padded; run *= 2) {
    for (int distance = run / 2; distance > 0; distance /= 2) {
      __syncthreads();
      for (int pair = threadIdx.x; pair < count / 2; pair += kBlockThreads) {
        const int a = 2 * pair - (pair & (distance - 1));
        const int b = distance == run / 2 ? a ^ (run - 1) : a + distance;
        const Key key_a = held[a], key_b = held[b];
        const uint16_t from_a = from[a], from_b = from[b];
        if (key_a < key_b || (key_a == key_b && from_a < from_b)) continue;
        held[a] = key_b, held[b] = key_a;
        from[a] = from_b, from[b] = from_a;
      }
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += kBlockThreads) {
    if ((i & (padded - 1)) < length) order[element(i)] = from[i];
  }
}

struct NumberPositions {
  __device__ void operator()(int64_t i) const { positions[i] = static_cast<uint32_t>(i % length); }
  uint32_t* positions;
  int64_t length;
};

struct RowStart {
  __host__ __device__ int operator()(int row) const { return row * length; }
  int length;
};

}  // namespace

template <class Key>
void order_rows(uint32_t* order, Key* keys, int64_t rows, int64_t length, int bits, Device device) {
  TENSEL_CHECK(length <= INT32_MAX, "a GPU sorts at most ", INT32_MAX, " elements to a line, not ",
               length);
  if (length <= kTile) {
    const int shift = shift_for(length);
    return launch(order_short_rows<Key>, blocks_for(rows, kTile >> shift), device, order,
                  static_cast<const Key*>(keys), rows, static_cast<int>(length), shift);
  }
  // The segmented sort gives each row one block, which is too few for a few very long rows.
  const int64_t batch = rows * 8192 < length ? 1 : std::min(rows, INT32_MAX / length);
  const DeviceScratch<Key> sorted(batch * length, device);
  const DeviceScratch<uint32_t> positions(batch * length, device);
  for_each_index(batch * length, device, NumberPositions{positions.data(), length});
  const auto starts = thrust::make_transform_iterator(thrust::counting_iterator<int>(0),
                                                      RowStart{static_cast<int>(length)});
  const Stream stream = current_stream(device);
  for (int64_t row = 0; row < rows; row += batch) {
    const auto count = static_cast<int>(std::min(batch, rows - row));
    const auto items = static_cast<int>(count * length);
    run_cub(device, [&](void* memory, size_t& bytes) {
      if (count == 1) {
        return cub::DeviceRadixSort::SortPairs(memory, bytes, keys + row * length, sorted.data(),
                                               positions.data(), order + row * length, items, 0,
                                               bits, stream);
      }
      return cub::DeviceSegmentedRadixSort::SortPairs(
          memory, bytes, keys + row * length, sorted.data(), positions.data(), order + row * length,
          items, count, starts, starts + 1, 0, bits, stream);
    });
  }
}

template void order_rows(uint32_t*, uint32_t*, int64_t, int64_t, int, Device);
template void order_rows(uint32_t*, uint64_t*, int64_t, int64_t, int, Device);

}  // namespace tensel::cuda
