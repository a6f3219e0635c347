#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "files/output_file.hpp"
#include "model/result.hpp"

namespace bench::runner {

/// Keeps a run's results, and keeps its result file up to date. An older file stays as it is until
/// a case has started. Saving throws `InputError`.
///
/// Each case has a place, which is its number in the plan.
class Recorder {
 public:
  Recorder(RunContext context, std::optional<OutputFile> file);

  /// Adds a round, or several that an earlier run made, to the case at `place`.
  void add(std::size_t place, Result round, const Method& method);

  /// Keeps an earlier run's result in the file, until a round takes its place.
  void hold(std::size_t place, Result result) {
    entries_[place] = {{}, std::move(result), {}, true};
  }

  void never_complete() { may_complete_ = false; }
  [[nodiscard]] bool may_complete() const { return may_complete_; }

  /// Says that a case was really measured, and what was loaded for it.
  void note_start(const LibraryVersions& libraries);

  void note_label(std::string label) { context_.label = std::move(label); }

  void note_question(ThresholdQuestion question) { context_.threshold = std::move(question); }

  /// Gives the context's entry for a device its ceilings, unless it has some for more threads.
  void note_ceilings(const DeviceInfo& measured, const Ceilings& ceilings);

  /// Saves any results not yet saved, while saving has taken under 5% of the time.
  void save_if_cheap();

  /// Saves for the last time.
  void finish(bool complete);

  /// All of a case's rounds as one result, or null.
  [[nodiscard]] const Result* find(std::size_t place) const;

  [[nodiscard]] std::int64_t rounds(std::size_t place) const {
    return find(place) != nullptr ? find(place)->rounds() : 0;
  }

  /// Whether the case has all of its rounds, or can have no more.
  [[nodiscard]] bool is_done(std::size_t place, const Method& method) const;

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] std::vector<Result> results() const;
  [[nodiscard]] const RunContext& context() const { return context_; }

 private:
  struct Entry {
    std::vector<Result> rounds;  // While there are more to come.
    Result whole;
    JsonText json;  // Empty until it is saved.
    bool held = false;
  };

  void save(bool complete);

  RunContext context_;
  std::optional<OutputFile> file_;
  std::map<std::size_t, Entry> entries_;
  bool may_complete_ = true;
  bool saved_ = true;
  bool started_ = false;
  double start_s_;
  double saving_s_ = 0;
};

}  // namespace bench::runner
