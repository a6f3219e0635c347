#pragma once

#include "bench/workload.hpp"
#include "io/result_table.hpp"
#include "runner/plan.hpp"
#include "runner/recorder.hpp"

namespace bench::cli {

/// Takes a plan through to its output and its exit code.
class Session {
 public:
  Session(const runner::Plan& plan, const Workload& workload, runner::Recorder recorder,
          io::Format format);

  /// Measures the cases. Whatever stops that, those that finished are saved and printed.
  int run();

  /// Prints the cases without measuring them.
  int list();

 private:
  void measure_cases();
  void keep(Result result, const LibraryVersions& libraries, bool started);
  void print_results(bool complete, bool dry_run);
  [[nodiscard]] std::string summaries(io::TableStyle style) const;
  [[nodiscard]] int exit_code() const;

  const runner::Plan& plan_;
  const Workload& workload_;
  runner::Recorder recorder_;
  io::Format format_;
  io::CaseLabels labels_;
  std::string error_;  // The first fault of the user's or of their files.
  bool unavailable_ = false;
  bool failed_ = false;
  bool late_ = false;  // A case missed its deadline.
};

}  // namespace bench::cli
