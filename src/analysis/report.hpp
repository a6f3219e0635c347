// The results of several files, grouped and analysed for the HTML report.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/case_labels.hpp"
#include "bench/bench.hpp"
#include "model/comparison.hpp"
#include "model/fleet.hpp"
#include "model/history.hpp"
#include "model/result_file.hpp"
#include "model/threshold.hpp"

namespace bench::analysis {

struct ReportFile {
  std::string path;
  bool complete = false;
  std::size_t results = 0;
  RunContext context{};
  std::vector<RunContext> runs{};  ///< Where its results were measured, which a merge keeps.
  std::vector<std::string> hosts{};
  std::vector<HeatRun> heat{};
  std::string load{};  ///< What made that heat.
  std::optional<Health> health{};
};

/// A swept parameter, or several that move as one.
struct Sweep {
  std::string name;
  std::vector<std::string> members;

  bool operator==(const Sweep&) const = default;
};

/// Results of one workload with the same parameters, none of them twice. Each has with its device
/// the ceilings that were measured beside it.
struct ReportGroup {
  std::vector<Result> results;
  CaseLabels labels;
  std::vector<Sweep> sweeps;
  std::vector<std::string> paths{};               ///< Its files; empty if the report has only one.
  std::vector<std::string> hosts{};               ///< Likewise, where its results were measured.
  std::vector<std::optional<double>> speedups{};  ///< One for each result.
  std::vector<Thresholds> thresholds{};
  std::vector<ChartSpec> charts{};  ///< Those that its workload asks for.
};

struct ComparedFiles {
  std::string before;
  std::string after;
  Comparison comparison;
};

struct Report {
  std::vector<ReportFile> sources;
  std::vector<ReportGroup> groups;
  std::vector<ComparedFiles> comparisons;
  std::optional<History> history;  ///< If the files are a series of runs.

  /// If the files are one run of many hosts. The sources and groups are then of the worst few.
  std::optional<Fleet> fleet;
};

/// `rules` are for comparing files that hold the same cases. Throws `InputError`.
Report make_report(std::vector<ResultFile> files, const Workloads& workloads,
                   const Comparison& rules);

/// The same for a fleet. Of `files`, it shows only the results of the `worst_hosts`.
Report make_report(Fleet fleet, std::vector<ResultFile> files, const Workloads& workloads,
                   const Comparison& rules);

/// The few hosts whose results a fleet's report shows in full.
std::vector<std::string> worst_hosts(const Fleet& fleet);

}  // namespace bench::analysis
