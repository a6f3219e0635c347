// What `ab` or `bisect` was asked to measure.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bench/bench.hpp"
#include "cli/options.hpp"
#include "cli/paths.hpp"
#include "cli/progress.hpp"
#include "runner/plan.hpp"
#include "studies/ab/ab_test.hpp"
#include "studies/ab/built_revision.hpp"

namespace bench::cli {

/// A suite, a workload, a shell command or a Google Benchmark program.
class AbSubject {
 public:
  enum class Kind { cases, command, gbench };

  /// Without a `workload`, the last operand says what to measure. Throws `InputError`, also for an
  /// option that does not apply to that, and `UnavailableError`.
  AbSubject(Workloads workloads, const Workload* workload, const Arguments& arguments,
            Paths& paths);

  [[nodiscard]] Kind kind() const { return kind_; }

  /// It has the devices, and for a suite or a workload the cases too.
  [[nodiscard]] const runner::Plan& plan() const { return plan_; }

  /// The side that `word` names: a build of bench, a command or a program.
  [[nodiscard]] std::unique_ptr<studies::Contender> contender(const std::string& word,
                                                              const studies::Site& site = {}) const;

  /// The side that is in a copy of the repository.
  [[nodiscard]] std::unique_ptr<studies::Contender> contender_in(const git::Repository& repository,
                                                                 const studies::Site& copy) const;

  [[nodiscard]] studies::Recipe recipe(const git::Repository& repository) const;

  /// The cases of either side that pass `--filter`.
  [[nodiscard]] std::vector<runner::Job> cases_of(const studies::Contender& before,
                                                  const studies::Contender& after) const;

  [[nodiscard]] studies::AbTest::Rules rules(ProgressDisplay& progress) const;

 private:
  void plan_cases(Workloads workloads, const Workload* workload, Paths& paths);
  void plan_program();
  [[nodiscard]] std::vector<std::string> code_files() const;

  Arguments arguments_;
  Kind kind_ = Kind::cases;
  runner::Plan plan_;
  std::map<std::string, Description> workloads_;
  runner::Job program_case_;  // For a command, or as the model for a program's benchmarks.
  studies::AbTest::Rules rules_;
};

/// The costs that `--by` offers.
inline const std::vector<Cost> kAbCosts{Cost::time, Cost::cpu, Cost::memory};

/// The options that choose the cases of a suite or a workload.
inline const std::vector<std::string> kAbCaseOptions{
    "device", "impl", "threads", "cache", "transfer", "clock", "seed", "python", "cflags"};

}  // namespace bench::cli
