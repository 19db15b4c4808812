#include "tensel/ops/kernels/indexing.h"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "tensel/cuda/indexed.cuh"
#include "tensel/cuda/key_sort.cuh"

namespace tensel::cuda {
namespace {

void run_gather(IndexPlan&& plan, Device device) {
  plan.arrange_for_gather();
  move_elements(plan, true, device);
}

struct CountTrue {
  __host__ __device__ int64_t operator()(uint8_t flag) const { return flag != 0; }
};

int64_t count_true(const TensorBase& mask) {
  if (mask.numel() == 0) return 0;
  const DeviceScratch<int64_t> count(1, mask.device());
  const auto ones =
      thrust::make_transform_iterator(static_cast<const uint8_t*>(mask.data_ptr()), CountTrue());
  run_cub(mask.device(), [&](void* memory, size_t& bytes) {
    return cub::DeviceReduce::Sum(memory, bytes, ones, count.data(), mask.numel(),
                                  current_stream(mask.device()));
  });
  return count.read(0);
}

void write_true_positions(int64_t* positions, const TensorBase& mask) {
  const DeviceScratch<int64_t> count(1, mask.device());
  run_cub(mask.device(), [&](void* memory, size_t& bytes) {
    return cub::DeviceSelect::Flagged(memory, bytes, thrust::counting_iterator<int64_t>(0),
                                      static_cast<const uint8_t*>(mask.data_ptr()), positions,
                                      count.data(), mask.numel(), current_stream(mask.device()));
  });
}

template <class T>
struct Take {
  __device__ void operator()(int64_t i) const { to[i] = from[positions[i]]; }
  T* to;
  const T* from;
  const int64_t* positions;
};

/// Spreads the positions in the last of `rank` columns over all of them, as coordinates.
struct SplitPositions {
  __device__ void operator()(int64_t i) const {
    int64_t rest = columns[(rank - 1) * count + i];
    for (int64_t d = rank - 1; d > 0; --d) {
      const int64_t quotient = rest / sizes[d];
      columns[d * count + i] = rest - quotient * sizes[d];
      rest = quotient;
    }
    columns[i] = rest;
  }
  int64_t* columns;
  int64_t count, rank;
  int64_t sizes[kMaxRank];
};

/// Finds the first of the rising `ends` that lies beyond each position.
struct FindRun {
  __device__ void operator()(int64_t i) const {
    int64_t low = 0;
    for (int64_t high = count - 1; low < high;) {
      const int64_t middle = low + (high - low) / 2;
      ends[middle] > i ? high = middle : low = middle + 1;
    }
    runs[i] = low;
  }
  int64_t* runs;
  const int64_t* ends;
  int64_t count;
};

}  // namespace

void gather_elements(const TensorBase& result, const TensorBase& self, int64_t dim,
                     const TensorBase& index, bool wraps) {
  if (result.numel() == 0) return;
  check_indices(self, dim, index, wraps, [&] {
    run_gather(IndexPlan(result.impl(), self.impl(), dim, index.impl(), wraps), self.device());
  });
}

void gather_slices(const TensorBase& result, const TensorBase& self, IntList dims,
                   ArrayRef<TensorBase> indices, bool subscript) {
  check_indices(self, dims, indices, subscript, [&] {
    if (result.numel() == 0) return;
    const IndexedShape shape(self.sizes(), dims, indices);
    run_gather(IndexPlan(result.impl(), self.impl(), dims, indices, shape, subscript),
               self.device());
  });
}

TensorBase compress(const TensorBase& self, const TensorBase& mask) {
  TensorBase result = tensel::allocate(count_true(mask), self.dtype(), self.device());
  if (result.numel() == 0) return result;
  const DeviceScratch<int64_t> positions(result.numel(), self.device());
  write_true_positions(positions.data(), mask);
  visit_width(self.element_size(), [&]<class T>() {
    for_each_index(result.numel(), self.device(),
                   Take<T>{static_cast<T*>(result.data_ptr()),
                           static_cast<const T*>(self.data_ptr()), positions.data()});
  });
  return result;
}

TensorBase true_coordinates(const TensorBase& mask) {
  const int64_t count = count_true(mask);
  const int64_t rank = mask.dim();
  TensorBase result = tensel::allocate({count, rank}, {1, count}, kLong, mask.device());
  if (result.numel() == 0) return result;
  SplitPositions split = {result.data_ptr<int64_t>(), count, rank, {}};
  std::copy_n(mask.sizes().begin(), rank, split.sizes);
  write_true_positions(split.columns + (rank - 1) * count, mask);
  if (rank > 1) for_each_index(count, mask.device(), split);
  return result;
}

TensorBase repeated_positions(const TensorBase& repeats) {
  const int64_t count = repeats.numel();
  const Device device = repeats.device();
  if (count == 0) return tensel::allocate({0}, kLong, device);
  if (const auto bad = find_outside(repeats, 0, INT64_MAX / count, [] {})) {
    TENSEL_CHECK(*bad >= 0, "repeats must not be negative, but one is ", *bad);
    TENSEL_FAIL("size overflows: ", *bad, " repeats");
  }
  const DeviceScratch<int64_t> ends(count, device);
  run_cub(device, [&](void* memory, size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(memory, bytes, repeats.const_data_ptr<int64_t>(),
                                         ends.data(), count, current_stream(device));
  });
  TensorBase result = tensel::allocate(ends.read(count - 1), kLong, device);
  for_each_index(result.numel(), device, FindRun{result.data_ptr<int64_t>(), ends.data(), count});
  return result;
}

}  // namespace tensel::cuda
