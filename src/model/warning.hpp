#pragma once

#include <array>
#include <string>

#include "json/fields.hpp"
#include "text/names.hpp"

namespace bench {

enum class WarningKind {
  long_run,
  few_samples,
  noise,
  drift,
  launch_gaps,
  launch_blocking,
  oversubscribed,
  profiled,
  profiled_choice,
  unverified,
  unoptimised,
  throttled,
  no_energy,
  widened,
  too_fast,
  other_stream,
  host_timed,
  fixed_answer,
  busy_cpu,
  busy_gpu,
  energy_counter,
  no_profile,
};

template <>
inline constexpr std::array kNames<WarningKind>{
    "long-run",        "few-samples",    "noise",        "drift",           "launch-gaps",
    "launch-blocking", "oversubscribed", "profiled",     "profiled-choice", "unverified",
    "unoptimised",     "throttled",      "no-energy",    "widened",         "too-fast",
    "other-stream",    "host-timed",     "fixed-answer", "busy-cpu",        "busy-gpu",
    "energy-counter",  "no-profile"};

/// A reason to trust a result less than its figures suggest.
struct Warning {
  /// The name of its kind. It is text because a later release may save kinds that this one lacks.
  std::string code;
  std::string message;  ///< For people: "code: what was seen; what to do".

  [[nodiscard]] bool is(WarningKind kind) const { return code == name_of(kind); }

  /// Whether it says that something else was using the device.
  [[nodiscard]] bool is_about_load() const {
    return is(WarningKind::busy_cpu) || is(WarningKind::busy_gpu);
  }

  /// Results have their warnings as columns.
  void list_fields(auto& field) {
    field("warnings", message);
    field("warning_codes", code, kIgnoreIfStale);
  }
};

}  // namespace bench
