#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "cli/paths.hpp"
#include "model/result_file.hpp"

namespace bench::cli {

Options heat_output_options();

/// Where the runs of `bench thermal` go, whether they were made or read from a log.
class HeatOutput {
 public:
  /// Adds its files to `paths`, and checks them all. `load` says what makes the heat.
  HeatOutput(const Arguments& arguments, Paths paths, std::string load);

  void describe_load(std::string load) { load_ = std::move(load); }

  /// Saves the document, if it is wanted and can be saved again later.
  void save_so_far() const;

  /// Prints and saves everything. Each output is tried even if another fails.
  void finish(bool complete) const;

  [[nodiscard]] bool all_identifiable() const;
  [[nodiscard]] const render::Format& format() const { return format_; }

  RunContext context;
  std::vector<Result> results;  ///< Of a workload: its time and its check, before each run.
  std::vector<HeatRun> runs;

 private:
  [[nodiscard]] ResultFile document(bool complete) const;

  const render::Format& format_;
  std::string load_;
  double limit_c_ = 65;
  std::optional<OutputFile> file_;
  std::optional<OutputFile> plot_;
};

}  // namespace bench::cli
