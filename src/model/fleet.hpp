// How each device of many hosts stands beside the others of its model.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/case_spec.hpp"

namespace bench {

/// It takes this many devices to say which of them is the odd one.
inline constexpr std::size_t kFewestPeers = 3;

/// What is concluded about one case on one device, from the worst to the best.
enum class Standing {
  failed,
  slower,        ///< An outlier: beyond both the tolerance and the noise.
  missing,       ///< Most hosts with this model of device have a result, and this one has none.
  inconclusive,  ///< Beyond the tolerance, but within the noise.
  unsteady,      ///< Its best time is typical, but its median is an outlier.
  faster,
  typical,
  not_judged,  ///< Too few devices of its model ran the case.
};

template <>
inline constexpr std::array kNames<Standing>{"failed",   "slower", "missing", "inconclusive",
                                             "unsteady", "faster", "typical", "not-judged"};

/// These leave it open whether a device is well.
inline constexpr std::array kDoubts{Standing::missing, Standing::inconclusive, Standing::unsteady,
                                    Standing::not_judged};

/// One case on one model of device. The devices that have a time for it are each other's peers.
struct FleetCase {
  CaseSpec spec;
  std::string model;
  std::size_t peers = 0;
  double typical_s = 0;  ///< The median of the peers' best times.
  double scatter = 0;    ///< The standard deviation of those, as a share, without the outliers.

  [[nodiscard]] bool is_judged() const { return peers >= kFewestPeers; }
};

/// One case on one device.
struct FleetCell {
  std::size_t case_index = 0;  ///< In `Fleet::cases`.
  Standing standing = Standing::not_judged;
  std::string file{};
  std::optional<double>
      best_s{};  ///< Of the fastest round or, with few rounds, the fastest sample.
  std::optional<double> median_s{};
  std::optional<double> ratio{};         ///< `best_s` over the case's typical best time.
  std::optional<double> median_ratio{};  ///< `median_s` over the median of the peers' medians.
  std::string reason{};                  ///< Why it failed.
};

struct FleetDevice {
  std::string host;
  std::string id;
  std::string model;
  std::vector<FleetCell> cells{};  ///< The worst first. There is at least one.

  [[nodiscard]] const FleetCell& worst() const { return cells.front(); }
  [[nodiscard]] std::size_t count(Standing standing) const {
    return std::ranges::count(cells, standing, &FleetCell::standing);
  }
};

enum class FailureKind {
  absent,      ///< The host was expected, but no file is from it.
  unwell,      ///< A finding of `bench health`.
  failed,      ///< A case has no time, because its answer was wrong or it did not run to its end.
  incomplete,  ///< The host's run was cut short.
};

template <>
inline constexpr std::array kNames<FailureKind>{"absent", "unwell", "failed", "incomplete"};

/// Something that is wrong with a host, other than its speed. What does not apply is empty.
struct FleetFailure {
  FailureKind kind = FailureKind::failed;
  std::string host;
  std::string reason;
  std::string file{};
  std::string device{};
  std::optional<std::size_t> case_index{};
};

struct ExpectedHost {
  std::string name;
  std::string note;  ///< What is known about why it may be absent.
};

struct FleetRules {
  double tolerance = 0.10;  ///< The least slowdown that counts.
  bool strict = false;      ///< Any of `kDoubts` also fails the fleet.
  std::string filter{};     ///< Words that a case's full name must have.
  std::vector<ExpectedHost> expected{};
};

struct Fleet {
  FleetRules rules;
  std::size_t hosts = 0;            ///< How many reported.
  std::size_t health_verdicts = 0;  ///< How many devices `bench health` gave a verdict on.
  std::vector<FleetCase> cases{};
  std::vector<FleetDevice> devices{};    ///< The worst first.
  std::vector<FleetFailure> failures{};  ///< By kind, and then by host.
  std::vector<std::string> warnings{};
  std::vector<std::string> unreadable{};  ///< For each file that is left out, its name and why.

  /// How many devices have a case of this standing.
  [[nodiscard]] std::size_t count(Standing standing) const {
    return std::ranges::count_if(
        devices, [&](const FleetDevice& device) { return device.count(standing) > 0; });
  }

  [[nodiscard]] bool passes() const {
    const auto occurs = [&](Standing standing) { return count(standing) > 0; };
    return failures.empty() && unreadable.empty() && !occurs(Standing::slower) &&
           !(rules.strict && std::ranges::any_of(kDoubts, occurs));
  }
};

}  // namespace bench
