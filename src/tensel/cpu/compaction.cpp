// Packs and unpacks what a mask picks. One pass counts each chunk's share, so that the chunks of
// the second know where to write.
#include <algorithm>
#include <bit>

#include "tensel/core/visit_dtype.h"
#include "tensel/ops/kernels/indexing.h"
#include "tensel/runtime/highway_targets.h"
#include "tensel/runtime/parallel.h"
#include "tensel/shape/indexing.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensel/cpu/compaction.cpp"
#include <hwy/foreach_target.h>

#include "tensel/math/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensel::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = math::HWY_NAMESPACE;

constexpr int64_t kGroup = 64;

/// One bit for each of the next kGroup bytes of a mask, of which `left` remain.
HWY_INLINE uint64_t group_bits(const uint8_t* mask, int64_t left) {
  constexpr int64_t kStep = lanes::kLanes<uint8_t>;
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (int64_t i = 0; i < kGroup; i += kStep) {
    if (i >= left) break;
    const auto bytes = left - i >= kStep ? lanes::load(mask + i)
                                         : lanes::load_partial<uint8_t>(mask + i, left - i, 0);
    uint64_t part = 0;
    hn::StoreMaskBits(lanes::Tag<uint8_t>(), hn::Ne(bytes, lanes::splat<uint8_t>(0)),
                      reinterpret_cast<uint8_t*>(&part));
    bits |= part << i;
  }
  return bits;
}

int64_t count_true(const uint8_t* mask, int64_t size) {
  int64_t count = 0;
  int64_t i = 0;
  for (; i + kGroup <= size; i += kGroup)
    count += __builtin_popcountll(group_bits(mask + i, kGroup));
  return count + __builtin_popcountll(group_bits(mask + i, size - i));
}

/// The elements that one byte shuffle packs.
template <class T>
constexpr int kPacked = sizeof(T) == 1 ? 8 : 16 / sizeof(T);

/// For each pattern of kPacked bits, the bytes that move the picked elements to the front.
template <class T>
struct PackingShuffles {
  constexpr PackingShuffles() {
    for (int bits = 0; bits < 1 << kPacked<T>; ++bits) {
      int filled = 0;
      for (size_t byte = 0; byte < kPacked<T> * sizeof(T); ++byte) {
        if ((bits >> (byte / sizeof(T)) & 1) != 0)
          bytes[bits][filled++] = static_cast<uint8_t>(byte);
      }
    }
  }
  alignas(16) uint8_t bytes[1 << kPacked<T>][kPacked<T> * sizeof(T)] = {};
};

template <class T>
constexpr PackingShuffles<T> kShuffles;

/// Writes `first` plus the position of each set bit. It may write as many as the group has.
HWY_INLINE void write_group_positions(int64_t* out, uint64_t bits, int64_t first) {
  const lanes::Tag<int64_t> d;
#pragma GCC unroll 8
  for (int i = 0; i < kGroup; i += 8, bits >>= 8) {
    const uint8_t* positions = kShuffles<uint8_t>.bytes[bits & 0xff];
    for (int64_t k = 0; k < 8; k += lanes::kLanes<int64_t>) {
      const auto bytes = hn::LoadU(hn::Rebind<uint8_t, decltype(d)>(), positions + k);
      const auto wide = hn::PromoteTo(d, hn::PromoteTo(hn::Rebind<int32_t, decltype(d)>(), bytes));
      lanes::store(hn::Add(wide, hn::Set(d, first + i)), out + k);
    }
    out += __builtin_popcountll(bits & 0xff);
  }
}

/// Writes `first` plus the position of each of the `count` true bytes.
void write_positions(int64_t* out, int64_t count, const uint8_t* mask, int64_t size,
                     int64_t first) {
  const int64_t* end = out + count;
  for (int64_t i = 0; i < size; i += kGroup) {
    uint64_t bits = group_bits(mask + i, size - i);
    const int picked = __builtin_popcountll(bits);
    if (end - out >= kGroup && picked > 3) {
      write_group_positions(out, bits, first + i);
      out += picked;
    } else {
      for (; bits != 0; bits &= bits - 1) *out++ = first + i + __builtin_ctzll(bits);
    }
  }
}

/// Moves the quotients of rising `values` by `divisor` to `quotients`, and leaves the remainders.
void split_off(int64_t* quotients, int64_t* values, int64_t count, int64_t divisor) {
  constexpr int64_t kStep = lanes::kLanes<int64_t>;
  int64_t i = 0;
  if (std::max(divisor, values[count - 1]) <= INT32_MAX) {
    // For 31-bit values, a reciprocal rounded up to 32 bits gives exact quotients.
    const int shift = 31 + std::bit_width(static_cast<uint64_t>(divisor - 1));
    const auto reciprocal =
        lanes::splat(static_cast<uint32_t>(ceil_div(int64_t{1} << shift, divisor)));
    const auto factor = lanes::splat(static_cast<uint32_t>(divisor));
    const lanes::Tag<uint32_t> halves;
    const lanes::Tag<int64_t> d;
    for (; i + kStep <= count; i += kStep) {
      const auto value = lanes::load(values + i);
      const auto quotient =
          hn::ShiftRightSame(hn::MulEven(hn::BitCast(halves, value), reciprocal), shift);
      const auto taken = hn::MulEven(hn::BitCast(halves, quotient), factor);
      lanes::store(hn::BitCast(d, quotient), quotients + i);
      lanes::store(hn::Sub(value, hn::BitCast(d, taken)), values + i);
    }
  }
  for (; i < count; ++i) {
    quotients[i] = values[i] / divisor;
    values[i] %= divisor;
  }
}

/// Packs a whole group. It may write as many elements as the group has.
template <class T>
HWY_INLINE void pack_group(T* out, const T* in, uint64_t bits) {
  const hn::CappedTag<uint8_t, kPacked<T> * sizeof(T)> d;
#pragma GCC unroll 8
  for (int i = 0; i < kGroup; i += kPacked<T>, bits >>= kPacked<T>) {
    const uint64_t picked = bits & ((1U << kPacked<T>)-1);
    const auto elements = hn::LoadU(d, reinterpret_cast<const uint8_t*>(in + i));
    hn::StoreU(hn::TableLookupBytes(elements, hn::Load(d, kShuffles<T>.bytes[picked])), d,
               reinterpret_cast<uint8_t*>(out));
    out += __builtin_popcountll(picked);
  }
}

template <class T>
void pack(T* out, int64_t count, const T* in, const uint8_t* mask, int64_t size) {
  const T* end = out + count;
  for (int64_t i = 0; i < size; i += kGroup) {
    uint64_t bits = group_bits(mask + i, size - i);
    const int picked = __builtin_popcountll(bits);
    if (end - out >= kGroup && picked > 16 / kPacked<T>) {
      pack_group(out, in + i, bits);
      out += picked;
    } else {
      for (; bits != 0; bits &= bits - 1) *out++ = in[i + __builtin_ctzll(bits)];
    }
  }
}

template <class T>
void unpack(T* out, const T* in, const uint8_t* mask, int64_t size) {
  for (int64_t i = 0; i < size; i += kGroup) {
    for (uint64_t bits = group_bits(mask + i, size - i); bits != 0; bits &= bits - 1) {
      out[i + __builtin_ctzll(bits)] = *in++;
    }
  }
}

}  // namespace
}  // namespace tensel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensel::cpu {
namespace {

/// A part of a mask, and where the elements that it picks go.
struct Chunk {
  const uint8_t* mask;
  int64_t first, size;
  int64_t out_first, out_size;
};

class CountedMask {
 public:
  explicit CountedMask(const TensorImpl& mask)
      : mask_(reinterpret_cast<const uint8_t*>(mask.data())),
        size_(mask.numel()),
        chunks_(ceil_div(size_, kChunkSize)),
        starts_(chunks_ + 1) {
    parallel_for(0, chunks_, grain_for(kChunkSize / 16), [&](int64_t first, int64_t last) {
      for (int64_t c = first; c < last; ++c) {
        starts_[c + 1] = TENSEL_FOR_TARGET(count_true)(mask_ + c * kChunkSize, chunk_size(c));
      }
    });
    starts_[0] = 0;
    for (int64_t c = 0; c < chunks_; ++c) starts_[c + 1] += starts_[c];
  }

  int64_t count() const { return starts_[chunks_]; }

  /// Visits the chunks that pick anything, in parallel.
  template <class Body>
  void for_each_chunk(const Body& body) const {
    parallel_for(0, chunks_, grain_for(kChunkSize), [&](int64_t first, int64_t last) {
      for (int64_t c = first; c < last; ++c) {
        if (starts_[c + 1] == starts_[c]) continue;
        body(Chunk{mask_ + c * kChunkSize, c * kChunkSize, chunk_size(c), starts_[c],
                   starts_[c + 1] - starts_[c]});
      }
    });
  }

 private:
  static constexpr int64_t kChunkSize = 8192;

  int64_t chunk_size(int64_t c) const { return std::min(kChunkSize, size_ - c * kChunkSize); }

  const uint8_t* mask_;
  int64_t size_;
  int64_t chunks_;
  Scratch<int64_t> starts_;
};

}  // namespace

TensorBase compress(const TensorBase& self, const TensorBase& mask) {
  const CountedMask counted(mask.impl());
  TensorBase result = allocate({counted.count()}, self.dtype());
  counted.for_each_chunk([&](const Chunk& chunk) {
    visit_width(self.element_size(), [&]<class T>() {
      TENSEL_FOR_TARGET(pack<T>)
      (static_cast<T*>(result.data_ptr()) + chunk.out_first, chunk.out_size,
       static_cast<const T*>(self.data_ptr()) + chunk.first, chunk.mask, chunk.size);
    });
  });
  return result;
}

void decompress_(const TensorBase& self, const TensorBase& mask, const TensorBase& source) {
  const CountedMask counted(mask.impl());
  check_enough_source(counted.count(), source);
  counted.for_each_chunk([&](const Chunk& chunk) {
    visit_width(self.element_size(), [&]<class T>() {
      TENSEL_FOR_TARGET(unpack<T>)
      (static_cast<T*>(self.data_ptr()) + chunk.first,
       static_cast<const T*>(source.data_ptr()) + chunk.out_first, chunk.mask, chunk.size);
    });
  });
}

TensorBase true_coordinates(const TensorBase& mask) {
  const CountedMask counted(mask.impl());
  const int64_t count = counted.count();
  const int64_t rank = mask.dim();
  TensorBase result = allocate({count, rank}, {1, count}, kLong);
  if (rank == 0) return result;
  counted.for_each_chunk([&](const Chunk& chunk) {
    int64_t* column = result.data_ptr<int64_t>() + (rank - 1) * count + chunk.out_first;
    TENSEL_FOR_TARGET(write_positions)(column, chunk.out_size, chunk.mask, chunk.size, chunk.first);
    for (int64_t d = rank - 1; d > 0; --d, column -= count) {
      TENSEL_FOR_TARGET(split_off)(column - count, column, chunk.out_size, mask.size(d));
    }
  });
  return result;
}

}  // namespace tensel::cpu
#endif
