#include "kernels/common/cpu_versions.hpp"

#include <fmt/core.h>
#include <hwy/highway.h>
#include <oneapi/dnnl/dnnl.h>

namespace bench::kernels::cpu {

// The static target is the one that the compiler may assume, and it runs wherever no better one
// does. Highway does not always count it as supported: version 1.0.3 denies NEON to an Arm core
// without AES, which our kernels do not use. If there is no other target, the macro does not ask
// the library, which would print a warning on such a core.
std::vector<std::int64_t> simd_targets() {
  std::vector<std::int64_t> targets;
  std::int64_t left = (HWY_SUPPORTED_TARGETS & HWY_TARGETS) | HWY_STATIC_TARGET;
  for (; left != 0; left &= left - 1) targets.push_back(left & -left);  // Lower bits are better.
  return targets;
}

std::string simd_target() {
  const std::string name = hwy::TargetName(simd_targets().front());
  return name.starts_with("AVX3") ? "AVX-512" + name.substr(4) : name;
}

std::string highway_version() { return fmt::format("{}.{}.{}", HWY_MAJOR, HWY_MINOR, HWY_PATCH); }

std::string onednn_version() {
  const dnnl_version_t* version = dnnl_version();
  return fmt::format("{}.{}.{}", version->major, version->minor, version->patch);
}

}  // namespace bench::kernels::cpu
