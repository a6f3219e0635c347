#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bench/workload.hpp"
#include "runner/job.hpp"

namespace bench::studies {

/// Another build of this program. It is driven through the workloads' own commands and their JSON,
/// which every release has.
class BenchBinary {
 public:
  /// Throws `InputError` unless `program` runs and is one.
  explicit BenchBinary(std::string program);

  struct Round {
    Result result;
    bool refused = false;  ///< It failed as a bad request, or for lack of a device or library.
  };

  /// Measures a case in a fresh process, which `cpus` confine if there are any. A process that
  /// crashes or outlasts `limit_s` gives a failed result. Empty if the user interrupts it.
  std::optional<Round> measure(const runner::Job& job, const Description& workload,
                               const std::vector<int>& cpus, double limit_s);

  /// The build and the machine, as its latest result described them.
  [[nodiscard]] const RunContext& context() const { return context_; }

 private:
  std::string program_;
  RunContext context_;

  // An older build refuses a parameter that it does not know. For the cases named here, parameters
  // that are at their defaults are therefore left out.
  std::set<std::string> cases_omitting_defaults_;
};

}  // namespace bench::studies
