#pragma once

#include <functional>
#include <optional>

#include "sensors/pace.hpp"
#include "sensors/thermometers.hpp"
#include "studies/heat_load.hpp"

namespace bench::studies {

struct HeatingRules {
  double settle_s = 30;
  double duration_s = 30;
  double interval_s = 0.1;
  double cooldown_s = 10;
  std::optional<double> abort_at_c{};

  /// Told each phase with the most time that the run has left. False interrupts it.
  std::function<bool(const char* phase, double left_s)> go_on{};

  /// Given the run so far: before its first sample, and then about once a second.
  std::function<void(const HeatRun&)> save{};
};

/// Waits for the temperature to settle, and then samples it under load and while it cools. Time is
/// counted from the start of the load. The run is left to be named and fitted.
HeatRun record_heating(Load& load, const sensors::Thermometer& thermometer,
                       const HeatingRules& rules, const sensors::Pace& pace = {});

}  // namespace bench::studies
