// Which runs were made on the same machine.
#pragma once

#include <string>
#include <vector>

#include "model/history.hpp"

namespace bench::analysis {

struct MachineIdentity {
  std::string key;   ///< Equal for runs whose times should be equal.
  std::string host;  ///< Empty if the run is taken together with those of other hosts.
};

/// One for each run. Machines always differ if their CPUs, SIMD targets or usable threads do.
std::vector<MachineIdentity> identify_machines(const std::vector<HistoryRun>& runs,
                                               MachineRule rule);

}  // namespace bench::analysis
