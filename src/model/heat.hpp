#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "json/fields.hpp"
#include "stats/statistics.hpp"
#include "text/names.hpp"

namespace bench {

enum class Phase { idle, load, cool };
enum class LoadEnd { duration, finished, too_hot, no_sensor, failed, interrupted };

template <>
inline constexpr std::array kNames<Phase>{"idle", "load", "cool"};
template <>
inline constexpr std::array kNames<LoadEnd>{"duration",  "finished", "abort-at",
                                            "no-sensor", "failed",   "interrupted"};

struct HeatSample {
  double time_s = 0;
  double temperature_c = 0;
  std::optional<Phase> phase{};

  // For a GPU.
  std::optional<double> power_w{};
  std::optional<double> sm_clock_hz{};
  std::optional<bool> throttled{};

  /// A run has its samples as columns, since there may be a great many.
  void list_fields(auto& field) {
    field("time_s", time_s, kRequired);
    field("temperature_c", temperature_c, kRequired | kSigned);
    field("phase", phase, kOmitIfEmpty);
    field("power_w", power_w, kOmitIfEmpty);
    field("sm_clock_hz", sm_clock_hz, kOmitIfEmpty);
    field("throttled", throttled, kOmitIfEmpty);
  }
};

struct Estimate {
  double value = 0;
  double std = 0;  ///< The standard error.

  void list_fields(auto& field, const std::string& name, const char* unit) {
    field(name + unit, value, kRequired | kSigned);
    field(name + "_std" + unit, std);
  }
};

/// T(t) = q0 + Σ qi (1 − exp(−t / τ)), with t from the first sample that was fitted.
struct HeatCurve {
  struct Term {
    Estimate qi_c;
    Estimate tau_s;
  };
  Estimate q0_c;
  std::vector<Term> terms;  ///< The fastest first.
  Estimate plateau_c;
  double rmse_c = 0;
  double r_squared = 0;

  [[nodiscard]] double at(double time_s) const;

  /// When it is first this hot; empty if never.
  [[nodiscard]] std::optional<double> time_to_s(double limit_c) const;

  /// The keys of two terms are numbered: "tau1_s" and "tau2_s". Those of one are not.
  void list_fields(auto& field, std::size_t term_count, double limit_c) {
    terms.resize(term_count);
    q0_c.list_fields(field, "q0", "_c");
    for (std::size_t i = 0; i < term_count; ++i) {
      const std::string number = term_count > 1 ? std::to_string(i + 1) : "";
      terms[i].qi_c.list_fields(field, "qi" + number, "_c");
      terms[i].tau_s.list_fields(field, "tau" + number, "_s");
    }
    plateau_c.list_fields(field, "plateau", "_c");
    field("rmse_c", rmse_c, kRequired);
    field("r_squared", r_squared, kSigned);
    field.computed("reaches_limit", [&] { return time_to_s(limit_c).has_value(); });
    field.computed("time_to_limit_s", [&] { return time_to_s(limit_c); });
  }
};

inline constexpr double kDefaultLimitC = 65;

struct HeatFit {
  Interval window_s;
  std::size_t samples = 0;
  std::optional<HeatCurve> curve{};          ///< With one time constant, if that is identifiable.
  std::string reason{};                      ///< Why it is not.
  std::optional<HeatCurve> two_constants{};  ///< Only if it is clearly better.
  double limit_c = kDefaultLimitC;  ///< Output says how long the curve takes to reach this.

  /// There must be a curve.
  [[nodiscard]] const HeatCurve& best() const { return two_constants ? *two_constants : *curve; }

  void list_fields(auto& field) {
    field.computed("identifiable", [&] { return curve.has_value(); });
    field("reason", reason, kOmitIfEmpty);
    field.flatten(curve, "tau_s", [&](HeatCurve& one) { one.list_fields(field, 1, limit_c); });
    field("limit_c", limit_c, kSigned);
    field("window_s", window_s, kRequired);
    field("sample_count", samples);
    field.object("two_constants", two_constants,
                 [&](HeatCurve& two) { two.list_fields(field, 2, limit_c); });
  }
};

/// A workload's rate over the first and the last tenth of the load.
struct Throughput {
  double first_runs_per_s = 0;
  double last_runs_per_s = 0;

  [[nodiscard]] double ratio() const { return last_runs_per_s / first_runs_per_s; }

  void list_fields(auto& field) {
    field("first_runs_per_s", first_runs_per_s, kRequired);
    field("last_runs_per_s", last_runs_per_s, kRequired);
    field.computed("change", [&] { return ratio() - 1; });
  }
};

/// A column that a log's samples were read from.
struct LogColumn {
  std::size_t number = 0;  ///< Counted from 1.
  std::string name{};
  std::string unit{};  ///< How its values were understood: "ms", "clock time" or "°F".

  void list_fields(auto& field) {
    field("number", number, kRequired);
    field("name", name, kNullIfEmpty);
    field("unit", unit);
  }
};

struct LogColumns {
  LogColumn time;
  LogColumn temperature;

  void list_fields(auto& field) {
    field("time", time, kRequired);
    field("temperature", temperature, kRequired);
  }
};

/// For a device that is heated, and for a series of a log.
inline constexpr std::size_t kMostHeatSamples = 1'000'000;

/// One heating and cooling of one device, or one series of a log.
struct HeatRun {
  std::string device;
  std::int64_t repeat = 1;
  std::string sensor{};
  std::vector<HeatSample> samples{};
  HeatFit fit{};
  std::optional<HeatFit> cooling{};

  // For a run that was made, and not read from a log.
  std::optional<bool> settled{};
  std::optional<LoadEnd> ended_by{};
  std::optional<double> load_s{};  ///< 0 if it was too hot to start.
  std::size_t missed_samples = 0;  ///< When the sensor did not answer.
  std::optional<int> exit_code{};  ///< Of a command that ended by itself.

  std::optional<Throughput> throughput{};  ///< Only if the load was a workload.

  /// What tells its load from the others of a study that has several: "model=alexnet".
  std::string case_name{};

  std::optional<LogColumns> log_columns{};  ///< Only if it was read from a table.

  /// Equal for the repeats of one heating.
  [[nodiscard]] std::string subject() const {
    return device + (device.empty() || case_name.empty() ? "" : " ") + case_name;
  }

  void list_fields(auto& field) {
    field("device", device, kNullIfEmpty);
    field("case", case_name, kNullIfEmpty);
    field("repeat", repeat);
    field("sensor", sensor, kNullIfEmpty);
    field("columns", log_columns, kOmitIfEmpty);
    field("settled", settled);
    field("load_s", load_s);
    field("ended_by", ended_by);
    field("exit_code", exit_code);
    field("throughput", throughput);
    field("fit", fit);
    field("cooling", cooling);
    field.object("samples", [&] { field.columns(samples); });
  }
};

}  // namespace bench
