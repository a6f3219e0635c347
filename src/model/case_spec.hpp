#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/problem.hpp"
#include "json/fields.hpp"
#include "model/implementation.hpp"
#include "model/machine.hpp"
#include "text/names.hpp"

namespace bench {

enum class Cache { warm, cold };
enum class Clock { device, host };
enum class Transfer { none, pinned, pageable };

/// What `bench check` does to the values of the generated inputs.
enum class Distribution { generated, positive, clustered, sparse, wide, small, large };

template <>
inline constexpr std::array kNames<Cache>{"warm", "cold"};
template <>
inline constexpr std::array kNames<Clock>{"device", "host"};
template <>
inline constexpr std::array kNames<Transfer>{"none", "pinned", "pageable"};
template <>
inline constexpr std::array kNames<Distribution>{"generated", "positive", "clustered", "sparse",
                                                 "wide",      "small",    "large"};

/// What is measured, besides the parameters. A setting that does not apply to a device is empty.
struct Settings {
  std::optional<int> threads;
  Cache cache = Cache::warm;
  Clock clock = Clock::device;
  std::optional<Transfer> transfer;
  std::uint64_t seed = 0;
  std::optional<std::string> input;

  [[nodiscard]] bool transfers() const { return transfer && *transfer != Transfer::none; }

  void list_fields(auto& field) {
    field("threads", threads);
    field("cache", cache);
    field("clock", clock);
    field("transfer", transfer);
    field("seed", seed);
    field("input", input);
  }
};

/// One case: everything that tells its result from another's.
struct CaseSpec {
  std::string workload;
  Implementation impl;
  Params params;
  DeviceInfo device;
  Settings settings;
  std::optional<Source> workload_source{};  ///< If a Python file defines the workload.

  /// A digest of each file of data that the case reads, by its option: "input" or "weights".
  std::map<std::string, std::string> data_digests{};

  /// What timed the case if the harness did not, such as "hyperfine". Then nothing has checked its
  /// answer, `workload` is the name that it has there, and it has no implementation or settings.
  std::string tool{};

  [[nodiscard]] Case task() const {
    return {params, impl.form(), device.kind, settings.seed, threads(), impl.source.has_value()};
  }

  /// The Python that the case needs; empty if it needs none.
  [[nodiscard]] std::string interpreter() const {
    return workload_source ? workload_source->interpreter
                           : impl.source.value_or(Source()).interpreter;
  }

  /// CPU threads for the kernel or, beside a GPU, for generation and verification.
  [[nodiscard]] int threads() const { return settings.threads.value_or(device.usable_threads); }

  void list_fields(auto& field) {
    field("workload", workload, kRequired);
    field("workload_source", workload_source, kOmitIfEmpty);
    field("impl", impl.name, kRequired);
    field("source", impl.source, kOmitIfEmpty);
    field("params", params);
    field.object("device", [&] { device.list_fields(field, kWorkerOnly); });
    field("settings", settings);
    field("data_digests", data_digests, kOmitIfEmpty);
    field("tool", tool, kOmitIfEmpty);
  }
};

/// The values that say which problem is solved: all but the variants, which say how.
inline std::vector<Value> problem_values(const Params& params,
                                         const std::vector<Parameter>& declared) {
  std::vector<Value> values;
  for (const Parameter& parameter : declared) {
    if (!parameter.variant && parameter.sets.empty()) values.push_back(params.at(parameter.name));
  }
  return values;
}

struct StoppingRule {
  std::optional<std::int64_t> warmup_runs;  ///< Empty: until the timings settle.
  std::optional<std::int64_t> reps;         ///< Empty: until the target is met or time is up.
  double target_error = 0.01;
  double max_time_s = 3;

  /// The longest that a run may take. Runs are then timed singly, `kFewestDeadlineRuns` at least.
  std::optional<double> deadline_s{};

  void list_fields(auto& field) {
    field("warmup_runs", warmup_runs);
    field("reps", reps);
    field("target_error", target_error);
    field("max_time_s", max_time_s);
    field("deadline_s", deadline_s);
  }
};

/// With these, the 99th percentile has ten runs beyond it.
inline constexpr std::int64_t kFewestDeadlineRuns = 1000;

/// How cases are measured, which does not change what they are.
struct Method {
  StoppingRule stopping;
  bool verify = true;
  bool profile = false;
  bool survey = false;  ///< Only prepare each case, for its metrics.
  std::string save_input;
  std::string save_output;
  std::string sysfs_root = kDefaultSysfsRoot;

  /// Which candidate to take each time that a workload asks for the fastest, in place of timing
  /// them. The last number serves any further choices, and one too large takes the last candidate.
  std::vector<std::int64_t> choices{};

  /// How many times the case is measured, each time by `stopping` and in turn with the others.
  std::int64_t rounds = 1;

  /// If energy is to be measured: for how long.
  std::optional<double> energy_window_s{};

  /// How long one round of a case may take, from making its inputs to its last check. Empty for the
  /// default, which grows with the case's work.
  std::optional<double> timeout_s{};

  Distribution distribution = Distribution::generated;

  /// After the case has passed, the worker holds it ready to run without end, as a load.
  bool sustain = false;

  /// The kernel must give the same bits in every run, and each run of the load is held to that.
  bool repeats_exactly = false;

  /// The result is to say which of its device's ceilings bounds it.
  bool ceilings = false;

  /// The workload is a user's, and was compiled without optimisation. The worker sets this itself.
  bool debug_build = false;

  void list_fields(auto& field) {
    field("stopping", stopping);
    field("verify", verify);
    field("profile", profile);
    field("survey", survey);
    field("save_input", save_input);
    field("save_output", save_output);
    field("sysfs_root", sysfs_root);
    field("choices", choices);
    field("rounds", rounds);
    field("energy_window_s", energy_window_s);
    field("distribution", distribution);
    field("sustain", sustain);
    field("repeats_exactly", repeats_exactly);
    field("ceilings", ceilings);
  }
};

}  // namespace bench
