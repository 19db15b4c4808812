// What the fuzzer knows of tensors without knowing the operator. Each check throws a Fault.
#pragma once

#include <stdexcept>

#include "tests/fuzz/operators/forms.h"

namespace tensel::fuzz {

struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

#define FUZZ_REQUIRE(condition, ...) \
  ((condition) ? void() : throw ::tensel::fuzz::Fault(::tensel::str(__VA_ARGS__)))

/// The tensor is defined and lies within its storage, and what it caches is true.
void require_sound(const Tensor& tensor);

enum class Match : uint8_t { Shapes, Roughly, Exactly };
/// Any NaN matches any other, and 0 matches -0. `what` names the call that gave `expected`.
void require_match(const std::vector<Tensor>& actual, const std::vector<Tensor>& expected,
                   Match match, const char* what);

/// Whether no value is so large or small that the order of operations would matter much.
bool is_tame(const Arguments& arguments);

/// Requires that `tensor` has the geometry of its separate twin from before a call.
void require_same_geometry(const Tensor& tensor, const Tensor& twin, std::string_view name);
/// The same for the bytes of its storage, but for the elements of `targets`.
void require_same_memory(const Tensor& tensor, const Tensor& twin,
                         const std::vector<Tensor>& targets, std::string_view name);

}  // namespace tensel::fuzz
