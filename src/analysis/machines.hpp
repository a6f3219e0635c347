// Which runs were made on the same machine, and how machines differ.
#pragma once

#include <map>
#include <set>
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

/// Facts that can change a time, such as "compiler", each with the values that some runs have.
using Traits = std::map<std::string, std::set<std::string>>;

Traits traits_of(const std::vector<const RunContext*>& contexts);

}  // namespace bench::analysis
