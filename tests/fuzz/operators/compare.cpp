#include "tests/fuzz/operators/compare.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tests/fuzz/operators/tensors.h"

namespace tensel::fuzz {
namespace {

bool is_tame(double value) {
  return !std::isfinite(value) || value == 0 || (1e-4 < std::abs(value) && std::abs(value) < 2e3);
}

std::span<const double> elements(const Tensor& doubles) {
  return {doubles.data_ptr<double>(), static_cast<size_t>(doubles.numel())};
}

double tolerance(ScalarType dtype) { return is_float16(dtype) ? 0.04 : 5e-4; }

void require_values(const Tensor& actual, const Tensor& expected, Match match, const char* what) {
  const Tensor a = contiguous_twin(actual);
  const Tensor b = contiguous_twin(expected);
  if (std::memcmp(a.data_ptr(), b.data_ptr(), a.nbytes()) == 0) return;
  const Tensor a_doubles = a.to(kDouble);
  const Tensor b_doubles = b.to(kDouble);
  const std::span<const double> x = elements(a_doubles);
  const std::span<const double> y = elements(b_doubles);
  double allowed = 0;
  if (match == Match::Roughly && a.is_floating_point()) {
    for (const double value : y) {
      if (std::isfinite(value)) allowed = std::max(allowed, std::abs(value));
    }
    allowed = (allowed + 1) * tolerance(a.dtype());
  }
  for (size_t i = 0; i < x.size(); ++i) {
    FUZZ_REQUIRE(
        x[i] == y[i] || std::abs(x[i] - y[i]) <= allowed || (std::isnan(x[i]) && std::isnan(y[i])),
        "element ", i, " is ", x[i], ", but ", y[i], " ", what, ", a difference of ", x[i] - y[i]);
  }
  FUZZ_REQUIRE(a.is_floating_point(), "large integers differ ", what);
}

/// Copies the tensor's elements to the same offsets from `base` as they have in its storage.
void copy_elements(const Tensor& tensor, char* base, int64_t dim, int64_t offset) {
  if (dim == tensor.dim()) {
    const int64_t width = tensor.element_size();
    std::memcpy(base + offset * width, tensor.impl().storage().data() + offset * width, width);
    return;
  }
  const int64_t stride = tensor.stride(dim);
  for (int64_t i = stride == 0 ? 1 : tensor.size(dim); i-- > 0;) {
    copy_elements(tensor, base, dim + 1, offset + i * stride);
  }
}

}  // namespace

void require_sound(const Tensor& tensor) {
  FUZZ_REQUIRE(tensor.defined(), "a result is undefined");
  Geometry fresh(tensor.impl());
  fresh.refresh();
  FUZZ_REQUIRE(fresh.numel() == tensor.numel() && fresh.is_contiguous() == tensor.is_contiguous(),
               "a result's element count or contiguity is stale");
  try {
    view_of(tensor.impl().storage(), tensor.dtype(), tensor.storage_offset(), tensor.sizes(),
            tensor.strides());
  } catch (const Error& error) {
    throw Fault(str("a result is no valid view: ", error.what()));
  }
}

void require_match(const std::vector<Tensor>& actual, const std::vector<Tensor>& expected,
                   Match match, const char* what) {
  FUZZ_REQUIRE(actual.size() == expected.size(), "the count of results differs ", what);
  for (size_t i = 0; i < actual.size(); ++i) {
    const Tensor& a = actual[i];
    const Tensor& b = expected[i];
    FUZZ_REQUIRE(a.sizes() == b.sizes() && a.dtype() == b.dtype(), "result ", i, " is ", a.dtype(),
                 a.sizes(), ", but ", b.dtype(), b.sizes(), " ", what);
    if (match != Match::Shapes && a.numel() > 0 && a.numel() <= 16 * kMostStoredElements) {
      require_values(a, b, match, what);
    }
  }
}

bool is_tame(const Arguments& arguments) {
  for (const Value& value : arguments) {
    if (!is_tame(value.real())) return false;
    for (const Tensor& tensor : value.tensors) {
      if (tensor.numel() == 0) continue;
      const Tensor doubles = tensor.to(kDouble).contiguous();
      for (const double element : elements(doubles)) {
        if (!is_tame(element)) return false;
      }
    }
  }
  return true;
}

void require_same_geometry(const Tensor& tensor, const Tensor& twin, std::string_view name) {
  FUZZ_REQUIRE(tensor.sizes() == twin.sizes() && tensor.strides() == twin.strides() &&
                   tensor.storage_offset() == twin.storage_offset(),
               "the geometry of ", name, " changed");
}

void require_same_memory(const Tensor& tensor, const Tensor& twin,
                         const std::vector<Tensor>& targets, std::string_view name) {
  const StorageImpl& storage = tensor.impl().storage();
  const size_t bytes = twin.storage().nbytes();
  FUZZ_REQUIRE(storage.nbytes() == bytes || (storage.nbytes() > bytes && !targets.empty()),
               "the storage of ", name, " changed its size");
  const auto is_same = [&](const Tensor& other) {
    return std::memcmp(storage.data(), other.storage().data(), bytes) == 0;
  };
  if (bytes == 0 || is_same(twin)) return;
  FUZZ_REQUIRE(!storage.is_read_only(), "the read-only memory of ", name, " changed");
  // The old bytes with the targets' new elements over them must be the new bytes.
  const Tensor expected = empty({static_cast<int64_t>(storage.nbytes())}, kByte);
  std::memcpy(expected.data_ptr(), twin.storage().data(), bytes);
  for (const Tensor& target : targets) {
    if (!target.is_alias_of(tensor) || target.numel() == 0) continue;
    copy_elements(target, expected.impl().data(), 0, target.storage_offset());
  }
  FUZZ_REQUIRE(is_same(expected), "the memory of ", name, " changed");
}

}  // namespace tensel::fuzz
