#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bench/context.hpp"
#include "model/case_spec.hpp"
#include "model/energy.hpp"
#include "model/gpu_state.hpp"
#include "stats/statistics.hpp"

namespace bench {

enum class Status { ok, failed, skipped };

/// Why a case that could have run was skipped.
inline constexpr const char* kDryRunReason = "dry run";
inline constexpr const char* kSurveyReason = "prepared, but not run";

/// The metrics of a case that has a deadline: the limit, and the share of runs that took longer.
inline constexpr const char* kDeadlineMetric = "deadline_s";
inline constexpr const char* kMissedMetric = "deadline_missed_share";

/// For each choice among algorithms: which was taken, and out of how many.
inline constexpr const char* kChoicesMetric = "choices";
inline constexpr const char* kCandidatesMetric = "candidates";

/// What a case multiplies in, if not float32: "split", "tf32", "bf16" or "fp64".
inline constexpr const char* kArithmeticMetric = "arithmetic";

/// What one run on a GPU queues and copies, which is counted if ceilings were asked for.
inline constexpr const char* kLaunchesMetric = "launches";
inline constexpr const char* kUploadMetric = "upload_bytes";
inline constexpr const char* kDownloadMetric = "download_bytes";

/// What times were read from.
enum class Timer {
  host,    ///< The host's clock, around each run and the wait for it.
  graph,   ///< Device events around a recording of the runs, so without launch gaps.
  stream,  ///< Device events around runs that the host launches as they go.
};

template <>
inline constexpr std::array kNames<Status>{"ok", "failed", "skipped"};
template <>
inline constexpr std::array kNames<Timer>{"host", "graph", "stream"};

/// One comparison of a run's outputs with the reference.
struct Check {
  std::string name;
  bool passed = false;
  std::optional<double> error;  ///< Of the worst output; empty if one was not finite.
  double tolerance = 0;
  double coverage = 0;  ///< The share of output values compared. The rest were found finite.
};

/// What a case needs. On the CPU the two are the same memory.
struct MemoryNeed {
  std::int64_t device_bytes = 0;
  std::int64_t host_bytes = 0;

  void operator+=(const MemoryNeed& more) {
    device_bytes += more.device_bytes;
    host_bytes += more.host_bytes;
  }
};

using Stages = std::vector<std::pair<std::string, Statistics>>;
using Metrics = std::map<std::string, Metric>;

struct Timings {
  Statistics time_s;
  Statistics host_time_s;
  Stages stages;
  Timer timer = Timer::host;
  std::int64_t warmup_runs = 0;
  double setup_s = 0;
};

/// The word that a warning starts with, for scripts to match.
inline std::string warning_code(const std::string& warning) {
  return warning.substr(0, warning.find(':'));
}

struct Result {
  CaseSpec spec;
  Status status = Status::ok;
  std::string reason;
  std::vector<Check> checks;       ///< The timed inputs, then probes, up to the first that failed.
  std::optional<Timings> timings;  ///< Present exactly when the status is `ok`.
  Work work;
  MemoryNeed memory;
  Metrics metrics;
  std::optional<Energy> energy;  ///< If it was asked for.
  std::optional<GpuState> gpu;
  std::optional<Bound> bound;  ///< If ceilings were asked for, and those that matter are known.
  std::vector<std::string> warnings;  ///< Each is "code: what happened; what to do".

  /// Where it was measured, if not by the run whose file holds it.
  std::shared_ptr<const RunContext> origin;

  [[nodiscard]] std::int64_t rounds() const {
    return timings ? std::ssize(timings->time_s.round_medians()) : 0;
  }

  /// The check that failed or else the one on the timed inputs; null if none was made.
  [[nodiscard]] const Check* deciding_check() const {
    if (checks.empty()) return nullptr;
    return checks.back().passed ? &checks.front() : &checks.back();
  }

  /// Units of `amount` a second of elapsed time, if that is known.
  [[nodiscard]] std::optional<double> rate(double amount) const {
    if (!timings || timings->time_s.median <= 0) return std::nullopt;
    return amount / timings->time_s.median;
  }

  [[nodiscard]] bool has_deadline() const {
    const auto is_real = [&](const char* name) {
      return metrics.contains(name) && std::holds_alternative<double>(metrics.at(name));
    };
    return is_real(kDeadlineMetric) && is_real(kMissedMetric);
  }

  /// Whether the 99th percentile is within the deadline; empty without both.
  [[nodiscard]] std::optional<bool> meets_deadline() const {
    if (!timings || !timings->time_s.p99 || !has_deadline()) return std::nullopt;
    return *timings->time_s.p99 <= std::get<double>(metrics.at(kDeadlineMetric));
  }

  /// Marks the result as having no time, and says why.
  void withhold(Status outcome, std::string why) {
    status = outcome;
    reason = std::move(why);
    timings.reset();
    energy.reset();
    gpu.reset();
    bound.reset();
    warnings.clear();
  }
};

}  // namespace bench
