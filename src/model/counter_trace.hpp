#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace bench {

/// A count that rises with time, such as joules or runs, as it was seen at some moments.
struct Tally {
  struct Mark {
    double time_s = 0;
    double count = 0;
  };
  std::vector<Mark> marks;  ///< In time order.

  /// The first mark that is not before `time_s`.
  [[nodiscard]] auto from(double time_s) const {
    return std::ranges::lower_bound(marks, time_s, {}, &Mark::time_s);
  }

  /// Pro rata between marks, and level beyond them. There must be one.
  [[nodiscard]] double at(double time_s) const {
    const auto next = from(time_s);
    if (next == marks.end()) return marks.back().count;
    if (next == marks.begin()) return next->count;
    const Mark& last = *(next - 1);
    return std::lerp(last.count, next->count,
                     (time_s - last.time_s) / (next->time_s - last.time_s));
  }

  [[nodiscard]] double between(double from_s, double to_s) const { return at(to_s) - at(from_s); }
};

}  // namespace bench
