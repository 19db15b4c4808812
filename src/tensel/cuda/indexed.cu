#include "tensel/cuda/indexed.cuh"

#include "tensel/cuda/words.cuh"
#include "tensel/shape/repeats.h"

namespace tensel::cuda {
namespace {

constexpr int kMovesPerThread = 4;

/// Host memory that kernels write to, which spares a copy after the wait.
class Report {
 public:
  struct Contents {
    int64_t value;
    bool found;
  };

  Report() {
    check(cudaHostAlloc(&contents_, sizeof(Contents), cudaHostAllocPortable | cudaHostAllocMapped));
  }
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  ~Report() { cudaFreeHost(contents_); }

  static Contents* of_thread() {
    thread_local Report report;
    return report.contents_;
  }

 private:
  Contents* contents_ = nullptr;
};

struct FindOutside {
  __device__ void operator()(int64_t i) const {
    if (values[i] >= lowest && values[i] < end) return;
    report->value = values[i];
    report->found = true;
  }

  const int64_t* values;
  int64_t lowest, end;
  Report::Contents* report;
};

template <class Word, int Indices>
__global__ void __launch_bounds__(kBlockThreads)
    move_kernel(const __grid_constant__ IndexWalk walk, int64_t count, bool gathers) {
  const int64_t first = int64_t{blockIdx.x} * kMovesPerThread * kBlockThreads + threadIdx.x;
  IndexWalk::Elements elements[kMovesPerThread];
  Word words[kMovesPerThread];
#pragma unroll
  for (int j = 0; j < kMovesPerThread; ++j) {
    elements[j] = walk.locate<Indices>(min(first + j * kBlockThreads, count - 1));
  }
#pragma unroll
  for (int j = 0; j < kMovesPerThread; ++j) {
    const auto [dense, indexed] = elements[j];
    words[j] = *reinterpret_cast<const Word*>(gathers && indexed ? indexed : dense);
  }
#pragma unroll
  for (int j = 0; j < kMovesPerThread; ++j) {
    const auto [dense, indexed] = elements[j];
    if (indexed && first + j * kBlockThreads < count)
      *reinterpret_cast<Word*>(gathers ? dense : indexed) = words[j];
  }
}

}  // namespace

std::optional<int64_t> find_outside(const TensorBase& values, int64_t lowest, int64_t end,
                                    FunctionRef<void()> queue_next) {
  if (values.numel() == 0) {
    queue_next();
    return std::nullopt;
  }
  const TensorBase distinct = without_repeats(values);
  const TensorBase dense = distinct.is_non_overlapping_and_dense() ? distinct : packed(distinct);
  Report::Contents* report = Report::of_thread();
  report->found = false;
  for_each_index(dense.numel(), dense.device(),
                 FindOutside{dense.data_ptr<int64_t>(), lowest, end, report});
  const Event checked(current_stream(dense.device()));
  try {
    queue_next();
  } catch (...) {
    cudaEventSynchronize(checked.handle());  // Or the report could reach a later call.
    throw;
  }
  check(cudaEventSynchronize(checked.handle()));
  return report->found ? std::optional(report->value) : std::nullopt;
}

IndexWalk::IndexWalk(const IndexPlan& plan)
    : rank(static_cast<int>(plan.rank)), index_count(plan.index_count()) {
  TENSEL_CHECK(rank <= kRank && index_count <= kIndices, "indexing on a GPU takes at most ",
               kIndices, " index tensors and ", kRank, " dimensions that cannot be merged");
  std::copy_n(plan.sizes, rank, sizes);
  for (int k = 0; k < plan.operand_count; ++k) {
    data[k] = plan.data[k];
    for (int d = 0; d < rank; ++d) strides[d][k] = plan.strides[k][d];
  }
  for (int k = 0; k < index_count; ++k) {
    indexed_sizes[k] = plan.along[k].size;
    indexed_strides[k] = plan.along[k].stride;
  }
}

void move_elements(IndexPlan& plan, bool gathers, Device device) {
  const int64_t width = element_size(plan.dtypes[0]);
  auto bits = static_cast<uint64_t>(width);
  // Whole rows move in wider words.
  const bool whole_rows =
      plan.indices_are_constant(0) && plan.strides[0][0] == width && plan.strides[1][0] == width;
  if (whole_rows) {
    bits = static_cast<uint64_t>(plan.sizes[0] * width);
    for (int k = 0; k < IndexPlan::kFirstIndex; ++k) {
      bits |= reinterpret_cast<uintptr_t>(plan.data[k]);
      for (int64_t d = 1; d < plan.rank; ++d) bits |= plan.strides[k][d];
    }
    for (int k = 0; k < plan.index_count(); ++k) bits |= plan.along[k].stride;
  }
  visit_word(bits, [&]<class Word>() {
    if (whole_rows) {
      plan.sizes[0] = plan.sizes[0] * width / int64_t{sizeof(Word)};
      plan.strides[0][0] = plan.strides[1][0] = sizeof(Word);
    }
    const IndexWalk walk(plan);
    launch(walk.is_usual() ? move_kernel<Word, 1> : move_kernel<Word, IndexWalk::kIndices>,
           blocks_for(plan.numel(), kMovesPerThread * kBlockThreads), device, walk, plan.numel(),
           gathers);
  });
}

}  // namespace tensel::cuda
