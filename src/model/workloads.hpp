#pragma once

#include <string>

#include "bench/bench.hpp"

namespace bench {

/// The workload with this name, or null if there is none.
inline const Workload* find_workload(const Workloads& workloads, const std::string& name) {
  for (const auto& workload : workloads) {
    if (workload->describe().name == name) return workload.get();
  }
  return nullptr;
}

/// The parameters of the workload with this name; none if there is no such workload.
inline std::vector<Parameter> declared_parameters(const Workloads& workloads,
                                                  const std::string& name) {
  const Workload* workload = find_workload(workloads, name);
  return workload != nullptr ? workload->describe().parameters : std::vector<Parameter>();
}

}  // namespace bench
