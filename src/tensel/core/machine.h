// What the machine, and the control groups that a container is made of, let this process use.
#pragma once

#include <cstdint>
#include <string>

namespace tensel {

/// The processors that the CPU quota is worth, rounded up, or INT64_MAX if there is none.
/// `root` goes before the paths /proc and /sys.
int64_t quota_processors(const std::string& root = "");

/// The most bytes that could ever be in use at once, swap included.
int64_t memory_ceiling(const std::string& root = "");

}  // namespace tensel
