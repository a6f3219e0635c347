#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/document.hpp"
#include "io/output_file.hpp"

namespace bench::runner {

/// Keeps a run's results, and keeps its result file up to date. An older file stays as it is until
/// a case has started. Saving throws `InputError`.
class Recorder {
 public:
  Recorder(RunContext context, std::optional<io::OutputFile> file);

  /// `started` is false for a case that was impossible or lacked a library.
  void add(Result result, const LibraryVersions& libraries, bool started);

  /// Saves any results not yet saved, while saving has taken under 5% of the time.
  void save_if_cheap();

  /// Saves for the last time.
  void finish(bool complete);

  [[nodiscard]] const std::vector<Result>& results() const { return results_; }
  std::string document(bool complete);

 private:
  RunContext context_;
  std::optional<io::OutputFile> file_;
  std::vector<Result> results_;
  io::Document document_;
  std::size_t documented_ = 0;
  std::size_t saved_ = 0;
  bool started_ = false;
  double start_s_;
  double saving_s_ = 0;
};

}  // namespace bench::runner
