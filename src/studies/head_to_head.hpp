// Two devices against each other: what `threshold` and `pick` share.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "model/threshold.hpp"
#include "runner/plan.hpp"
#include "runner/session.hpp"

namespace bench::cli {

Options head_to_head_options(const Description& workload);

/// The request with the defaults for comparing devices: two devices, short rounds and the host's
/// clock.
runner::Request read_head_to_head(const Description& workload, const Arguments& arguments);

/// The parameter with this name, which may have hyphens. Throws `InputError` unless it is a number.
const Parameter& numeric_parameter(const Description& workload, const std::string& name);

/// Says on standard error whether the times of these results include transfers.
void report_transfers(const std::vector<Result>& results);

/// Measures cases on two devices in alternating rounds.
class HeadToHead {
 public:
  using Wanted = std::function<bool(const CaseSpec& a, const CaseSpec& b)>;

  /// `first` gives the devices. Unless the rounds were asked for, a case that one device wins by
  /// far gets fewer. Throws `UnavailableError` if energy decides, and a device has no sensor.
  HeadToHead(const Arguments& arguments, const runner::Plan& first, std::optional<OutputFile> file);

  /// Measures the plan's cases, or those that are wanted. False if the user interrupts.
  bool measure(const runner::Plan& plan, const Wanted& wanted = nullptr);

  [[nodiscard]] std::vector<Result> results() { return session_.recorder().results(); }
  [[nodiscard]] Cost by() const { return by_; }
  Session& session() { return session_; }

 private:
  struct Side {
    const runner::Job* job;
    std::size_t place;
  };
  using Match = std::array<Side, 2>;

  bool is_settled(const Match& match);

  std::vector<DeviceInfo> devices_;
  bool may_stop_early_;
  Cost by_;
  Session session_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace bench::cli
