#include "tensel/core/machine.h"

#include <sys/sysinfo.h>

#include <algorithm>
#include <fstream>

#include "tensel/core/dims.h"
#include "tensel/core/function_ref.h"

namespace tensel {
namespace {

/// The least that `read` finds in the folders of this process's control groups and of their
/// ancestors, under either version. It gives 0 or less where there is no limit.
int64_t tightest_limit(const std::string& root, const std::string& controller,
                       FunctionRef<int64_t(const std::string&)> read) {
  int64_t tightest = INT64_MAX;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const bool applies = ("," + controllers + ",").contains("," + controller + ",");
    if (!applies && !controllers.empty()) continue;
    const std::string mount = root + "/sys/fs/cgroup/" + (applies ? controller : "");
    for (path += '/'; !path.empty(); path.erase(path.find_last_of('/', path.size() - 2) + 1)) {
      if (const int64_t limit = read(mount + path); limit > 0) tightest = std::min(tightest, limit);
      if (path.size() == 1) break;
    }
  }
  return tightest;
}

}  // namespace

int64_t quota_processors(const std::string& root) {
  return tightest_limit(root, "cpu", [](const std::string& folder) {
    int64_t quota = 0;
    int64_t period = 0;
    if (!(std::ifstream(folder + "cpu.max") >> quota >> period)) {
      std::ifstream(folder + "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder + "cpu.cfs_period_us") >> period;
    }
    return quota > 0 && period > 0 ? ceil_div(quota, period) : 0;
  });
}

int64_t memory_ceiling(const std::string& root) {
  struct sysinfo machine = {};
  if (sysinfo(&machine) != 0) return INT64_MAX;
  const int64_t limit = tightest_limit(root, "memory", [](const std::string& folder) {
    int64_t bytes = 0;
    if (!(std::ifstream(folder + "memory.max") >> bytes)) {
      std::ifstream(folder + "memory.limit_in_bytes") >> bytes;
    }
    return bytes;
  });
  const auto bytes = [&](uint64_t units) { return static_cast<int64_t>(units * machine.mem_unit); };
  return std::min(limit, bytes(machine.totalram)) + bytes(machine.totalswap);
}

}  // namespace tensel
