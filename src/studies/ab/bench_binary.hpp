#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "bench/workload.hpp"
#include "process/captured.hpp"
#include "studies/ab/contender.hpp"
#include "studies/ab/site.hpp"

namespace bench::studies {

/// A build of this program. It is driven through the workloads' own commands, `run` and their JSON,
/// which every release has.
class BenchBinary final : public Contender {
 public:
  /// `workloads` describes those of the jobs, by name. Throws `InputError` unless `program` runs
  /// and is a build of bench.
  BenchBinary(std::string program, std::vector<runner::Job> jobs,
              std::map<std::string, Description> workloads, Site site = {});

  [[nodiscard]] std::vector<runner::Job> cases() const override { return jobs_; }
  Round measure(const runner::Job& job, const Turn& turn) override;
  std::vector<Round> measure_together(const std::vector<const runner::Job*>& jobs,
                                      const Turn& turn) override;
  [[nodiscard]] RunContext context(RunContext own) const override;

 private:
  /// The workload's word, and then the options that ask for just this case.
  [[nodiscard]] std::pair<std::string, Params::Entries> request_for(const runner::Job& job) const;

  /// Empty unless the transcript has the results of exactly these jobs.
  std::vector<Round> rounds_in(const process::Transcript& transcript,
                               const std::vector<const runner::Job*>& jobs);

  std::string program_;
  std::vector<runner::Job> jobs_;
  std::map<std::string, Description> workloads_;
  Site site_;
  RunContext context_;  // As its latest result described it.

  // An older build refuses a parameter that it does not know. For the cases named here, parameters
  // that are at their defaults are therefore left out.
  std::set<std::string> cases_omitting_defaults_;
};

}  // namespace bench::studies
