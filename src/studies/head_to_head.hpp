#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/threshold.hpp"
#include "runner/plan.hpp"
#include "runner/session.hpp"

namespace bench::studies {

/// Measures cases on two devices in alternating rounds, so that both meet the same disturbances.
class HeadToHead {
 public:
  struct Rules {
    Cost by = Cost::time;
    bool may_stop_early = true;  ///< A case that one device wins by far gets fewer rounds.
  };

  using Wanted = std::function<bool(const CaseSpec& a, const CaseSpec& b)>;

  /// `first` gives the devices. Throws `InputError` unless they are two, and `UnavailableError` if
  /// energy decides and one of them has no sensor.
  HeadToHead(runner::Session& session, const runner::Plan& first, Rules rules);

  /// Measures the plan's cases, or those that are wanted. False if the user interrupts.
  bool measure(const runner::Plan& plan, const Wanted& wanted = nullptr);

  [[nodiscard]] std::vector<Result> results() const { return session_.recorder().results(); }
  [[nodiscard]] Cost by() const { return rules_.by; }

 private:
  struct Side {
    const runner::Job* job;
    std::size_t index;  // In the recorder.
  };
  using CasePair = std::array<Side, 2>;

  bool is_settled(const CasePair& pair);

  runner::Session& session_;
  std::vector<DeviceInfo> devices_;
  Rules rules_;
  std::map<std::string, std::size_t> indices_;  // By the full name of a case.
};

}  // namespace bench::studies
