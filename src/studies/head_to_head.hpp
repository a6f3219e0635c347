#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/threshold.hpp"
#include "runner/plan.hpp"
#include "runner/session.hpp"

namespace bench::studies {

/// Measures rival ways to run a case in alternating rounds, so that all meet the same disturbances.
class HeadToHead {
 public:
  struct Rules {
    Cost by = Cost::time;
    bool may_stop_early = true;  ///< A rival that loses by far gets fewer rounds.
  };

  using Wanted = std::function<bool(const CaseSpec& a, const CaseSpec& b)>;

  /// `first` gives the devices. Throws `UnavailableError` if energy decides and one of them has no
  /// sensor.
  HeadToHead(runner::Session& session, const runner::Plan& first, Rules rules);

  /// Measures the plan's cases in pairs, or those that are wanted. False if the user interrupts.
  bool measure_pairs(const runner::Plan& plan, const Rivals& rivals,
                     const Wanted& wanted = nullptr);

  /// The same, with all of the plan's cases against each other.
  bool measure_all(const runner::Plan& plan);

  [[nodiscard]] std::vector<Result> results() const { return session_.recorder().results(); }
  [[nodiscard]] Cost by() const { return rules_.by; }

 private:
  struct Side {
    const runner::Job* job;
    std::size_t index;  // In the recorder.
  };
  using Contest = std::vector<Side>;

  Side side_for(const runner::Job& job);
  bool hold(std::vector<Contest> open, const runner::Plan& plan);
  bool take_turn(const Side& side, std::int64_t round, const std::string& label);
  void drop_settled(Contest& contest) const;

  runner::Session& session_;
  Rules rules_;
  std::map<std::string, std::size_t> indices_;  // By the full name of a case.
};

/// The two devices, implementations or thread counts of a plan. Without `between`, they are the
/// first of those of which it has several. Throws `InputError` unless there are just two.
Rivals two_rivals(const runner::Plan& plan, std::optional<Between> between);

}  // namespace bench::studies
