#pragma once

#include <optional>
#include <string>

#include "cli/options.hpp"
#include "cli/paths.hpp"
#include "cli/plot_file.hpp"
#include "model/result_file.hpp"

namespace bench::cli {

Options heat_output_options();

/// Where the runs of `bench thermal` go, whether they were made or read from a log.
class HeatOutput {
 public:
  /// Adds its files to `paths`, and checks them all. `load` says what makes the heat.
  HeatOutput(const Arguments& arguments, Paths paths, std::string load);

  void describe_load(std::string load) { load_ = std::move(load); }

  /// What it will save and print.
  ResultFile& record() { return record_; }

  /// Saves the record as incomplete, unless -o names a stream, which can be written only once.
  void save_so_far();

  /// Prints and saves everything. Each output is tried even if another fails.
  void finish(bool complete);

  [[nodiscard]] bool all_identifiable() const;
  [[nodiscard]] const render::Format& format() const { return format_; }

 private:
  void apply_limit();

  const render::Format& format_;
  std::string load_;
  double limit_c_ = kDefaultLimitC;
  std::optional<OutputFile> file_;
  std::optional<PlotFile> plot_;
  ResultFile record_{.heat = std::vector<HeatRun>()};
};

}  // namespace bench::cli
