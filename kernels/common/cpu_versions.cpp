#include "kernels/common/cpu_versions.hpp"

#include <fmt/core.h>
#include <hwy/highway.h>
#include <oneapi/dnnl/dnnl.h>

namespace bench::kernels::cpu {

std::string simd_target() {
  const std::string name = hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
  return name.starts_with("AVX3") ? "AVX-512" + name.substr(4) : name;
}

std::string highway_version() { return fmt::format("{}.{}.{}", HWY_MAJOR, HWY_MINOR, HWY_PATCH); }

std::string onednn_version() {
  const dnnl_version_t* version = dnnl_version();
  return fmt::format("{}.{}.{}", version->major, version->minor, version->patch);
}

}  // namespace bench::kernels::cpu
