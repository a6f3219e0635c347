#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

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
};

struct Estimate {
  double value = 0;
  double std = 0;  ///< The standard error.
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
};

struct HeatFit {
  Interval window_s;
  std::size_t samples = 0;
  std::optional<HeatCurve> curve{};          ///< With one time constant, if that is identifiable.
  std::string reason{};                      ///< Why it is not.
  std::optional<HeatCurve> two_constants{};  ///< Only if it is clearly better.

  /// There must be a curve.
  [[nodiscard]] const HeatCurve& best() const { return two_constants ? *two_constants : *curve; }
};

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

  /// A workload's runs a second, over the first and the last tenth of the load.
  std::optional<std::array<double, 2>> runs_per_s{};

  /// What tells its load from the others of a study that has several: "model=alexnet".
  std::string case_name{};

  /// Equal for the repeats of one heating.
  [[nodiscard]] std::string subject() const {
    return device + (device.empty() || case_name.empty() ? "" : " ") + case_name;
  }
};

}  // namespace bench
