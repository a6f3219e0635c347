#pragma once

#include "sensors/pace.hpp"

namespace bench::testing {

/// Time that passes only when something sleeps or a test says so.
struct ScriptedTime {
  double now_s = 0;

  sensors::Pace pace() {
    return {[this] { return now_s; }, [this](double seconds) { now_s += seconds; }};
  }
};

}  // namespace bench::testing
