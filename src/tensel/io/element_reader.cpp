#include "tensel/io/element_reader.h"

#include <algorithm>
#include <bit>

#include "tensel/core/visit_dtype.h"
#include "tensel/io/file_errors.h"
#include "tensel/runtime/parallel.h"

namespace tensel::io {
namespace {

/// Threads share the work in words of this size, so that no element is split between two.
constexpr int64_t kWordBytes = 8;
constexpr int64_t kWordsPerThread = (1 << 20) / kWordBytes;

bool needs_normalizing(ScalarType dtype, bool big_endian) {
  return dtype == kBool || (big_endian && element_size(dtype) > 1);
}

}  // namespace

void normalize_elements(char* bytes, int64_t nbytes, ScalarType dtype, bool big_endian) {
  if (!needs_normalizing(dtype, big_endian)) return;
  visit_width(element_size(dtype), [&]<class Word>() {
    auto* words = reinterpret_cast<Word*>(bytes);
    const auto count = static_cast<int64_t>(nbytes / sizeof(Word));
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) {
      words[i] = sizeof(Word) == 1 ? words[i] != 0 : std::byteswap(words[i]);
    }
  });
}

Storage ElementReader::request(int64_t offset, int64_t nbytes, ScalarType dtype, bool big_endian) {
  check_room("the data", nbytes, std::max<int64_t>(file_.size() - offset, 0));
  const int64_t count = nbytes / element_size(dtype);
  if (count == 0) return Storage(0, dtype);
  if (mapping_ && offset % element_size(dtype) == 0 && !needs_normalizing(dtype, big_endian)) {
    auto share = std::make_unique<std::shared_ptr<char>>(mapping_);
    const auto release = [](void* context) { delete static_cast<std::shared_ptr<char>*>(context); };
    const Storage storage(mapping_.get() + offset, count, dtype, kCPU, {release, share.get()});
    [[maybe_unused]] const auto* now_the_storages = share.release();
    return storage;
  }
  const int64_t begin = requests_.empty() ? 0 : requests_.back().end;
  requests_.push_back({Storage(count, dtype), offset, big_endian,
                       begin + ceil_div(nbytes, kWordBytes) * kWordBytes});
  return requests_.back().storage;
}

void ElementReader::finish() {
  const int64_t words = requests_.empty() ? 0 : requests_.back().end / kWordBytes;
  parallel_for(0, words, kWordsPerThread, [&](int64_t first_word, int64_t last_word) {
    int64_t begin = 0;
    for (const Request& request : requests_) {
      const auto nbytes = static_cast<int64_t>(request.storage.nbytes());
      const int64_t from = std::max<int64_t>(first_word * kWordBytes - begin, 0);
      const int64_t to = std::min(last_word * kWordBytes - begin, nbytes);
      begin = request.end;
      if (from >= to) continue;
      char* destination = static_cast<char*>(request.storage.data()) + from;
      file_.read(request.offset + from, to - from, destination);
      normalize_elements(destination, to - from, request.storage.dtype(), request.big_endian);
    }
  });
  requests_.clear();
}

}  // namespace tensel::io
