#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "model/comparison.hpp"
#include "studies/ab/contender.hpp"

namespace bench::studies {

/// Measures cases with an old and a new contender in pairs of rounds, one straight after the other.
class AbTest {
 public:
  /// What the pairs measured so far say about a case.
  enum class Evidence {
    undecided,
    looks_slower,  ///< Not certain yet, so the case is measured more often than the others.
    conclusive,
  };

  /// What a case has cost in each round: with the old contender, and with the new one.
  using Costs = std::array<std::vector<double>, 2>;

  struct Rules {
    Cost by = Cost::time;

    /// The time allowed for all cases. By default it is 18 s, or longer if that is too short to
    /// give each case enough pairs for a verdict.
    std::optional<double> time_s{};

    /// How long one round may take. By default, far longer than it did before.
    std::optional<double> timeout_s{};

    /// Called as each pair begins, with the time that is left if that is known.
    std::function<void(const runner::Job&, std::size_t round, std::optional<double> left_s)>
        progress{};
  };

  /// Every job must be one that can run. The contenders must outlive this.
  AbTest(Contender& before, Contender& after, const std::vector<runner::Job>& jobs);

  /// Measures each case until `weigh` finds its evidence conclusive. Every case gets one pair, even
  /// if time is up. False if the user interrupts.
  bool run(const Rules& rules, const std::function<Evidence(const Costs&)>& weigh);

  /// The same, until it is clear whether each case has changed by more than `tolerance`.
  bool run(const Rules& rules, double tolerance);

  /// `side` is 0 for the old contender and 1 for the new one.
  [[nodiscard]] std::vector<Result> results(std::size_t side) const;

  /// The costs of the job at this place.
  [[nodiscard]] const Costs& costs(std::size_t place) const { return cases_.at(place).costs; }

 private:
  struct CaseRounds {
    runner::Job job;
    std::array<std::vector<Result>, 2> rounds{};
    Costs costs{};
    double pair_s = 0;  // How long the last pair took, with the cases that shared its processes.
    Evidence evidence = Evidence::undecided;
  };
  using Batch = std::vector<CaseRounds*>;

  CaseRounds* next_to_measure(double left_s);
  Batch batch_with(CaseRounds& first);
  bool measure_pair(const Batch& batch, const Rules& rules, std::optional<double> left_s);
  std::vector<Result> measure_side(std::size_t side, const Batch& batch, const Turn& turn);

  std::array<Contender*, 2> sides_;
  std::vector<CaseRounds> cases_;
};

/// The cases of `after`, and then those that only `before` has.
std::vector<runner::Job> cases_of_either(const Contender& before, const Contender& after);

}  // namespace bench::studies
