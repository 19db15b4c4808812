#include "tensel/cuda/key_sort.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>

namespace tensel::cuda {
namespace {

constexpr int kTileShift = 11;
constexpr int kTile = 1 << kTileShift;

/// Each row is cut into `pieces` of up to 2^shift keys, of which the first `kept` are written.
struct Pieces {
  int64_t count, per_row, row_length;
  int shift, kept;
};

/// A bitonic network over each piece. A key's place breaks ties, so padding comes last.
template <class Key>
__global__ void __launch_bounds__(kBlockThreads)
    rank_pieces(Ranked<Key> to, Ranked<Key> source, Pieces pieces) {
  __shared__ Key held[kTile];
  __shared__ uint16_t from[kTile];
  const int shift = pieces.shift;
  const int padded = 1 << shift;
  const int64_t first_piece = int64_t{blockIdx.x} << (kTileShift - shift);
  const int count = static_cast<int>(min(int64_t{kTile}, (pieces.count - first_piece) << shift));
  // A row of several pieces has one to a block.
  const int64_t first_row = first_piece / pieces.per_row;
  const int64_t start = (first_piece - first_row * pieces.per_row) << shift;
  const auto element = [&](int i, int place) {
    return (first_row + (i >> shift)) * pieces.row_length + start + place;
  };
  for (int i = threadIdx.x; i < count; i += kBlockThreads) {
    from[i] = static_cast<uint16_t>(i & (padded - 1));
    held[i] = start + from[i] < pieces.row_length ? source.keys[element(i, from[i])] : ~Key{0};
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
    if ((i & (padded - 1)) >= pieces.kept) continue;
    const int64_t slot = (first_piece + (i >> shift)) * pieces.kept + (i & (padded - 1));
    const bool is_carried = source.positions && start + from[i] < pieces.row_length;
    to.keys[slot] = held[i];
    to.positions[slot] =
        is_carried ? source.positions[element(i, from[i])] : static_cast<uint32_t>(start + from[i]);
  }
}

/// A tournament: each round keeps the first few of each piece.
template <class Key>
void rank_in_rounds(Ranked<Key> to, Ranked<Key> from, int64_t rows, int64_t length, int kept,
                    Device device) {
  const int64_t per_row = ceil_div(length, kTile);
  const Pieces pieces = {rows * per_row, per_row, length, std::min(shift_for(length), kTileShift),
                         kept};
  const int64_t winners = per_row == 1 ? 0 : pieces.count * kept;
  const DeviceScratch<Key> keys(winners, device);
  const DeviceScratch<uint32_t> positions(winners, device);
  const Ranked<Key> next = per_row == 1 ? to : Ranked<Key>{keys.data(), positions.data()};
  launch(rank_pieces<Key>, blocks_for(pieces.count, kTile >> pieces.shift), device, next, from,
         pieces);
  if (per_row > 1) rank_in_rounds(to, next, rows, per_row * kept, kept, device);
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
int64_t rank_rows(Ranked<Key> ranked, Key* keys, int64_t rows, int64_t length, int64_t kept,
                  int bits, Device device) {
  TENSEL_CHECK(length <= INT32_MAX, "a GPU sorts at most ", INT32_MAX, " elements to a line, not ",
               length);
  if (length <= kTile || kept <= kTile / 4) {
    rank_in_rounds(ranked, {keys, nullptr}, rows, length, static_cast<int>(kept), device);
    return kept;
  }
  // The segmented sort gives each row one block, which is too few for a few very long rows.
  const int64_t batch = rows * 8192 < length ? 1 : std::min(rows, INT32_MAX / length);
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
        return cub::DeviceRadixSort::SortPairs(
            memory, bytes, keys + row * length, ranked.keys + row * length, positions.data(),
            ranked.positions + row * length, items, 0, bits, stream);
      }
      return cub::DeviceSegmentedRadixSort::SortPairs(
          memory, bytes, keys + row * length, ranked.keys + row * length, positions.data(),
          ranked.positions + row * length, items, count, starts, starts + 1, 0, bits, stream);
    });
  }
  return length;
}

template int64_t rank_rows(Ranked<uint32_t>, uint32_t*, int64_t, int64_t, int64_t, int, Device);
template int64_t rank_rows(Ranked<uint64_t>, uint64_t*, int64_t, int64_t, int64_t, int, Device);

}  // namespace tensel::cuda
