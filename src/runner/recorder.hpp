#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/document.hpp"
#include "io/output_file.hpp"

namespace bench::runner {

/// Keeps a run's results, and keeps its result file up to date. Saving throws `InputError`.
class Recorder {
 public:
  Recorder(RunContext context, std::optional<io::OutputFile> file);

  void add(Result result, const LibraryVersions& libraries);

  /// Saves the results so far, while saving has taken under 5% of the time.
  void save_if_cheap();

  /// Saves for the last time. A run without results leaves an older file as it was.
  void finish(bool complete);

  [[nodiscard]] const std::vector<Result>& results() const { return results_; }
  std::string document(bool complete);

 private:
  RunContext context_;
  std::optional<io::OutputFile> file_;
  std::vector<Result> results_;
  io::Document document_;
  std::size_t documented_ = 0;
  double start_s_;
  double saving_s_ = 0;
};

}  // namespace bench::runner
