#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "studies/bench_binary.hpp"

namespace bench::studies {

/// Measures cases with an old and a new build in pairs of rounds, one straight after the other.
class AbTest {
 public:
  /// What the pairs measured so far say about a case.
  enum class Evidence {
    undecided,
    looks_slower,  ///< Not certain yet, so the case is measured more often than the others.
    conclusive,
  };

  struct Rules {
    /// The time allowed for all cases. By default it is 18 s, or longer if that is too short to
    /// give each case enough pairs for a verdict.
    std::optional<double> time_s;

    /// Judges a case from its times so far with the old build and with the new one.
    std::function<Evidence(const std::vector<double>&, const std::vector<double>&)> evidence;

    /// Called as each pair begins, with the time that is left if that is known.
    std::function<void(const runner::Job&, std::size_t round, std::optional<double> left_s)>
        progress;
  };

  /// Every job must be one that can run.
  AbTest(BenchBinary before, BenchBinary after, const std::vector<runner::Job>& jobs,
         std::map<std::string, Description> workloads);

  /// Every case gets one pair, even if time is up. False if the user interrupts.
  bool run(const Rules& rules);

  /// `side` is 0 for the old build and 1 for the new one.
  [[nodiscard]] std::vector<Result> results(std::size_t side) const;
  [[nodiscard]] const RunContext& context(std::size_t side) const {
    return builds_.at(side).context();
  }

 private:
  struct CaseRounds {
    runner::Job job;
    std::array<std::vector<Result>, 2> rounds{};
    std::array<std::vector<double>, 2> times_s{};
    double pair_s = 0;  // How long the last pair took.
    Evidence evidence = Evidence::undecided;
  };

  CaseRounds* next_to_measure(double left_s);
  bool measure_pair(CaseRounds& item, const Rules& rules, std::optional<double> left_s);

  std::array<BenchBinary, 2> builds_;
  std::vector<CaseRounds> cases_;
  std::map<std::string, Description> workloads_;
};

}  // namespace bench::studies
