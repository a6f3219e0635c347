#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "json/fields.hpp"

namespace bench {

/// Readings of a counter that only rises, such as one of joules or of runs.
struct CounterTrace {
  struct Reading {
    double time_s = 0;
    double count = 0;

    void list_fields(auto& field) {
      field("time_s", time_s);
      field("count", count);
    }
  };
  std::vector<Reading> readings;  ///< In time order.

  /// The first reading that is not before `time_s`.
  [[nodiscard]] auto from(double time_s) const {
    return std::ranges::lower_bound(readings, time_s, {}, &Reading::time_s);
  }

  /// Interpolates linearly between readings, and is constant beyond them. There must be one.
  [[nodiscard]] double at(double time_s) const {
    const auto next = from(time_s);
    if (next == readings.end()) return readings.back().count;
    if (next == readings.begin()) return next->count;
    const Reading& last = *(next - 1);
    return std::lerp(last.count, next->count,
                     (time_s - last.time_s) / (next->time_s - last.time_s));
  }

  [[nodiscard]] double between(double from_s, double to_s) const { return at(to_s) - at(from_s); }
};

}  // namespace bench
