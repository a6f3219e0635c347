// What the files of a fleet say about each host, before any is compared with another.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/fleet.hpp"
#include "model/hosts.hpp"

namespace bench::analysis {

/// The host of a run in `file`. Some tools record none, and the file's name then stands for it.
inline const std::string& fleet_host_name(const RunContext& run, const ResultFile& file) {
  return run.host.name.empty() ? file.path : run.host.name;
}

/// A result, with the file that holds it.
struct FiledResult {
  const ResultFile* file = nullptr;
  const Result* result = nullptr;

  [[nodiscard]] const RunContext& run() const { return file->context_of(*result); }
  [[nodiscard]] const std::string& host() const { return fleet_host_name(run(), *file); }

  /// Of its device. Other tools may name only the host's CPU.
  [[nodiscard]] const std::string& model() const {
    return result->spec.device.name.empty() ? run().host.cpu : result->spec.device.name;
  }
};

struct FleetRuns {
  std::size_t hosts = 0;
  std::size_t health_verdicts = 0;

  /// The latest result of each case on each device, host by host. None was skipped.
  std::vector<FiledResult> results;

  /// All but those of single cases.
  std::vector<FleetFailure> failures;
  std::vector<std::string> warnings;
};

/// Of two runs with the same date, the one that comes later in `files` is the later one.
FleetRuns latest_runs(const std::vector<ResultFile>& files, const FleetRules& rules);

/// A sentence for each thing, such as the driver, that differs among hosts of one model.
std::vector<std::string> differences_among(const std::vector<FiledResult>& results);

/// Whether the files are one run of a fleet, as opposed to a series of runs: enough hosts to judge
/// ran one case, and all the runs have one label and were made within a day.
bool looks_like_fleet(const std::vector<ResultFile>& files);

}  // namespace bench::analysis
