#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/profile.hpp"

namespace bench::platform {

/// One kernel, copy or fill that a device carried out.
struct TracedCall {
  std::string name;
  Activity kind = Activity::kernel;
  std::optional<LaunchShape> launch{};
  double start_s = 0;  ///< These two are counted from any one moment.
  double end_s = 0;
};

/// Returns the calls that have finished since it was last called.
using TakeCalls = std::function<std::vector<TracedCall>()>;

/// Records all that this process runs on a GPU, in any stream or graph and from any library, while
/// `work` runs. It uses CUPTI, which is loaded on first use. Throws `UnavailableError` if CUPTI is
/// missing, or if another profiler is attached.
void with_kernel_trace(const std::function<void(const TakeCalls&)>& work);

}  // namespace bench::platform
