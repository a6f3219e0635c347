#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "studies/bench_binary.hpp"

namespace bench::runner {

/// Measures cases with an old and a new build in pairs of rounds, one straight after the other.
class Alternation {
 public:
  enum class Standing {
    open,
    suspect,  ///< It looks slower, so it gets more turns than the others.
    settled,
  };

  struct Rules {
    /// For everything. By default 18 s, or what it takes to give each case enough pairs.
    std::optional<double> time_s;

    /// Where a case with these times, old and new, stands.
    std::function<Standing(const std::vector<double>&, const std::vector<double>&)> standing;

    /// Told as each pair begins, and how much time is left once that is known.
    std::function<void(const Job&, std::size_t round, std::optional<double> left_s)> progress;
  };

  /// The jobs must be possible.
  Alternation(OtherBench before, OtherBench after, const std::vector<Job>& jobs,
              std::map<std::string, Description> workloads);

  /// Every case gets one pair, even if time is up. False if the user interrupts.
  bool run(const Rules& rules);

  /// Of the old build, 0, and of the new one, 1.
  [[nodiscard]] std::vector<Result> results(std::size_t side) const;
  [[nodiscard]] const RunContext& context(std::size_t side) const {
    return builds_.at(side).context();
  }

 private:
  struct Subject {
    Job job;
    std::array<std::vector<Result>, 2> rounds{};
    std::array<std::vector<double>, 2> times_s{};
    double pair_s = 0;  // How long the last pair took.
    Standing standing = Standing::open;
  };

  Subject* most_deserving(double left_s);
  bool measure_pair(Subject& subject, const Rules& rules, std::optional<double> left_s);

  std::array<OtherBench, 2> builds_;
  std::vector<Subject> subjects_;
  std::map<std::string, Description> workloads_;
};

}  // namespace bench::runner
