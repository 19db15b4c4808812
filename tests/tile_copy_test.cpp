#include "tensel/cpu/tile_copy.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "tensel/cpu/move_bytes.h"
#include "tensel/runtime/cpu_target.h"

namespace tensel::cpu {
namespace {

using Bytes = std::vector<char>;

/// In elements.
struct Strides {
  int64_t column, row;
};

Bytes random_bytes(int64_t count) {
  std::minstd_rand random(count);
  Bytes bytes(count);
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

testing::AssertionResult copies(Strides to, Strides from, int64_t columns, int64_t rows,
                                int64_t width) {
  const auto offset = [&](Strides strides, int64_t r, int64_t c) {
    return (r * strides.row + c * strides.column) * width;
  };
  Bytes source = random_bytes(offset(from, rows - 1, columns - 1) + width);
  Bytes target(offset(to, rows - 1, columns - 1) + width, 'x');
  Bytes expected = target;
  for (int64_t r = 0; r < rows; ++r) {
    for (int64_t c = 0; c < columns; ++c) {
      std::copy_n(&source[offset(from, r, c)], width, &expected[offset(to, r, c)]);
    }
  }
  copy_tile({target.data(), to.column * width, to.row * width},
            {source.data(), from.column * width, from.row * width}, columns, rows, width);
  if (target == expected) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << rows << " rows of " << columns << ", width " << width << ", from strides "
         << from.column << ", " << from.row << " to " << to.column << ", " << to.row;
}

void check_layouts(int64_t columns, int64_t rows, int64_t width) {
  const std::vector<Strides> targets = {
      {1, columns}, {1, columns + 3}, {rows, 1}, {rows + 1, 1}, {2, 2 * columns + 1}};
  std::vector<Strides> sources = {{0, 0}, {0, 1},           {0, 3}, {1, 0},
                                  {2, 0}, {3, 3 * columns}, {4, 1}, {1, 8}};
  sources.insert(sources.end(), targets.begin(), targets.end());
  for (const Strides to : targets) {
    for (const Strides from : sources) ASSERT_TRUE(copies(to, from, columns, rows, width));
  }
}

TEST(CopyTile, CopiesEveryLayoutAndLeavesGapsAlone) {
  for (const CpuTarget target : supported_cpu_targets()) {
    set_cpu_target(target);
    SCOPED_TRACE(name_of(target));
    for (const int64_t width : {1, 2, 4, 8}) {
      for (const int64_t columns : {1, 2, 3, 4, 5, 8, 9, 16, 19, 33, 70}) {
        for (const int64_t rows : {1, 2, 3, 4, 7, 8, 17, 32, 67}) {
          ASSERT_NO_FATAL_FAILURE(check_layouts(columns, rows, width));
        }
      }
    }
  }
}

TEST(CopyTile, EmptyTileTouchesNothing) {
  char target = 'x';
  copy_tile({&target, 1, 1}, {nullptr, 1, 1}, 0, 5, 1);
  copy_tile({&target, 1, 1}, {nullptr, 1, 1}, 5, 0, 1);
  EXPECT_EQ(target, 'x');
}

TEST(MoveBytes, CopiesToJustAfterTheSourceWithinAPage) {
  for (const int64_t lead : {0, 1, 12, 63, 64}) {
    for (const int64_t count : {2047, 2048, 2049, 4000}) {
      std::vector<char> memory(3 * 4096UL);
      for (int64_t i = 0; i < count; ++i) memory[i] = static_cast<char>(i % 101 + 1);
      std::vector<char> expected = memory;
      std::copy_n(memory.begin(), count, expected.begin() + 4096 + lead);
      move_bytes(memory.data() + 4096 + lead, memory.data(), count);
      EXPECT_EQ(memory, expected) << lead << " " << count;
    }
  }
}

TEST(StreamBytes, CopiesAtEveryAlignment) {
  for (const CpuTarget target : supported_cpu_targets()) {
    set_cpu_target(target);
    for (const int64_t count : {0, 1, 63, 64, 65, 1000}) {
      const Bytes source = random_bytes(count);
      for (int64_t offset = 0; offset < 64; ++offset) {
        Bytes actual(offset + count + 1, 'x');
        Bytes expected = actual;
        std::copy(source.begin(), source.end(), expected.begin() + offset);
        stream_bytes(actual.data() + offset, source.data(), count);
        finish_streaming();
        ASSERT_EQ(actual, expected) << count << " bytes at " << offset;
      }
    }
  }
}

}  // namespace
}  // namespace tensel::cpu
