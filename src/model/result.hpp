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
#include "json/fields.hpp"
#include "model/case_spec.hpp"
#include "model/energy.hpp"
#include "model/gpu_state.hpp"
#include "model/input_arrays.hpp"
#include "model/placement.hpp"
#include "model/profile.hpp"
#include "model/run_context.hpp"
#include "model/warning.hpp"
#include "stats/statistics.hpp"

namespace bench {

enum class Status { ok, failed, skipped };

/// Why a case was skipped.
enum class SkipCause {
  impossible,  ///< Its values cannot go together, or the workload lacks that form.
  dry_run,     ///< It was only listed.
  survey,      ///< It was only prepared, for its metrics.
};

/// What times were read from.
enum class Timer {
  host,    ///< The host's clock, around each run and the wait for it.
  graph,   ///< Device events around a recording of the runs, so without launch gaps.
  stream,  ///< Device events around runs that the host launches as they go.
};

template <>
inline constexpr std::array kNames<Status>{"ok", "failed", "skipped"};
template <>
inline constexpr std::array kNames<SkipCause>{"impossible", "dry-run", "survey"};
template <>
inline constexpr std::array kNames<Timer>{"host", "graph", "stream"};

/// One comparison of a run's outputs with the reference.
struct Check {
  std::string name;
  bool passed = false;
  std::optional<double> error{};  ///< Of the worst output; empty if one was not finite.
  double tolerance = 0;
  double coverage = 0;   ///< The share of output values compared. The rest were found finite.
  bool widened = false;  ///< The tolerance is above the workload's, as rounding demands.

  void list_fields(auto& field) {
    field("name", name);
    list_outcome(field);
  }

  void list_outcome(auto& field) {
    field("passed", passed, kRequired);
    field("error", error);
    field("tolerance", tolerance);
    field("coverage", coverage);
    field("widened", widened);
  }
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

  void list_fields(auto& field) {
    field("time_s", time_s);
    field("host_time_s", host_time_s);
    field("stages", stages);
    field("timer", timer);
    field.computed("runs_per_sample", [&] { return time_s.runs_per_sample; });
    field("warmup_runs", warmup_runs);
    field("setup_s", setup_s);
  }
};

/// What `--deadline` asked for, and how the runs did.
struct Deadline {
  double limit_s = 0;
  double missed_share = 0;  ///< The share of the runs that took longer.

  void list_fields(auto& field) {
    field("limit_s", limit_s, kRequired);
    field("missed_share", missed_share);
  }
};

/// An entry for each time that the workload asked for the fastest of several algorithms.
struct Choices {
  std::vector<std::int64_t> chosen;      ///< The index of the one that was taken.
  std::vector<std::int64_t> candidates;  ///< How many there were.

  void list_fields(auto& field) {
    field("chosen", chosen);
    field("candidates", candidates);
  }
};

/// What one run on a GPU queues and copies. It is counted only if ceilings were asked for.
struct Traffic {
  std::optional<std::int64_t> launches;
  std::optional<std::int64_t> upload_bytes;  ///< These two are empty without `--transfer`.
  std::optional<std::int64_t> download_bytes;

  void list_fields(auto& field) {
    field("launches", launches);
    field("upload_bytes", upload_bytes);
    field("download_bytes", download_bytes);
  }
};

/// What a run of a whole program used, besides elapsed time.
struct Usage {
  std::optional<Statistics> cpu_time_s;  ///< User and system time, of all its threads and children.
  std::optional<Statistics> peak_memory_bytes;

  void list_fields(auto& field) {
    field("cpu_time_s", cpu_time_s);
    field("peak_memory_bytes", peak_memory_bytes);
  }
};

struct Result {
  CaseSpec spec;
  Status status = Status::ok;
  std::string reason;                   ///< For people, if the status is not `ok`.
  std::optional<SkipCause> skip_cause;  ///< Present exactly when the status is `skipped`.
  std::vector<Check> checks;  ///< The timed inputs, then probes, up to the first that failed.
  std::optional<std::int64_t> runs_checked;  ///< How many runs' outputs were compared.
  std::optional<Timings> timings;            ///< Present exactly when the status is `ok`.
  Work work;
  MemoryNeed memory;
  std::optional<InputArrays> input_arrays;  ///< Only with `--input`.
  Metrics metrics;                          ///< Only the workload's own.
  std::optional<Deadline> deadline;
  std::optional<Choices> choices;
  std::optional<Traffic> traffic;
  std::optional<Energy> energy;    ///< If it was asked for.
  std::optional<Usage> usage;      ///< Only for commands, and from other tools.
  std::optional<Profile> profile;  ///< If it was asked for, and could be taken.
  std::optional<GpuState> gpu;
  std::optional<Placement> placement;  ///< Only on a CPU.

  /// The share of the time of sampling for which the worst served thread was denied a CPU.
  std::optional<double> cpu_wait_share;

  std::optional<Bound> bound;  ///< If ceilings were asked for, and those that matter are known.
  std::vector<Warning> warnings;
  std::optional<Toolchain> toolchain;  ///< If the case has code from a user's file.

  /// Where it was measured, if not by the run whose file holds it.
  std::shared_ptr<const RunContext> origin;

  [[nodiscard]] std::int64_t rounds() const {
    return timings ? std::max<std::int64_t>(std::ssize(timings->time_s.rounds), 1) : 0;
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

  /// Whether the 99th percentile is within the deadline; empty without both.
  [[nodiscard]] std::optional<bool> meets_deadline() const {
    if (!timings || !timings->time_s.p99 || !deadline) return std::nullopt;
    return *timings->time_s.p99 <= deadline->limit_s;
  }

  /// Whether CUPTI traced the case's kernels, which it can do only if no other profiler is
  /// attached.
  [[nodiscard]] bool was_traced() const { return profile && spec.device.kind != DeviceKind::cpu; }

  /// Drops the time, and every figure that only a timed result may have.
  void clear_measurements() {
    timings.reset();
    energy.reset();
    usage.reset();
    profile.reset();
    gpu.reset();
    placement.reset();
    cpu_wait_share.reset();
    bound.reset();
  }

  // These mark the result as having no time, and say why.
  void fail(std::string why) { withhold_time(Status::failed, std::nullopt, std::move(why)); }
  void skip(SkipCause cause, std::string why) {
    withhold_time(Status::skipped, cause, std::move(why));
  }

  void list_fields(auto& field) {
    spec.list_fields(field);
    field("status", status, kRequired);
    field("reason", reason, kOmitIfEmpty);
    field("skip_cause", skip_cause, kOmitIfEmpty);
    field.object("verification", [&] {
      std::optional<Check> deciding =
          checks.empty() ? std::nullopt : std::optional(*deciding_check());
      field.flatten(deciding, "passed", [&](Check& check) { check.list_outcome(field); });
      field("runs_checked", runs_checked);
      field("checks", checks);
    });
    field.flatten(timings, "time_s", [&](Timings& known) { known.list_fields(field); });
    field.object("work", [&] {
      field("flops", work.flops);
      field("bytes", work.bytes);
    });
    field.object("throughput", [&] {
      field.computed("flops_per_s", [&] { return rate(work.flops); });
      field.computed("bytes_per_s", [&] { return rate(work.bytes); });
    });
    field("bound", bound);
    field("memory_bytes", memory.device_bytes);
    field("host_memory_bytes", memory.host_bytes);
    field("input_arrays", input_arrays, kOmitIfEmpty);
    field("metrics", metrics);
    field("deadline", deadline);
    field("choices", choices, kOmitIfEmpty);
    field("traffic", traffic, kOmitIfEmpty);
    field("energy", energy);
    field("usage", usage, kOmitIfEmpty);
    field("profile", profile, kOmitIfEmpty);
    field("gpu", gpu, kOmitIfEmpty);
    field("placement", placement, kOmitIfEmpty);
    field("cpu_wait_share", cpu_wait_share, kOmitIfEmpty);
    field("toolchain", toolchain, kOmitIfEmpty);
    field.columns(warnings);
    field("context", origin, kOmitIfEmpty);
  }

 private:
  void withhold_time(Status outcome, std::optional<SkipCause> cause, std::string why) {
    status = outcome;
    skip_cause = cause;
    reason = std::move(why);
    clear_measurements();
    warnings.clear();
  }
};

}  // namespace bench
