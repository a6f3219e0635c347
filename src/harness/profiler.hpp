// Finds where the time of a run goes, in runs of its own that follow the timed ones.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/executor.hpp"
#include "model/profile.hpp"
#include "platform/cuda/kernel_trace.hpp"

namespace bench::harness {

/// Adds up the calls of several runs.
class ProfileBuilder {
 public:
  /// The calls may be in any order.
  void add_run(std::vector<platform::TracedCall> calls);

  [[nodiscard]] Profile finish() const;

 private:
  ProfileEntry& entry_for(const platform::TracedCall& call);

  std::int64_t runs_ = 0;
  std::map<std::string, std::vector<ProfileEntry>> entries_by_name_;
};

/// Lists a GPU's kernels, or a CPU's stages. It makes `--reps` runs or, without that, as many as
/// fit in half a second, up to 20. Throws `UnavailableError` if a GPU cannot be traced.
Profile take_profile(Executor& executor, DeviceKind device, const StoppingRule& rule);

}  // namespace bench::harness
